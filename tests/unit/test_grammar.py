import re

import pytest

from litcoach._query.errors import QueryError
from litcoach._query.query import read_query
from litcoach._query.tree import And, Field, Not, Term


def terms(query):
    return [term.text for term in read_query(query).terms]


def shape(node):
    """Return a tree in brief, as in "(a@title & -b)"."""
    if isinstance(node, Term):
        if node.field is Field.TEXT:
            return node.text
        return f"{node.text}@{node.field.name.lower()}"
    if isinstance(node, Not):
        return f"-{shape(node.part)}"
    operator = " & " if isinstance(node, And) else " | "
    return f"({operator.join(shape(part) for part in node.parts)})"


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("a AND b", "(a & b)"), ('"a" "b"', "(a & b)"), ("a && b || c", "((a & b) | c)"), ('"a b" c', "(a b & c)"),
        ("a NOT b", "(a & -b)"), ("a AND NOT b", "(a & -b)"), ("a ANDNOT b", "(a & -b)"), ("NOT a AND b", "(-a & b)"),
        ("a AND b OR c", "((a & b) | c)"), ("a AND (b OR (c NOT d))", "(a & (b | (c & -d)))"),
        ('"a"AND("b"OR"c")', "(a & (b | c))"), ('("a" or "b") and not "c"', "((a | b) & -c)"),
        ("[gut flora] and [mouse]", "(gut flora & mouse)"), ("[gut flora] [mouse]", "(gut flora & mouse)"),
        ("([gut] OR [α-cell]) AND NOT ([rat])", "((gut | α-cell) & -rat)"), ("(gut) AND (rat)", "(gut & rat)"),
        ("base editing[Title/Abstract]", "base editing"), ("base editing [TI]", "base editing@title"),
        ("ti:base editing AND abs:x", "(base editing@title & x@abstract)"), ("ti:a abs:b", "(a@title & b@abstract)"),
        ("(a OR b[ab])[ti]", "(a@title | b@abstract)"), ('ti:(a OR "b")', "(a@title | b@title)"),
        ("(gut)[ti]", "gut@title"), ("[gut flora][ti]", "gut flora@title"), ("all:x", "x"), ("C18:1", "C18:1"),
        ("Smith JA[au]", "Smith JA@author"), ("x[MeSH Terms] NOT Review[pt]", "(x@mesh & -Review@type)"),
        ("cat:cs.* AND x", "(cs.*@category & x)"), ("neuro*[tiab]AND x", "(neuro* & x)"), ("(neuro*)", "neuro*"),
        ("(R)-ketamine AND poly(A) tail", "((R)-ketamine & poly(A) tail)"), ("poly[ADP] ribose", "poly[ADP] ribose"),
        ("a[ti] or b c[ti]", "(a@title | b c@title)"), ("(a[tiab]) and not (b[pt])", "(a & -b@type)"),
        ("ti:a or ti:b", "(a@title | b@title)"), ("fight or flight[ti]", "fight or flight@title"),
        ("a[ti] OR not specified[ti]", "(a@title | not specified@title)"),
        ("a[ti] and fight or flight[ti]", "(a@title & fight or flight@title)"),
        ("Hypertension, Portal[MeSH]", "Hypertension, Portal@mesh"), ("au:Okafor, Nadia", "Okafor, Nadia@author"),
        ("Heron A[1au]", "Heron A@first_author"), ("(" * 32 + "a[ti]" + ")" * 32, "a@title"),
        ("odds ratio (OR) AND x", "(odds ratio (OR) & x)"), ("Does it work?", "Does it work?"),
    ],
)  # fmt: skip
def test_shapes(query, read):
    assert shape(read_query(query).tree) == read


@pytest.mark.parametrize(
    "query",
    [
        "gene drive OR Cas9",
        " gene  drive|Cas9 ",
        '("gene drive" OR "Cas9")',
        "( gene drive | Cas9 )",
        "“gene drive” or “Cas9”",
        "'gene drive' or 'Cas9'",
        '"gene drive"OR"Cas9"',
        "gene drive\nOR Cas9 OR Cas9",
    ],
)
def test_spellings_of_a_group(query):
    assert terms(query) == ["gene drive", "Cas9"]


@pytest.mark.parametrize(
    "phrase",
    ["fight or flight", "poly(A) tail", "1,3-butadiene", "(S)-ketamine (oral)", "benzo[a]pyrene",
     "[18F]FDG", "NADH:ubiquinone", "NOTCH and ORF1", "OR-1 gene", "5' and 3' ends", "AND-gate"],
)  # fmt: skip
def test_phrases_stay_whole(phrase):
    assert terms(phrase) == [phrase]


def test_quotes_make_anything_a_phrase():
    assert terms('"HLA-B*57" OR "this AND that, OR [not]"') == [
        "HLA-B*57",
        "this AND that, OR [not]",
    ]


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("a OR b AND c", "after OR at character 8 (a OR b ▶AND c)"),
        ("x AND (a OR b NOT c)", "try: x AND ((a OR b) NOT c)"),
        ("a OR NOT b", "OR NOT at character 3"),
        ("NOT a", "only exclusions"),
        ("a OR (NOT b)", "only exclusions"),
        ("cancer[nosuch]", "unknown tag [nosuch] at character 7"),
        ("cancer AND 2020[dp]", "dates belong in the window"),
        ('"a b"[tiab:~3]', "join them with AND"),
        ("doi:10.5555/x", "not searched"),
        ("cat:cs.LGG", "did you mean cs.LG?"),
        ("ne*", "4 or more characters"),
        ("wom?n", "a misplaced wildcard in wom?n"),
        ("a, b", "try: a OR b"),
        ('"a"; "b"', 'try: "a" OR "b"'),
        ('"open', 'try: "open"'),
        ("(a AND b", "try: (a AND b)"),
        ("a) OR b", "unopened bracket"),
        ('"a" or b', 'try: "a" OR b'),
        ('"a" -b', 'try: "a" NOT b'),
        ("a OR", "a term is missing"),
        ("a AND AND b", "try: a AND b"),
        ("a OR +++", "no letter or digit"),
        ("a\x1b[0m", "control"),
        ("a\ud800", "undecodable"),
        (" ", "is empty"),
        ("a" * 8001, "over 8,000"),
        (" OR ".join(f"t{n}" for n in range(201)), "over 200"),
        ("(" * 33 + "a AND b" + ")" * 33, "over 32 levels"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_errors_say_what_is_wrong(query, told):
    with pytest.raises(QueryError, match=re.escape(told)):
        read_query(query)


@pytest.mark.parametrize("unit", ['"', "“", "('", "(", "["])
def test_huge_query_is_refused_for_its_length_before_it_is_read(unit):
    with pytest.raises(QueryError, match="over 8,000"):
        read_query(unit * 2**20)


@pytest.mark.parametrize("word", ["volume", "language", "AD"])
def test_square_bracketed_term_after_another_is_no_tag(word):
    assert [term.text for term in read_query(f"[brain] [{word}]").terms] == ["brain", word]
