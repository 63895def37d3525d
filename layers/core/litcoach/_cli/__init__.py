"""The command line. The Lambda layer leaves this package out."""
