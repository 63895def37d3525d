AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: litcoach searches bioRxiv, medRxiv, PubMed and arXiv. See docs/deploy.md.

Parameters:
  ContactEmail:
    Type: String
    Default: ""
    Description: Sent to the services, so that they can write to you before they block you.
  NcbiKeyParameter:
    Type: String
    Default: ""
    AllowedPattern: (/[\w./-]+)?
    Description: Name of an SSM parameter that holds an NCBI API key, with its leading slash.
  NcbiKeySecret:
    Type: String
    Default: ""
    AllowedPattern: "[\\w/+=.@-]*"
    Description: Or the name of a Secrets Manager secret that holds the key as plain text.
  KeepCacheWarm:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Keep the last 31 days of preprints cached, so that API calls fit their 29 s.
  RetrySeconds:
    Type: Number
    Default: 120
    MinValue: 1
    Description: The state machine's wait before it tries a source again. It doubles, twice.
  AlarmTopicArn:
    Type: String
    Default: ""
    Description: An SNS topic for the alarms to notify.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
  SetApiGatewayLogRole:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: API Gateway has one logging role for a whole region. Say false if yours is set.
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: For x86_64, also build with LAYER_ARCH=x86_64.
  BiorxivUrl: {Type: String, Default: "", Description: Blank for the real service.}
  MedrxivUrl: {Type: String, Default: "", Description: Blank for the real service.}
  PubmedUrl: {Type: String, Default: "", Description: Blank for the real service.}
  ArxivUrl: {Type: String, Default: "", Description: Blank for the real service.}
  EuropepmcUrl: {Type: String, Default: "", Description: Blank for the real service.}

Conditions:
  HasKeyParameter: !Not [!Equals [!Ref NcbiKeyParameter, ""]]
  HasKeySecret: !Not [!Equals [!Ref NcbiKeySecret, ""]]
  HasKey: !Or [!Condition HasKeyParameter, !Condition HasKeySecret]
  HasAlarmTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  WarmsCache: !Equals [!Ref KeepCacheWarm, "true"]
  SetsApiLogRole: !Equals [!Ref SetApiGatewayLogRole, "true"]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    Architectures: [!Ref Architecture]
    Layers: [!Ref CoreLayer]
    MemorySize: 1024
    Timeout: 610  # the scan's own deadline is 600 s
    LoggingConfig:
      LogGroup: !Ref FunctionLogs
    Environment:
      Variables:
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        LITCOACH_BUCKET: !Ref Bucket
        LITCOACH_TABLE: !Ref Table
        LITCOACH_CONTACT_EMAIL: !Ref ContactEmail
        LITCOACH_RETRY_SECONDS: !Ref RetrySeconds
        LITCOACH_BIORXIV_URL: !Ref BiorxivUrl
        LITCOACH_MEDRXIV_URL: !Ref MedrxivUrl
        LITCOACH_PUBMED_URL: !Ref PubmedUrl
        LITCOACH_ARXIV_URL: !Ref ArxivUrl
        LITCOACH_EUROPEPMC_URL: !Ref EuropepmcUrl

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
    Properties:
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [!Ref Architecture]
      RetentionPolicy: Delete

  # Functions

  ScanFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/scan
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]]
      Environment:
        Variables:
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api
      MemorySize: 1769  # a whole vCPU, as it has the least time
      Timeout: 28  # under the gateway's 29 s
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]]
      Environment:
        Variables:
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret
      Events:
        Post:
          Type: Api
          Properties: {RestApiId: !Ref Api, Path: /scan, Method: post}
        Get:
          Type: Api
          Properties: {RestApiId: !Ref Api, Path: /scan, Method: get}

  BiorxivFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !Ref RunsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: biorxiv}

  MedrxivFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !Ref RunsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: medrxiv}

  PubmedFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies:
        - !Ref CachePolicy
        - !Ref ResultsPolicy
        - !Ref RunsPolicy
        - !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]
      Environment:
        Variables:
          LITCOACH_SOURCE: pubmed
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret

  ArxivFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !Ref RunsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: arxiv}

  PlanFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/plan
      Timeout: 30

  PrefetchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/prefetch
      Timeout: 300
      Policies: [!Ref CachePolicy]

  MergeFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/merge
      Timeout: 120
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/runs/*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${Bucket.Arn}/results/*
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn

  WarmFunction:
    Type: AWS::Serverless::Function
    Condition: WarmsCache
    Properties:
      CodeUri: functions/warm
      MemorySize: 512
      Policies: [!Ref CachePolicy]
      Events:
        Often:
          Type: Schedule
          Properties:
            Schedule: rate(15 minutes)

  # What the functions may do

  CachePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${Bucket.Arn}/cache/*
          - Effect: Allow  # without it, S3 reports a missing key as forbidden
            Action: s3:ListBucket
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem]
            Resource: !GetAtt Table.Arn

  ResultsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow  # a presigned URL reads with its signer's rights
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${Bucket.Arn}/results/*

  RunsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${Bucket.Arn}/runs/*

  KeyPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasKey
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - !If
            - HasKeyParameter
            - Effect: Allow
              Action: ssm:GetParameter
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${NcbiKeyParameter}
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${NcbiKeySecret}-??????

  # Fan-out

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      DefinitionUri: functions/fanout.asl.json
      DefinitionSubstitutions:
        PlanFunction: !GetAtt PlanFunction.Arn
        PrefetchFunction: !GetAtt PrefetchFunction.Arn
        BiorxivFunction: !GetAtt BiorxivFunction.Arn
        MedrxivFunction: !GetAtt MedrxivFunction.Arn
        PubmedFunction: !GetAtt PubmedFunction.Arn
        ArxivFunction: !GetAtt ArxivFunction.Arn
        MergeFunction: !GetAtt MergeFunction.Arn
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !GetAtt PlanFunction.Arn
                - !GetAtt PrefetchFunction.Arn
                - !GetAtt BiorxivFunction.Arn
                - !GetAtt MedrxivFunction.Arn
                - !GetAtt PubmedFunction.Arn
                - !GetAtt ArxivFunction.Arn
                - !GetAtt MergeFunction.Arn

  # HTTP

  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: v1
      OpenApiVersion: 3.0.1  # also stops SAM from adding a second stage
      EndpointConfiguration: {Type: REGIONAL}
      Auth:
        DefaultAuthorizer: AWS_IAM
        InvokeRole: NONE  # so that callers need execute-api:Invoke only
      MethodSettings:
        - {ResourcePath: /*, HttpMethod: "*", ThrottlingRateLimit: 5, ThrottlingBurstLimit: 40}
      AccessLogSetting:
        DestinationArn: !GetAtt AccessLogs.Arn
        Format: >-
          {"id":"$context.requestId","time":"$context.requestTime","method":"$context.httpMethod",
          "status":"$context.status","ms":"$context.responseLatency","caller":"$context.identity.userArn"}
      Variables:  # makes the stage wait for the role, as DependsOn cannot be conditional
        logRole: !If [SetsApiLogRole, !Ref ApiLogAccount, existing]

  ApiLogAccount:
    Type: AWS::ApiGateway::Account
    Condition: SetsApiLogRole
    DeletionPolicy: Retain  # other APIs of the region may have come to rely on it
    UpdateReplacePolicy: Retain
    Properties:
      CloudWatchRoleArn: !GetAtt ApiLogRole.Arn

  ApiLogRole:
    Type: AWS::IAM::Role
    Condition: SetsApiLogRole
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: apigateway.amazonaws.com}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonAPIGatewayPushToCloudWatchLogs

  # Storage

  Bucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: cache, Prefix: cache/, ExpirationInDays: 67, Status: Enabled}
          - {Id: results, Prefix: results/, ExpirationInDays: 14, Status: Enabled}
          - {Id: runs, Prefix: runs/, ExpirationInDays: 2, Status: Enabled}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  # Logs and alarms

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  BiorxivFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A scan went without biorxiv.
      Namespace: litcoach
      MetricName: SourceFailed
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}, {Name: source, Value: biorxiv}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  MedrxivFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A scan went without medrxiv.
      Namespace: litcoach
      MetricName: SourceFailed
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}, {Name: source, Value: medrxiv}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  PubmedFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A scan went without pubmed.
      Namespace: litcoach
      MetricName: SourceFailed
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}, {Name: source, Value: pubmed}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ArxivFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A scan went without arxiv.
      Namespace: litcoach
      MetricName: SourceFailed
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}, {Name: source, Value: arxiv}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ExecutionFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An execution of the state machine failed.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

Outputs:
  ScanFunctionName:
    Description: Invoke it with one request.
    Value: !Ref ScanFunction
  StateMachineArn:
    Description: Start it with a watchlist.
    Value: !Ref StateMachine
  ApiUrl:
    Description: POST or GET, signed with SigV4.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1/scan
  BiorxivFunctionName:
    Value: !Ref BiorxivFunction
  MedrxivFunctionName:
    Value: !Ref MedrxivFunction
  PubmedFunctionName:
    Value: !Ref PubmedFunction
  ArxivFunctionName:
    Value: !Ref ArxivFunction
  BucketName:
    Description: Holds the cache, and the results that were too large to return.
    Value: !Ref Bucket
