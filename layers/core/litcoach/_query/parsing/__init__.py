"""Parsing: from the text that was typed to a tree of terms.

Read in this order:

    tokens.py       Cuts the text into quoted phrases, operators, brackets and words.
    cursor.py       Keeps the parser's position among the tokens, and pairs the brackets.
    grammar.py      `parse`, which builds the tree. Its docstring has the grammar.
    mistakes.py     Spots likely mistakes, and words their errors with a corrected query.
    fields.py       The tags and prefixes that name a field, such as [tiab] and ti:.

`synonyms.py` stands apart: it reads a query that is a list, which has no syntax.
"""
