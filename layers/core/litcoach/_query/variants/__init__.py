"""Variants: the forms that a term may take. Matching and asking both build on them."""
