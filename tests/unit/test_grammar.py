import pytest

from litcoach._query.grammar import QueryError, parse_query


def terms(query):
    return [term.text for term in parse_query(query)]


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
        ("a AND b", "AND and NOT"),
        ("a NOT b", "AND and NOT"),
        ("cancer[MeSH Terms]", "field tags"),
        ('"cancer"[tiab]', "field tags"),
        ("ti:cancer", "field tags"),
        ("neuro*", "wildcards"),
        ("a, b", "comma"),
        ("a; b", "semicolon"),
        ('"open', "unclosed quote"),
        ('"a" or b', "whole term"),
        ("(a OR b) OR c", "brackets"),
        ("a OR", "empty term"),
        ("a OR +++", "no letter or digit"),
        ("a\x1b[0m", "control"),
        ("a\ud800", "undecodable"),
        (" ", "is empty"),
        ("a" * 501, "over 500"),
        (" OR ".join(f"t{n}" for n in range(17)), "over 16"),
    ],
    ids=ascii,
)
def test_errors_say_what_is_wrong(query, told):
    with pytest.raises(QueryError, match=told):
        parse_query(query)
