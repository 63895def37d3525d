"""The AWS adapters: the only modules that import boto3 or Powertools."""
