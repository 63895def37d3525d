"""Plain text, folding and names. Pure."""
