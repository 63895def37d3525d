"""Matching: deciding which papers are hits.

Read in this order:

    matcher.py      Works through a query's tree, with a set of papers for each term.
    word_index.py   Narrows a term down to the few papers that have its words.
    patterns.py     Builds the regular expression that has the last word on each of those papers.
    prose.py        Throws out a match that runs across the end of a sentence, or takes an article.

All four work on text that `_text/folding.py` has folded.
"""
