"""Asking a service: a query in the language of a search, widened to find every variant."""
