"""What a query means: its grammar, its variants and the one matcher. Pure."""
