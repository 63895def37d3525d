"""What the Lambda handlers call."""
