"""Parsing: from the text that was typed to a tree of terms."""
