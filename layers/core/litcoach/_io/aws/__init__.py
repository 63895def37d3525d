"""The only code that uses boto3. It is imported only when AWS is used."""
