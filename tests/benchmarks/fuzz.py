"""Coverage-guided fuzzing of the query grammar, the text cleaners, the names and the TeX reader.

Needs `pip install atheris`. Run: python -m tests.benchmarks.fuzz -max_total_time=300 -timeout=2
"""

import re
import sys

import atheris

with atheris.instrument_imports(include=["litcoach"]):
    from litcoach._output.readable import readable
    from litcoach._output.tex_reader import MAX_DEPTH
    from litcoach._query.errors import QueryError
    from litcoach._query.explain import outline
    from litcoach._query.query import read_query
    from litcoach._query.tree import Field
    from litcoach._sources.arxiv.dialect import DIALECT as ARXIV
    from litcoach._sources.preprints.text import clean_abstract, clean_title
    from litcoach._sources.pubmed.dialect import DIALECT as PUBMED
    from litcoach._text.folding import searchable
    from litcoach._text.names import from_given_first, from_surname_first, split_name
    from tests.support import matcher_over

# Coverage cannot see into a regular expression, so bytes also stand for whole tokens.
TOKENS = (
    "O_FIG ~M_FIG~C_FIG~O_LI~C_LI~O_ST_ABS~C_ST_ABS~O_SCPLOW~C_SCPLOW~O_TBL View~{beta}~[&ge;]~<sup>"
    "~</sup>~<h4>~</h4>~&#~&amp;~Results~ OR ~ or ~alpha~α~\\kappa~“~’~ Jr.~ de ~, ~Group~²~ǅ~ŉ~ﬁ~İ"
    "~ AND ~ NOT ~[tiab]~[au]~ti:~cat:~(~)~neuro*~ II~E. coli~CD4+~C++"
    "~$~\\overline~\\frac~\\sqrt[~\\hat~\\href~\\text{~^{~_{~\\left.~\\cite["
).split("~")


def check_query(text):
    """Check that a text is refused with a printable error, or is a query that works throughout."""
    try:
        query = read_query(text)
    except QueryError as error:
        str(error).encode()
        return
    for term in query.terms:
        if term.field is Field.TEXT:
            assert matcher_over(("Title", term.text)).positions(term), (
                f"{term.text!a} must find itself"
            )
    assert list(outline(query.tree))
    for advice in query.hints.advise(range(len(query.hints.probes))):
        assert not advice.suggestion or read_query(advice.suggestion.query)
    for dialect in (PUBMED, ARXIV):
        dialect.widened(query.tree)


def check_line(read, text):
    """Check that a cleaner gives one trimmed, printable line, which later steps can take."""
    line = read(text)
    assert line == " ".join(line.split())
    assert not re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", line)
    split_name(line)
    searchable(line, line, alphas_lost=True)


def check_tex(text):
    """Check that TeX is written out on one line, whose length is in proportion to the text's."""
    written = readable(text)
    assert "\n" not in written
    assert len(written) <= (MAX_DEPTH + 1) * len(text)  # Each nested bar adds one to each letter.


def test_one_input(data):
    """Run every check on one input. A byte that is not UTF-8 stands for one of the TOKENS."""
    text = re.sub(
        "[\udc80-\udcff]",
        lambda stray: TOKENS[ord(stray[0]) % len(TOKENS)],
        data.decode(errors="surrogateescape"),
    )
    check_query(text)
    check_tex(text)
    for read in (clean_abstract, clean_title, from_given_first, from_surname_first):
        check_line(read, text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
