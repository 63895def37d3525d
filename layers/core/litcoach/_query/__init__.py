"""What a query means: its grammar, its variants and the one matcher.

Read in this order:

    tree.py         The terms and operators that a query is parsed into.
    query.py        `read_query` and `Query`, which the rest of litcoach starts from.
    parsing/        From the text that was typed to the tree.
    suggesting/     The query that was probably meant, for an error or a warning.
    variants/       The forms that a term may take, such as "tumours" for "tumor".
    matching/       Deciding which papers are hits.
    asking/         Writing the search that a service is sent, to get candidates.

`explain.py` puts a tree into words, `categories.py` knows arXiv's codes, and `errors.py` has the
error for a query that cannot be read. The package is pure, but for reading its word lists.
"""
