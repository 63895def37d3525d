"""Suggesting: the query that a writer probably meant. litcoach offers it, and never runs it.

Read in this order:

    suggestion.py   A suggested query, and how it is put into words.
    mending.py      `mend`, which corrects every fault of a text. All suggestions start from it.
    foreign.py      Other tools' syntax, and dates, which are rewritten or left out.
    readings.py     Other ways to read a valid query, as changes to its tree.
    hints.py        Which of those to offer, given what each would find.
    notes.py        Warnings that a query earns whatever it finds.
    empty.py        Warnings for a query that finds nothing, on how it was read.
    writing.py      Writing a tree as a query again.
"""
