"""The way through that every entry point shares: run the sources, merge, deliver."""
