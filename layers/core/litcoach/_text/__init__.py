"""Plain text, folding and names. The package is pure, and knows nothing of queries or papers.

Read in this order:

    plain.py        Turns what a service sends into one readable line, without markup.
    folding.py      Reduces that to the form in which texts are compared.
    names.py        Puts authors' names into one form, "Heron AB".
    headings.py     Mends abstracts whose headings are stuck to the next word.
    standing.py     Tells from a title or a note that a paper was withdrawn or retracted.
"""
