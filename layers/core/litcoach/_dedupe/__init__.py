"""Collapsing the copies of each paper. Pure, and independent of input order."""
