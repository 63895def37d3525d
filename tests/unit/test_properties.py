"""Seeded: see the Hypothesis profile in conftest.py."""

import json
import re
from contextlib import suppress
from datetime import date
from urllib.parse import parse_qs

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from litcoach import dedupe
from litcoach._model.errors import InvalidRequest, UpstreamError
from litcoach._model.request import Options, Request, validate
from litcoach._query.grammar import QueryError, parse_query
from litcoach._query.matching import Matcher
from litcoach._query.phrasing import phrasings
from litcoach._sources.arxiv import entries, queries
from litcoach._sources.preprints import rows
from litcoach._sources.pubmed import articles
from litcoach._sources.pubmed.source import build_query
from litcoach._text.folding import searchable
from litcoach._text.names import from_given_first, from_surname_first, split_name
from tests.fake import Invented, wire

DAY = date(2026, 6, 1)
OPTIONS = validate(
    Options, {"window_from": str(DAY), "window_to": str(DAY), "arxiv_categories": None}
)
SYNTAX = [
    *"\"“”()[]{}\\|*?:,;&#%+-~^' \n",
    " OR ",
    " AND ",
    " NOT ",
    "ANDNOT",
    "[tiab]",
    "ti:",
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
def terms(draw):
    text = draw(texts)
    for query in (text, '"x' + re.sub('["“”]', "", text) + '"'):
        with suppress(QueryError):
            return parse_query(query)
    return assume(False)


@settings(max_examples=400)
@given(terms())
def test_no_query_text_changes_the_structure_of_an_upstream_query(terms):
    words = r"[^\W_]+(?: [^\W_]+)*"
    clause = rf'"{words}"\[tiab(?::~0)?\]'
    sent = build_query(terms, DAY, DAY, OPTIONS)
    assert re.fullmatch(rf"\({clause}(?: OR {clause})*\) AND 2026/06/01:2026/06/01\[crdt\]", sent)
    assert all(phrase == phrase.lower() for phrase in sent.split('"')[1::2])  # so never an operator

    scope = queries.Scope([DAY], None)
    clause = r"""\(ti:"(?:[^\W_]|[ '])+" OR abs:"(?:[^\W_]|[ '])+"\)"""
    for group in scope.groups(queries.clauses(terms)):
        [sent] = parse_qs(queries.path(scope.query(group), 0, 10)[1:])["search_query"]
        assert re.fullmatch(
            rf"\({clause}(?: OR {clause})*\) AND submittedDate:\[\d+ TO \d+\]", sent
        )
    assert all(
        re.fullmatch(words, p) for term in terms for p in phrasings(term, greek_letters=True)
    )


@settings(max_examples=400)
@given(terms())
def test_a_term_finds_its_own_text(terms):
    for term in terms:
        assert Matcher([term]).terms_in(searchable("", term.text)) == [term.text]


@given(st.dictionaries(st.sampled_from(list(Request.model_fields)) | texts, values) | values)
def test_any_json_is_a_request_or_a_printable_error(event):
    try:
        assert validate(Request, event).terms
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
        (entries.read_page, wire.arxiv_feed(1, [wire.arxiv_entry(paper)])),
        (lambda body: articles.read_articles(body, OPTIONS), wire.pubmed_set([wire.pubmed_article(paper)])),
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
        assert " ".join(filter(None, split_name(read))).replace(",", "").rstrip(
            "."
        ) == read.replace(",", "").rstrip(".")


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
def test_dedupe_is_order_independent_idempotent_and_loses_nothing(records, mode, chance):
    result = dedupe(records, mode=mode)
    assert dedupe(chance.sample(records, len(records)), mode=mode) == result
    assert dedupe(result, mode=mode) == result
    urls = [version["url"] for r in result for version in (r, *r["also_versions"])]
    assert sorted(urls) == sorted(record["url"] for record in records)
