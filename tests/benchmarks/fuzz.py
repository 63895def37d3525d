"""Coverage-guided fuzzing of the query grammar, the text cleaners and the name parsers.

Needs `pip install atheris`. Run: python -m tests.benchmarks.fuzz -max_total_time=300 -timeout=2
"""

import re
import sys

import atheris

with atheris.instrument_imports(include=["litcoach"]):
    from litcoach._query.grammar import QueryError, parse_query
    from litcoach._query.matching import Matcher
    from litcoach._query.phrasing import phrasings
    from litcoach._sources.preprints.text import clean_abstract, clean_title
    from litcoach._text.folding import searchable
    from litcoach._text.names import from_given_first, from_surname_first, split_name

# Coverage cannot see into a regular expression, so bytes also stand for whole tokens.
TOKENS = (
    "O_FIG ~M_FIG~C_FIG~O_LI~C_LI~O_ST_ABS~C_ST_ABS~O_SCPLOW~C_SCPLOW~O_TBL View~{beta}~[&ge;]~<sup>"
    "~</sup>~<h4>~</h4>~&#~&amp;~Results~ OR ~ or ~alpha~α~\\kappa~“~’~ Jr.~ de ~, ~Group~²~ǅ~ŉ~ﬁ~İ"
).split("~")


def check_query(text):
    try:
        terms = parse_query(text)
    except QueryError as error:
        str(error).encode()
        return
    for term in terms:
        assert Matcher([term]).terms_in(searchable("", term.text)), "a term must find itself"
        assert all(
            re.fullmatch(r"[^\W_]+( [^\W_]+)*", p) for p in phrasings(term, greek_letters=True)
        )


def check_line(read, text):
    line = read(text)
    assert line == " ".join(line.split())
    assert not re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", line)
    split_name(line)
    searchable(line, line, alphas_lost=True)


def test_one_input(data):
    text = re.sub(
        "[\udc80-\udcff]",
        lambda stray: TOKENS[ord(stray[0]) % len(TOKENS)],
        data.decode(errors="surrogateescape"),
    )
    check_query(text)
    for read in (clean_abstract, clean_title, from_given_first, from_surname_first):
        check_line(read, text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
