"""Variants: the forms that a term may take. Matching and asking both build on them.

Read in this order:

    runs.py         Cuts a term into runs of letters or digits: "IL", "1" and "beta" for IL-1β.
    pieces.py       Makes each run a `Piece`, with its forms and how it may join its neighbours.
    forms.py        The forms of one word. It draws on `plurals.py` and `spelling.py`.
    splits.py       Where one word may be written as two: "co-morbidity".
    capitals.py     The few cases where capitals matter, such as SET and "set".
    lexicon.py      The word lists in data/, which the rules above consult.

`abbreviations.py` gives the two phrases of a term such as "large language model (LLM)".
`keywords.py` cuts a term into the keywords that may stand apart.
`authors.py` stands apart: it reads an author term as a surname and initials.
"""
