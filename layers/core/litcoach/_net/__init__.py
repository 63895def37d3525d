"""The one transport, and the guarded parsing of what it brings back."""
