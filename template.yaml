AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: litcoach searches bioRxiv, medRxiv, PubMed and arXiv. See docs/deploy.md.

Parameters:
  ContactEmail:
    Type: String
    Default: ""
    AllowedPattern: "([\\w.+'=-]+@[\\w-]+(\\.[\\w-]+)*)?"
    ConstraintDescription: must be blank, or a plain address such as name@example.org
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
  WatchSchedule:
    Type: String
    Default: ""
    AllowedPattern: (cron\( *\S+( +\S+){5} *\)|rate\(.+\))?
    ConstraintDescription: >-
      must be blank, a rate such as rate(7 days), or a cron of six fields in UTC such as
      cron(0 9 ? * WED *). On a command line, quote it twice, as in 'WatchSchedule="rate(7 days)"'
    Description: When to run the watch, such as cron(0 9 ? * WED *). Blank for never.
  WatchCategories:
    Type: String
    Default: ""
    AllowedPattern: "[\\w.*, -]*"
    Description: The watch's arXiv categories, such as cs.LG,q-bio. Blank or all for all of arXiv.
  WatchEmail:
    Type: String
    Default: ""
    AllowedPattern: "([\\w.+'=-]+@[\\w-]+(\\.[\\w-]+)*)?"
    ConstraintDescription: must be blank, or a plain address such as name@example.org
    Description: Gets the watch's digest.
  KeepCacheWarm:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Keep the last 31 days of the feeds cached, so that API calls fit their 29 s.
  FanOut:
    Type: Number
    Default: 4
    MinValue: 1
    MaxValue: 40
    Description: How many functions one execution runs at once. A new account may allow only 10.
  RetrySeconds:
    Type: Number
    Default: 120
    MinValue: 1
    MaxValue: 3600
    Description: The state machine's wait before it tries a source again. It doubles, twice.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: "([\\w.+'=-]+@[\\w-]+(\\.[\\w-]+)*)?"
    ConstraintDescription: must be blank, or a plain address such as name@example.org
    Description: Gets the alarms.
  AlarmTopicArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:[\w-]+:sns:[\w-]+:\d{12}:[\w.-]+)?
    Description: An SNS topic for the alarms to notify.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
  ApiAccessLogs:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Log each API call. It needs the region's API Gateway logging role to be set.
  SetApiGatewayLogRole:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: REPLACE the whole region's API Gateway logging role, and log each API call.
  MemorySize:
    Type: String
    Default: ""
    AllowedPattern: (51[2-9]|5[2-9]\d|[6-9]\d\d|[1-9]\d{3}|10[01]\d\d|102[0-3]\d|10240)?
    ConstraintDescription: must be blank, or a number of MB from 512 to 10240
    Description: Every function's memory in MB. Blank for 1024 or 1769. A new account may allow only 512.
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
  BiorxivUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}
  MedrxivUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}
  PubmedUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}
  ArxivUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}
  EuropepmcUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}
  DataciteUrl: {Type: String, Default: "", AllowedPattern: "(https?://[^\\s?#@]+)?", Description: Blank for the real service.}

Conditions:
  HasKeyParameter: !Not [!Equals [!Ref NcbiKeyParameter, ""]]
  HasKeySecret: !Not [!Equals [!Ref NcbiKeySecret, ""]]
  HasKey: !Or [!Condition HasKeyParameter, !Condition HasKeySecret]
  HasAlarmTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  Watches: !Not [!Equals [!Ref WatchSchedule, ""]]
  HasWatchEmail: !Not [!Equals [!Ref WatchEmail, ""]]
  HasMemorySize: !Not [!Equals [!Ref MemorySize, ""]]
  WarmsCache: !Equals [!Ref KeepCacheWarm, "true"]
  SetsApiLogRole: !Equals [!Ref SetApiGatewayLogRole, "true"]
  LogsApiCalls: !Or [!Condition SetsApiLogRole, !Equals [!Ref ApiAccessLogs, "true"]]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    Architectures: [!Ref Architecture]
    Layers: [!Ref CoreLayer]
    MemorySize: !If [HasMemorySize, !Ref MemorySize, 1024]
    Timeout: 610  # the scan's own deadline is 600 s
    LoggingConfig:
      LogGroup: !Ref FunctionLogs
    Environment:
      Variables:
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        MALLOC_ARENA_MAX: "1"  # Or glibc keeps a heap for each thread, which 512 MB may not hold.
        LITCOACH_BUCKET: !Ref Bucket
        LITCOACH_TABLE: !Ref Table
        LITCOACH_CONTACT_EMAIL: !Ref ContactEmail
        NCBI_API_KEY: ""  # Blank means unset. sam local passes on only the variables named here.
        LITCOACH_RETRY_SECONDS: !Ref RetrySeconds
        LITCOACH_FAN_OUT: !Ref FanOut
        LITCOACH_BIORXIV_URL: !Ref BiorxivUrl
        LITCOACH_MEDRXIV_URL: !Ref MedrxivUrl
        LITCOACH_PUBMED_URL: !Ref PubmedUrl
        LITCOACH_ARXIV_URL: !Ref ArxivUrl
        LITCOACH_EUROPEPMC_URL: !Ref EuropepmcUrl
        LITCOACH_DATACITE_URL: !Ref DataciteUrl

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
    Properties:
      LayerName: !Sub ${AWS::StackName}-core  # or all of a region's stacks would share one name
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
      MemorySize: !If [HasMemorySize, !Ref MemorySize, 1769]  # a whole vCPU, as it has the least time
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
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: biorxiv}

  MedrxivFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: medrxiv}

  PubmedFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy, !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]]
      Environment:
        Variables:
          LITCOACH_SOURCE: pubmed
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret

  ArxivFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: arxiv}

  EuropepmcFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/source
      Policies: [!Ref CachePolicy, !Ref ResultsPolicy]
      Environment:
        Variables: {LITCOACH_SOURCE: europepmc}

  DoctorFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/doctor
      Timeout: 60
      Policies: [!Ref CachePolicy, !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]]
      Environment:
        Variables:
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret

  PlanFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/plan
      Timeout: 60
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${Bucket.Arn}/runs/*

  SearchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/search
      MemorySize: !If [HasMemorySize, !Ref MemorySize, 1769]  # it matches for a whole watchlist
      Timeout: 700  # the deadline, and time to save every query's result
      Policies:
        - !Ref CachePolicy
        - !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/runs/*
      Environment:
        Variables:
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret

  MergeFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/merge
      Timeout: 120
      Policies:
        - !Ref ResultsPolicy
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/runs/*
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn

  WarmFunction:
    Type: AWS::Serverless::Function
    Condition: WarmsCache
    # A schedule starts once it exists. Coming last, it cannot fill the bucket of a deploy that fails.
    DependsOn: [BucketPolicy, CallerPolicy, ExecutionFailedAlarm]
    Properties:
      CodeUri: functions/warm
      Policies: [!Ref CachePolicy]
      Events:
        BeforeExpiry:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(50 minutes)
            OmitName: true  # or SAM gives it a fixed name, which a region's second stack cannot have

  WatchFunction:
    Type: AWS::Serverless::Function
    Condition: Watches
    DependsOn: [BucketPolicy, CallerPolicy, ExecutionFailedAlarm]
    Properties:
      CodeUri: functions/watch
      MemorySize: !If [HasMemorySize, !Ref MemorySize, 1769]
      Timeout: 900
      EphemeralStorage: {Size: 2048}  # for the state
      EventInvokeConfig:
        MaximumRetryAttempts: 0  # a run that dies after its mail would send it twice more
      Policies:
        - !Ref CachePolicy
        - !If [HasKey, !Ref KeyPolicy, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub ${Bucket.Arn}/watch/watchlist.txt
                - !Sub ${Bucket.Arn}/watch/watchlist.toml
                - !Sub ${Bucket.Arn}/watch/state.sqlite3
            - Effect: Allow
              Action: s3:PutObject
              Resource: [!Sub "${Bucket.Arn}/watch/reports/*", !Sub "${Bucket.Arn}/watch/state.sqlite3"]
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref WatchTopic
      Environment:
        Variables:
          LITCOACH_NCBI_KEY_PARAMETER: !Ref NcbiKeyParameter
          LITCOACH_NCBI_KEY_SECRET: !Ref NcbiKeySecret
          LITCOACH_WATCH_TOPIC: !Ref WatchTopic
          LITCOACH_WATCH_CATEGORIES: !Ref WatchCategories
      Events:
        Schedule:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: !Ref WatchSchedule
            OmitName: true

  WatchTopic:
    Type: AWS::SNS::Topic
    Condition: Watches
    Properties:
      Subscription: !If [HasWatchEmail, [{Protocol: email, Endpoint: !Ref WatchEmail}], !Ref AWS::NoValue]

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

  CallerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: For a user or a role that calls this litcoach stack.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource:
              - !GetAtt ScanFunction.Arn
              - !GetAtt BiorxivFunction.Arn
              - !GetAtt MedrxivFunction.Arn
              - !GetAtt PubmedFunction.Arn
              - !GetAtt ArxivFunction.Arn
              - !GetAtt EuropepmcFunction.Arn
              - !GetAtt MergeFunction.Arn
              - !GetAtt DoctorFunction.Arn
          - Effect: Allow
            Action: states:StartExecution
            Resource: !Ref StateMachine
          - Effect: Allow
            Action: states:DescribeExecution
            Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${StateMachine.Name}:*
          - Effect: Allow
            Action: execute-api:Invoke
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/*/scan
          - Effect: Allow
            Action: s3:GetObject
            Resource: [!Sub "${Bucket.Arn}/results/*", !Sub "${Bucket.Arn}/watch/reports/*"]
          - Effect: Allow
            Action: cloudformation:DescribeStacks
            Resource: !Ref AWS::StackId
          - Effect: Allow  # for the quota; it cannot be narrowed
            Action: lambda:GetAccountSettings
            Resource: "*"

  # Fan-out

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      DefinitionUri: functions/fanout.asl.json
      DefinitionSubstitutions:
        PlanFunction: !GetAtt PlanFunction.Arn
        SearchFunction: !GetAtt SearchFunction.Arn
        MergeFunction: !GetAtt MergeFunction.Arn
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !GetAtt PlanFunction.Arn
                - !GetAtt SearchFunction.Arn
                - !GetAtt MergeFunction.Arn

  # HTTP

  Api:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Ref AWS::StackName  # its metrics go by name
      StageName: v1
      MinimumCompressionSize: 1024
      AlwaysDeploy: true  # a setting such as gzip takes effect only with a new deployment
      OpenApiVersion: 3.0.1  # also stops SAM from adding a second stage
      EndpointConfiguration: {Type: REGIONAL}
      Auth:
        DefaultAuthorizer: AWS_IAM
        InvokeRole: NONE  # so that callers need execute-api:Invoke only
      MethodSettings:
        - {ResourcePath: /*, HttpMethod: "*", ThrottlingRateLimit: 5, ThrottlingBurstLimit: 40}
      AccessLogSetting: !If
        - LogsApiCalls
        - DestinationArn: !GetAtt AccessLogs.Arn
          Format: >-
            {"id":"$context.requestId","time":"$context.requestTime","method":"$context.httpMethod",
            "status":"$context.status","ms":"$context.responseLatency","caller":"$context.identity.userArn"}
        - !Ref AWS::NoValue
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
      VersioningConfiguration: !If [Watches, {Status: Enabled}, !Ref AWS::NoValue]
      LifecycleConfiguration:
        Rules:  # under watch/, only the state's old versions expire
          - {Id: cache, Prefix: cache/, ExpirationInDays: 67, NoncurrentVersionExpiration: {NoncurrentDays: 1}, Status: Enabled}
          - {Id: results, Prefix: results/, ExpirationInDays: 14, NoncurrentVersionExpiration: {NoncurrentDays: 1}, Status: Enabled}
          - {Id: runs, Prefix: runs/, ExpirationInDays: 2, NoncurrentVersionExpiration: {NoncurrentDays: 1}, Status: Enabled}
          - {Id: old-states, Prefix: watch/state.sqlite3, NoncurrentVersionExpiration: {NoncurrentDays: 30}, Status: Enabled}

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

  AlarmEmailTopic:
    Type: AWS::SNS::Topic
    Condition: HasAlarmEmail
    Properties:
      Subscription: [{Protocol: email, Endpoint: !Ref AlarmEmail}]

  # Each alarm fires on one event in 15 minutes, so their last two lines are the same.

  SourceFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: A scan went without one of its sources.,
      Namespace: litcoach, MetricName: AnySourceFailed, Dimensions: [{Name: service, Value: !Ref "AWS::StackName"}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ErrorOutcomeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: A request was answered with an error. The log has its code.,
      Namespace: litcoach, MetricName: ErrorOutcome, Dimensions: [{Name: service, Value: !Ref "AWS::StackName"}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  StoreLostAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: A scan went without the shared cache and rate limits.,
      Namespace: litcoach, MetricName: StoreLost, Dimensions: [{Name: service, Value: !Ref "AWS::StackName"}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  WarmerGotNothingAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WarmsCache
    Properties: {
      AlarmDescription: The warmer got nothing from one of the feeds.,
      Namespace: litcoach, MetricName: WarmerGotNothing, Dimensions: [{Name: service, Value: !Ref "AWS::StackName"}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ExecutionFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: An execution of the state machine failed.,
      Namespace: AWS/States, MetricName: ExecutionsFailed, Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ApiErrorAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: The API answered with a 5XX status.,
      Namespace: AWS/ApiGateway, MetricName: 5XXError, Dimensions: [{Name: ApiName, Value: !Ref "AWS::StackName"}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ScanFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: ScanFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ScanFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ApiFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: ApiFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  BiorxivFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: BiorxivFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref BiorxivFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  MedrxivFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: MedrxivFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref MedrxivFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  PubmedFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: PubmedFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PubmedFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  ArxivFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: ArxivFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ArxivFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  EuropepmcFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: EuropepmcFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref EuropepmcFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  PlanFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: PlanFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PlanFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  SearchFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: SearchFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SearchFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  MergeFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: MergeFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref MergeFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  WatchFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Watches
    Properties: {
      AlarmDescription: WatchFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref WatchFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

  WarmFunctionAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WarmsCache
    Properties: {
      AlarmDescription: WarmFunction crashed or timed out.,
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref WarmFunction}],
      Statistic: Sum, Period: 900, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching,
      AlarmActions: [!If [HasAlarmTopic, !Ref AlarmTopicArn, !Ref "AWS::NoValue"], !If [HasAlarmEmail, !Ref AlarmEmailTopic, !Ref "AWS::NoValue"]]}

Outputs:
  LitcoachVersion:
    Description: The command line uses only a stack of its own version.
    Value: 0.4.0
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
  EuropepmcFunctionName:
    Value: !Ref EuropepmcFunction
  ScanFunctionArn:
    Description: For a Map state of your own.
    Value: !GetAtt ScanFunction.Arn
  BiorxivFunctionArn:
    Value: !GetAtt BiorxivFunction.Arn
  MedrxivFunctionArn:
    Value: !GetAtt MedrxivFunction.Arn
  PubmedFunctionArn:
    Value: !GetAtt PubmedFunction.Arn
  ArxivFunctionArn:
    Value: !GetAtt ArxivFunction.Arn
  EuropepmcFunctionArn:
    Value: !GetAtt EuropepmcFunction.Arn
  MergeFunctionArn:
    Description: Merges the source functions' responses, after a Parallel state of your own.
    Value: !GetAtt MergeFunction.Arn
  CoreLayerArn:
    Description: The layer that holds litcoach. A deploy that changes the layer deletes this version.
    Value: !Ref CoreLayer
  DoctorFunctionName:
    Description: What litcoach doctor --stack invokes.
    Value: !Ref DoctorFunction
  BucketName:
    Description: Holds the cache, the results that were too large to return, and the watch's files.
    Value: !Ref Bucket
  CallerPolicyArn:
    Description: Attach it to whoever calls the stack.
    Value: !Ref CallerPolicy
  WatchFunctionName:
    Condition: Watches
    Description: Invoke it to run the watch now.
    Value: !Ref WatchFunction
  WatchTopicArn:
    Condition: Watches
    Description: Gets the watch's digest.
    Value: !Ref WatchTopic
