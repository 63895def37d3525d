"""A digest as one message, at every size that a service may allow."""

import re

import pytest
from markdown_it import MarkdownIt

from litcoach._model.warning import ScanWarning
from litcoach._output.digest import Digest
from litcoach._output.message import digest_message, error_message
from litcoach._output.message_styles import (
    HtmlStyle,
    MarkdownStyle,
    TextStyle,
    without_chat_markup,
)

STYLES = [TextStyle(is_for_chat=True), MarkdownStyle(), HtmlStyle(is_for_chat=False)]


def paper(number, topic, **more):
    return {
        "id": f"PMID:{number}",
        "title": f"Invented paper {number} on β cells",
        "authors": ["Heron A"],
        "abstract": "Invented.",
        "date": "2026-06-01",
        "source": "pubmed",
        "url": f"https://example.org/{number}",
        "doi": None,
        "pdf_url": None,
        "also_versions": [],
        "queries": [topic],
        **more,
    }


def digest_of(papers, topics, **more):
    days = {"window_from": "2026-06-01", "window_to": "2026-06-07"}
    queries = [{"query": topic, "count": 0, **days} for topic in topics]
    return Digest(**{"status": "ok", **more}, papers=papers, queries=queries, is_watch=True)


def message(digest, style, limit=30_000):
    return digest_message(digest, "See the page.", style, lambda text: len(text) <= limit)


@pytest.fixture(scope="module")
def busy_week():
    topics = [f"topic {number}" for number in range(100)]
    papers = [paper(number, topics[number % 100]) for number in range(3000)]
    papers[-1]["change"] = "withdrawn"
    warning = ScanWarning("source_failed", "source arxiv failed: HTTP 503", "arxiv")
    sources = {"arxiv": {"status": "failed", "matched": 0}}
    return digest_of(papers, topics, status="partial", warnings=[warning], sources=sources)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("limit", [67, 160, 400, 1000, 2000, 32_768])
def test_totals_and_what_is_missing_survive(busy_week, style, limit):
    text = message(busy_week, style, limit)
    assert len(text) <= limit
    assert "3,000 papers" in text
    assert "missing" in text
    if limit >= 160:
        assert "arXiv" in text
        assert "ithdrawn" in text


@pytest.mark.parametrize("limit", [1000, 2000, 32_768])
def test_order_and_counts(busy_week, limit):
    text = message(busy_week, STYLES[0], limit)
    assert text.index("missing") < text.index("WITHDRAWN: ") < text.index("topic 0: 30 papers")
    assert "* Invented paper 0 " in text
    others = re.search(r"And ([\d,]+) more papers in (\d+) more topics", text)
    named = text.count(": 30 papers")
    if named < 100:
        assert int(others[2]) == 100 - named
        assert others[1] == f"{3000 - 30 * named:,}"


@pytest.mark.parametrize(
    "text",
    ["[a](//b)", "![a](b)", "<b>a</b>", "a\n# b", "`a` **b** _c_ ~~d~~", "a\\", "1. a", "- a", "&#64;all", "&commat;all"],
)  # fmt: skip
def test_text_makes_no_markdown(text):
    def tags(title):
        warnings = [ScanWarning("query_advice", title)]
        digest = digest_of([paper(1, title, title=title)], [title], warnings=warnings, title=title)
        page = MarkdownIt("gfm-like", {"linkify": False}).render(message(digest, MarkdownStyle()))
        return re.findall(r"<[^>]*>|@", page)

    assert tags(text) == tags("plain")


def test_new_papers_come_before_revisions():
    details = {"version": 2, "retracted": False, "withdrawn": False}
    revision = paper(1, "topic", url="https://example.org/1v2", details=details)
    text = message(digest_of([revision, paper(2, "topic")], ["topic"]), STYLES[0])
    assert text.index("paper 2") < text.index("REVISION: Invented paper 1")


def test_withdrawal_is_not_repeated_as_a_note():
    warnings = [ScanWarning("withdrawn", "record PMID:1 is withdrawn", "PMID:1")]
    digest = digest_of([paper(1, "topic", change="withdrawn")], ["topic"], warnings=warnings)
    assert "note" not in message(digest, STYLES[0])


def test_address_in_a_text_still_works():
    assert without_chat_markup("see https://example.org/a_b.") == "see https://example.org/a%5Fb."


def test_error_is_cut_to_fit():
    text = error_message("a long cause " * 100, STYLES[0], lambda text: len(text) <= 160)
    assert text.startswith("The litcoach watch stopped: a long cause")
    assert len(text) == 160
