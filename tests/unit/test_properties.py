"""Properties that hold for any input. They are seeded by the Hypothesis profile in conftest.py."""

import json
import re
from contextlib import suppress
from datetime import date

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from litcoach import dedupe
from litcoach._model.errors import InvalidRequest, UpstreamError
from litcoach._model.request import ScanRequest, validate
from litcoach._query.asking.clauses import NOTHING, alternatives
from litcoach._query.errors import QueryError
from litcoach._query.matching.patterns import pattern_for
from litcoach._query.query import read_query
from litcoach._query.tree import And, Field, Not, Or, Term
from litcoach._sources.arxiv import dois, entries
from litcoach._sources.arxiv.dialect import DIALECT as ARXIV
from litcoach._sources.preprints import rows
from litcoach._sources.preprints.europepmc import DIALECT as EUROPE_PMC
from litcoach._sources.pubmed import articles
from litcoach._sources.pubmed.dialect import DIALECT as PUBMED
from litcoach._text.folding import searchable
from litcoach._text.names import from_given_first, from_surname_first, split_name
from tests.fake import Invented, wire
from tests.support import SOURCES, matcher_over, matches

DAY = date(2026, 6, 1)
SYNTAX = [
    *"\"“”()[]{}\\|*?:,;&#%+-~^' \n",
    " OR ",
    " AND ",
    " NOT ",
    "ANDNOT",
    "[tiab]",
    "ti:",
    "[au]",
    "[mh]",
    "[ta]",
    "au:",
    " or ",
    "OR",
    "gene",
    "SET",
    "[18F]",
    "[gut flora]",
    "E. coli",
    "2.5",
    "α",
    "s",
]
DEBRIS = [
    "O_FIG",
    "M_FIG",
    "C_FIG",
    "O_LI",
    "C_LI",
    "O_SCPLOW",
    "C_SCPLOW",
    "<sup>",
    "&#0;",
    "Results",
]
texts = st.lists(st.sampled_from(SYNTAX + DEBRIS) | st.text(max_size=4), max_size=12).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)


@st.composite
def queries(draw):
    """Draw a query that parses: any text as it is, or failing that, in quotes."""
    text = draw(texts)
    unquoted = re.sub('["“”]', "", text)
    tag = draw(st.sampled_from(["", "[au]", "[mh]"]))
    for query in (text, f'"x{unquoted}"{tag}'):
        with suppress(QueryError):
            return read_query(query)
    return assume(False)


@settings(max_examples=3000)
@given(st.lists(st.sampled_from([*SYNTAX, "a", "b", " ", " ", "1"]), max_size=9).map("".join))
def test_any_mix_of_syntax_is_read_or_refused_with_a_reason(query):
    try:
        said = read_query(query).terms
    except QueryError as error:
        said = str(error)
    assert said


WORDS = r"(?:[^\W_]|[ .,'’_])+"
LEAVES = {
    PUBMED: r""""(?:\w|[ ,./'&()*-])+"\[(?:tiab|ti|ta|pt|mh|majr|au)(?::~0)?\]|[^\W_]+\*\[(?:tiab|ti)\]|\b(?!AND|OR)[^\W_]+(?: [^\W_]+)*\[au\]""",
    ARXIV: rf'(?:ti|abs|au):(?:"{WORDS}"|[^\W_]+\*)',
    EUROPE_PMC: rf'(?:TITLE_ABS|AUTH):(?:"{WORDS}"|[^\W_]+\*)',
}


def collapsed(sent, dialect):
    """Replace each leaf with an x, and then each well-formed group of them, from the inside out."""
    outline = re.sub(LEAVES[dialect], "x", sent)
    group = re.compile(r"\(x(?:(?: OR x)+|(?: AND x)+)\)")
    while group.search(outline):
        outline = group.sub("x", outline)
    return outline


@settings(max_examples=600)
@given(queries(), st.sampled_from(list(LEAVES)))
def test_no_query_text_changes_the_structure_of_an_upstream_query(query, dialect):
    clause = dialect.widened(query.tree)
    if clause == NOTHING:
        return
    for sent in alternatives(clause, 1500, len):
        assert len(sent) <= 1500
        assert collapsed(sent, dialect) == "x", sent


@settings(max_examples=600)
@given(queries())
def test_a_term_finds_its_own_text(query):
    for term in query.terms:
        assert matches(f'"{term.text}"', "Title", term.text)


VOCABULARY = "gut guts cell T health care healthcare α alpha TNF IL 6 II type E. coli Escherichia (CAR) SET set non linear gene*".split()
phrases = st.lists(
    st.tuples(st.sampled_from(VOCABULARY), st.sampled_from([" ", " ", "-", ""])).map("".join),
    min_size=1,
    max_size=3,
).map("".join)
terms = st.builds(
    Term, phrases.map(str.strip), st.sampled_from([Field.TEXT, Field.TITLE, Field.ABSTRACT])
)
trees = st.recursive(
    terms,
    lambda inner: (
        st.builds(Or, st.tuples(inner, inner))
        | st.builds(And, st.tuples(inner, inner | st.builds(Not, inner)))
    ),
    max_leaves=6,
)
documents = st.lists(phrases, min_size=1, max_size=6).map("".join)


def typed(node):
    """Return a query that parses into this tree."""
    if isinstance(node, Term):
        return f'"{node.text}"' + {Field.TITLE: "[ti]", Field.ABSTRACT: "[ab]"}.get(node.field, "")
    if isinstance(node, Not):
        return f"NOT {typed(node.part)}"
    operator = " OR " if isinstance(node, Or) else " AND "
    return f"({operator.join(typed(part) for part in node.parts)})"


def naively(node, title, abstract, alphas_lost):
    """Return whether one paper matches, with no index and no sets."""
    if isinstance(node, Term):
        lines = searchable(title, abstract, alphas_lost=alphas_lost).split("\n")
        lines = {Field.TITLE: lines[:1], Field.ABSTRACT: lines[1:]}.get(node.field, lines)
        return any(map(pattern_for(node, alphas_lost).is_in, lines))
    if isinstance(node, Not):
        return not naively(node.part, title, abstract, alphas_lost)
    outcomes = [naively(part, title, abstract, alphas_lost) for part in node.parts]
    return any(outcomes) if isinstance(node, Or) else all(outcomes)


@settings(max_examples=600)
@given(trees, st.lists(st.tuples(documents, documents), min_size=1, max_size=6), st.booleans())
def test_parser_and_matcher_agree_with_a_naive_evaluator(tree, papers, alphas_lost):
    found = matcher_over(*papers, alphas_lost=alphas_lost).hits(read_query(typed(tree)).tree)
    assert list(found) == [
        n for n, paper in enumerate(papers) if naively(tree, *paper, alphas_lost)
    ]


@given(st.dictionaries(st.sampled_from(list(ScanRequest.model_fields)) | texts, values) | values)
def test_any_json_is_a_request_or_a_printable_error(event):
    try:
        assert validate(ScanRequest, event, SOURCES).query
    except InvalidRequest as error:
        assert str(error).isprintable()  # noqa: PT017


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(list(wire.preprint_row(Invented("biorxiv")))), values))
def test_any_row_reads_as_printable_text(changes):
    row = wire.preprint_row(Invented("biorxiv")) | changes
    body = wire.details_page({"status": "ok", "total": 1}, [row]).encode()
    [(paper, _)] = rows.read_page(body, "biorxiv", DAY, 0).rows
    text = json.dumps(paper, ensure_ascii=False).encode().decode()
    assert not re.search(r"\\u00[01]", text.replace("\\\\", ""))
    assert date.fromisoformat(paper.date)


@settings(max_examples=300)
@given(st.data())
def test_damaged_replies_parse_or_fail_as_upstream_errors(data):
    paper = Invented("pubmed", key="1", title="t", abstract="a")
    read, sound = data.draw(st.sampled_from([
        (entries.read_entries, wire.arxiv_feed(1, [wire.arxiv_entry(paper)])),
        (lambda body: dois.read_page(body, paper.announced), json.dumps({"data": [wire.datacite_record(paper, dois.FIELDS.split(","))], "meta": {"total": 1}})),
        (articles.read_articles, wire.pubmed_set([wire.pubmed_article(paper)])),
        (lambda body: rows.read_page(body, "biorxiv", DAY, 0), wire.details_page({"status": "ok", "total": 1}, [wire.preprint_row(paper)])),
    ]))  # fmt: skip
    start = data.draw(st.integers(0, len(sound)))
    end = start + data.draw(st.integers(0, 20))
    body = (
        sound[:start].encode()
        + data.draw(st.binary(max_size=4) | texts.map(str.encode))
        + sound[end:].encode()
    )
    try:
        outcome = read(body)
    except UpstreamError as error:
        outcome = str(error)
    assert json.dumps(outcome, ensure_ascii=False).encode()


@given(texts)
def test_any_name_reads_as_one_trimmed_line(name):
    for read in (from_given_first(name), from_surname_first(name)):
        assert read == " ".join(read.split())
        rejoined = " ".join(part for part in split_name(read) if part)
        assert rejoined.replace(",", "").rstrip(".") == read.replace(",", "").rstrip(".")


BASE = "Seasonal changes in the foraging range of wild honey bees across northern meadows"
look_alikes = st.lists(
    st.fixed_dictionaries({
        "source": st.sampled_from(["biorxiv", "medrxiv", "pubmed", "arxiv"]),
        "title": st.sampled_from(
            [BASE, f"Unexpected {BASE}", f"{BASE} revisited", f"{BASE} II", f"Erratum: {BASE}", "Bees"]
        ),
        "authors": st.sampled_from([["Heron A"], ["Heron Wren A"], ["Wren A", "Heron A"], []]),
        "abstract": st.sampled_from(["", "Workers flew further.", "Workers flew further still.", "Queens slept."]),
        "date": st.sampled_from(["2026-06-01", "2026-06-02"]),
        "doi": st.sampled_from([None, None, None, "10.5555/a", "10.5555/B"]),
    }),
    max_size=7,
).map(lambda rs: [r | {"id": f"id{n}", "url": f"https://example.org/{n}"} for n, r in enumerate(rs)])  # fmt: skip


@settings(max_examples=500)
@given(look_alikes, st.sampled_from(["standard", "thorough"]), st.randoms(use_true_random=False))
def test_dedupe_is_order_independent_and_loses_nothing(records, mode, chance):
    result = dedupe(records, mode=mode)
    assert dedupe(chance.sample(records, len(records)), mode=mode) == result
    again = dedupe(result, mode=mode)
    assert sum(1 + len(r["also_versions"]) for r in again) == len(records)
    urls = [version["url"] for r in result for version in (r, *r["also_versions"])]
    assert sorted(urls) == sorted(record["url"] for record in records)
