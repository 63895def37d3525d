"""Asking a service: a query in the language of a search, widened to find every variant.

Read in this order:

    clauses.py      The AND and OR groups that a search is made of, and cutting them to fit a URL.
    writings.py     The ways to write a word of a term: "sars cov", "sarscov".
    dialect.py      Turns a query's tree into one clause. Each service has a subclass of `Dialect`.
"""
