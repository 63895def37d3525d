"""What a query is offered in its place. tests/e2e/test_suggestions.py follows the offers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litcoach._query.errors import QueryError
from litcoach._query.query import read_query
from litcoach._query.suggesting.foreign import GAP
from litcoach._query.suggesting.writing import write
from tests.support import matcher_over

TOKENS = (
    "gut~gut flora~fern carbon uptake~Ann Heron~SET~neuro*~wom?n~Sgr A*~2020[dp]~2020:2021~hasabstract"
    "~SRC:PPR~TS=~ OR ~ AND ~ NOT ~ or ~ and ~ / ~, ~; ~ -~ ~\n~(~)~\"~'~[~]~[ti]~[mh]~[pt]~[au]~[dp]"
    "~[nosuch]~ti:~cat:cs.LG~humans[mh]~#1~ 2026~ !~%22~MH ~PUB_TYPE:~a b c d"
).split("~")


def refusal(query):
    with pytest.raises(QueryError) as caught:
        read_query(query)
    return caught.value


def advice_for(query, *texts):
    hints = read_query(query).hints
    matcher = matcher_over(*[("Title", text) for text in texts], authors=["Okafor N"])
    return hints.advise([len(matcher.positions(probe.tree)) for probe in hints.probes])


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("x AND 2020:2030[dp]", "x"), ("cancer 2020[dp]", "cancer"), ('x AND "last 5 years"[dp]', "x"),
        ('(x[ti]) AND (("2020/01/01"[Date - Publication] : "3000"[Date - Publication]))', "x[ti]"),
        ("x AND (2020[dp] OR 2021[pdat]) AND y", "x AND y"), ("x AND PUB_YEAR:[2020 TO *]", "x"),
        ('"moss fern"[tiab:~3]', '("moss" AND "fern")[tiab]'), ("x[Title/Abstrct]", "x[title/abstract]"),
        ("['a b', 'c']", '"a b" OR "c"'), ("['a', 'b OR c']", '"a" OR b OR c'),
        ("a, b, and c", "a OR b OR c"), ("x AND a, b", "x AND (a OR b)"),
        ("x AND a OR b)", "x AND (a OR b)"),
        ('"gene drive OR "base editing"', '"gene drive" OR "base editing"'), ('a b" OR x', '"a b" OR x'),
        ("HLA-B*57 OR Sgr A*", '"HLA-B*57" OR "Sgr A*"'), ('"a" / "b"', '"a" OR "b"'),
        ("(a, b OR c AND 2020[dp] AND SRC:MED", "(a OR b) OR c"), ("x[majr:exp]", "x[majr]"),
        ("gut AND -mouse", "gut AND NOT mouse"), ("gut AND !mouse -rat", "gut AND NOT mouse NOT rat"),
        ("gut AND (−mouse)", "gut AND ( NOT mouse)"), ("-mouse AND gut", "NOT mouse AND gut"),
        ('gut AND !"a b"', 'gut AND NOT "a b"'), ('"gut" -mouse -rat', '"gut" NOT mouse NOT rat'),
        ("gut AND -ti:mouse", "gut AND NOT ti:mouse"), ("gut AND -(a OR b)", "gut AND NOT (a OR b)"),
        ("Diabetes Mellitus, Type 2", "Diabetes Mellitus AND Type 2"), ("Organoids, Spheroids", "Organoids OR Spheroids"),
        ("x OR lymphoma, stage IV[tiab]", "x OR (lymphoma AND stage IV)[tiab]"), ("Ferns, 2026", "Ferns"), ("CRISPR, Cas9", "CRISPR OR Cas9"),
        ("gut AND -PUB_TYPE:review", 'gut AND NOT "review"[pt]'), ("exp Arthritis, Rheumatoid/", '"Arthritis, Rheumatoid"[mh]'),
        ('TITLE-ABS-KEY(x) AND (LIMIT-TO(DOCTYPE, "ar"))', "x"),
        ('(x NOT y) AND ("a b"[ti:~3])', '(x NOT y) AND (("a" AND "b")[ti])'),
    ],
)  # fmt: skip
def test_refused_query_is_offered_what_it_meant(query, meant):
    error = refusal(query)
    assert [suggestion.query for suggestion in error.suggestions] == [meant]
    assert str(error).endswith(f"try: {meant}")


@pytest.mark.parametrize(
    ("query", "likelier", "other"),
    [
        ("a OR b OR c AND d", "(a OR b OR c) AND d", "a OR b OR (c AND d)"),
        ("a OR b AND NOT c", "(a OR b) AND NOT c", "a OR (b AND NOT c)"),
        ("a AND b OR c AND d", "(a AND b) OR (c AND d)", "a AND (b OR c) AND d"),
        ("a OR b AND c OR d NOT e", "(a OR b) AND (c OR d) NOT e", "a OR (b AND c) OR (d NOT e)"),
        ('x AND ("a" OR "b" "c")', 'x AND (("a" OR "b") AND "c")', 'x AND ("a" OR ("b" AND "c"))'),
        ("a OR b AND -c", "(a OR b) AND NOT c", "a OR (b AND NOT c)"),
    ],
)
def test_mixed_operators_are_offered_both_readings(query, likelier, other):
    error = refusal(query)
    assert [suggestion.query for suggestion in error.suggestions] == [likelier, other]
    assert str(error).endswith(f"try: {likelier}; or try: {other}")


@pytest.mark.parametrize(
    "query",
    ["NOT mouse", "x AND y[nosuch]", "x OR 2020[dp]", "2020[dp]", "x NOT (y AND 2020[dp])", "wom?n",
     "rat*", "a OR NOT b", "a AND OR b", "OR gate", 'x AND "a", "b"',
     "doi:10.5555/x", "a, b AND wom?n", "#1 OR #2 AND #3", "x NOT 2020[dp]", 'x NOT "a b"[tiab:~3]',
     'x NOT (y OR ("a b"[tiab:~3]))', "breast, ovarian and lung cancer", "gut AND -SRC:PPR",
     "Arthritis, Rheumatoid", "Lymphoma, B-Cell", "diabetes, type 2, metformin", "type 1 diabetes, type 2"],
)  # fmt: skip
def test_there_is_no_suggestion_where_the_meaning_cannot_be_kept(query):
    error = refusal(query)
    assert not error.suggestions
    assert "try:" not in str(error)


def test_error_names_the_faults_after_one_that_cannot_be_mended():
    message = str(refusal("y[nosuch] AND wom?n AND z[other]"))
    assert "also a misplaced wildcard in wom?n" in message
    assert "also the unknown tag [other]" in message


def test_one_sign_is_one_fault():
    assert "also" not in str(refusal("gut AND -SRC:PPR"))


def test_long_strategy_is_mended_at_once():
    strategy = " OR ".join(f'"moss{n} fern{n}"[tiab:~2] OR a{n}, b{n}' for n in range(45))
    [suggestion] = refusal(f"{strategy} AND 2020[dp]").suggestions
    assert len(read_query(suggestion.query).terms) == 180


FERNS = ["On fern carbon uptake.", *[f"Uptake of carbon by fern {n}." for n in range(4)]]


@pytest.mark.parametrize(
    ("query", "meant", "count"),
    [
        ("fern carbon uptake", "fern AND carbon AND uptake", 5),
        ("moss OR fern carbon uptake", "moss OR (fern AND carbon AND uptake)", 6),
        ("uptake fern", "uptake AND fern", 5), ("grew AND moss / hornwort", "grew AND (moss OR hornwort)", 2),
        ("moss\nhornwort", "moss OR hornwort", 2), ("moss or hornwort[ab]", "moss[ab] OR hornwort[ab]", 2),
        ("grew -moss", "grew NOT moss", 1), ("'moss AND grew'", "moss AND grew", 1),
        ("Nadia Okafor", "Nadia Okafor[au]", 7), ("moss AND SRC:PPR", "moss", 1), ("zzyzx hasabstract", "zzyzx", 0),
        ("TITLE-ABS-KEY(moss) AND PUBYEAR > 2019", "moss", 1), ("(moss OR zzyzx).ti,ab.", "moss OR zzyzx", 1),
        ("'moss'/exp OR 'a hornwort':ti,ab", '"moss" OR "a hornwort"', 2), ("moss.ab. site:example.org", "moss[ab]", 1),
        ("abs:%22a+moss%22+OR+abs:hornwort", '"a moss"[ab] OR hornwort[ab]', 2), ("moss+OR+hornwort", "moss OR hornwort", 2),
        ("search_query=all%3Amoss", "moss", 1), ("%22a moss%22 OR CD4+", '"a moss" OR CD4+', 1),
        ("(fern carbon uptake) OR (moss)", "(fern AND carbon AND uptake) OR moss", 6),
        ("(moss or hornwort) OR (zzyzx)", "moss OR hornwort OR zzyzx", 2),
        ("fern carbon uptake 2026", "fern AND carbon AND uptake", 5), ("moss AND (2025 OR 2026)", "moss", 1),
        ("uptake of carbon by fern zzyzx since 2024-2026", "uptake of carbon by fern zzyzx", 0),
        ("lake fern root growth (2026)", "lake fern root growth", 0), ("zzyzx 2026", "zzyzx", 0),
        ("uptake fern 2026", "uptake AND fern", 5), ("Adeyemi AB AND Lake Fern", "Adeyemi AB[au] AND Lake Fern", 0),
        ("Okafor et al. 2024", "Okafor[au]", 7), ("Okafor et al fern uptake", "Okafor[au] AND fern AND uptake", 5),
        ("zzyzx June 2026", "zzyzx", 0), ("CD4%2B+T+cells", "CD4+ T cells", 0),
        ("lake fern or pond zzyzx", "lake fern OR pond zzyzx", 0),
        ("uptake of carbon (UOC) fern", "(uptake AND carbon AND fern) OR (UOC AND fern)", 5),
        ('["a moss", "hornwort OR zzyzx"]', '"a moss" OR hornwort OR zzyzx', 2),
        ('["moss", "grew AND hornwort", "AND gate"]', '"moss" OR (grew AND hornwort) OR "AND gate"', 2),
        ('["moss[ab]"]', "moss[ab]", 1),
        ("PUB_TYPE:review", '"review"[pt]', 0), ('MH "Moss"', '"Moss"[mh:noexp]', 1),
        ('(MH "Moss+")', '"Moss"[mh]', 1), ("AB (hornwort OR zzyzx)", "hornwort[ab] OR zzyzx[ab]", 1),
        ("moss AND humans[mh]", "moss AND (humans[mh] OR preprint[pt])", 1),
        ("moss AND (Review[pt] OR Letter[pt])", "moss AND (Review[pt] OR Letter[pt] OR preprint[pt])", 1),
        ("moss or hornwort AND Review[pt] AND hasabstract", "(moss OR hornwort) AND (Review[pt] OR preprint[pt])", 2),
    ],
)  # fmt: skip
def test_valid_query_is_offered_what_it_meant(query, meant, count):
    [advice] = advice_for(query, *FERNS, "A moss grew.", "A hornwort grew.")
    assert advice.suggestion.query == meant
    assert advice.suggestion.count == count
    assert advice.warning.endswith(f": {meant}")


@pytest.mark.parametrize(
    "query",
    ["moss", '"fern carbon uptake"', "fern carbon", "carbon by fern", '"moss AND SRC:PPR" OR moss',
     "moss AND (humans[mh] OR preprint[pt])", "moss AND english[la]", "moss AND asthma[mh]", "humans[mh]",
     "moss NOT Review[pt]", "1. moss grew or not", "moss OR SRC:ABL", "moss OR site:ligand",
     "moss OR CD4+CD25+", "moss OR AB (antibody) test", "moss OR exp decay", "Vitamin D", "Generative AI", "Pulmonary TB", "Wnt KO",
     "coronavirus disease 2019", '"moss 2026"', "moss OR 2026", '["AND gate", "x"]', '["the \\"OR\\" gate", "P(A|B)"]', '["moss or fern", "SRC:PPR"]'],
)  # fmt: skip
def test_query_that_needs_no_suggestion_gets_none(query):
    assert advice_for(query, *FERNS, "A moss grew.") == []


@pytest.mark.parametrize(
    ("query", "foreign"),
    [
        ("moss OR SRC:PPR", "SRC:PPR"), ("moss NOT SRC:PPR", "SRC:PPR"), ("moss OR a adj3 b", "adj3"),
        ('MH "Moss" AND TI fern', "MH"), ('["a AND b", "NOT moss"]', "each synonym"),
        ("moss -SRC:PPR", "SRC:PPR"), ("moss GRANT_AGENCY:NIH", "GRANT_AGENCY:"),
        ("moss NOT a adj3 b", "adj3"), ("moss NOT (a NEAR/3 b)", "NEAR/3"),
    ],
)  # fmt: skip
def test_foreign_syntax_that_cannot_be_left_out_gets_only_a_warning(query, foreign):
    [advice] = advice_for(query, "A moss grew.")
    assert advice.suggestion is None
    assert foreign in advice.warning


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("3. #1 OR #2", "number"), ("1 OR 2", "number"), ("x AND humans[mh]", "no MeSH headings"),
        ("x AND (Review[pt] OR preprint[pt])", "no study types"), ("x[mh] OR x[tiab]", None),
        ("x NOT animals[mh]", "excluding"), ("x NOT (animals[mh] NOT humans[mh])", "excluding"),
        ("x NOT Case Reports[pt] NOT rat", "excluding"), ("x NOT (mice[mh] OR mouse)", None),
        ("x NOT mice[mh] NOT mice[tiab]", None), ("x NOT preprint[pt]", None), ("x NOT y[tw]", None),
        ("x AND preprint[pt]", None), ("2.5 mg OR C#", None), ("Trial #3", None),
    ],
)  # fmt: skip
def test_notes(query, note):
    notes = read_query(query).notes
    assert [note in text for text in notes] == ([True] if note else [])


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS), min_size=1, max_size=10).map("".join))
def test_every_suggestion_parses(text):
    try:
        query = read_query(text)
    except QueryError as error:
        suggestions = error.suggestions
    else:
        assert read_query(write(query.tree)).tree == query.tree
        probes = query.hints.probes
        # The first counts speak for the readings that need nothing found, and the next for the rest.
        advice = query.hints.advise([int(probe.only_if_nothing_found) for probe in probes])
        advice += query.hints.advise([10**index for index in range(len(probes))])
        suggestions = [each.suggestion for each in advice if each.suggestion]
    for suggestion in suggestions:
        assert GAP not in read_query(suggestion.query).terms


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("vitamin D deficiency children", "vitamin D AND deficiency AND children"),
        ("children T cell deficiency", "children AND T cell AND deficiency"),
    ],
)
def test_a_letter_stays_with_its_noun(query, meant):
    [advice] = advice_for(query, "Deficiency of vitamin D and of T cells in children.")
    assert advice.suggestion.query == meant


@pytest.mark.parametrize(
    "query",
    ["α-syn OR -syn", "x AND (-syn OR α-syn)", "x AND -80 °C", "x AND (-)-catechin", 'x AND "-OH"', "-syn"],
)  # fmt: skip
def test_hyphen_that_excludes_nothing_is_text(query):
    assert any("-" in term.text for term in read_query(query).terms)


@pytest.mark.parametrize(
    ("query", "gains"),
    [("x[tw]", True), ("x[mh]", True), ("x[tiab]", False), ("x NOT y[tw]", False)],
)
def test_query_that_a_record_may_match_only_once_it_is_indexed(query, gains):
    assert read_query(query).gains_by_indexing == gains


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("fern carbon uptake 2026", "fern AND carbon AND uptake"),
        ("fern or carbon or uptake or moss", "fern OR carbon OR uptake OR moss"),
        ("fern\ncarbon\nuptake\nmoss", "fern OR carbon OR uptake OR moss"),
    ],
)
def test_keywords_that_find_a_paper_by_chance_are_still_offered_what_they_meant(query, meant):
    [advice] = advice_for(query, *FERNS, "By 2026, carbon uptake by moss and fern had grown.")
    assert advice.warning.endswith(f"5 papers that this query misses would match: {meant}")


def test_gist_is_the_same_whatever_is_at_hand():
    [with_papers], [without] = advice_for("fern 2026", *FERNS), advice_for("fern 2026", "Moss.")
    assert with_papers.warning != without.warning
    assert with_papers.gist == without.gist
