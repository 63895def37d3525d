"""Pages for reading, each read back by a parser that we did not write."""

import json
import os
import re
import shutil
from datetime import date

import feedparser
import pytest
from markdown_it import MarkdownIt

import litcoach
from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import DAY_FLAGS, WEEK, fail_arxiv

HOSTILE = "Organoid <script>alert(1)</script> [x](javascript:y) *b* `c` &amp; | #"
QUERIES = "organoid\ngut OR NF-kappaB\n"
LONG_QUERY = " OR ".join(f"synonym{number}" for number in range(12))
FOCUS_IS_UNCOVERED = """() => {
    const focused = document.activeElement, box = focused.getClientRects()[0];
    const on_top = document.elementFromPoint(box.x + 2, box.y + box.height / 2);
    return focused === document.body || focused.contains(on_top);
}"""


@pytest.fixture
def page(cli, upstream, saved):
    title = "Gut organoids of newts"
    upstream.add(
        Invented("arxiv", HOSTILE, HOSTILE, key="2606.00001"),
        Invented("pubmed", title, "We grew NF-κB in gut-organoids.", date(2026, 6, 2), key="91"),
        Invented("biorxiv", title, key="10.1101/1"),
        Invented("medrxiv", f"WITHDRAWN: Organoid {'x' * 150}"),
        *arxiv_filler(),
    )
    window = ("--from", WEEK["window_from"], "--to", WEEK["window_to"])
    return lambda format, *more, queries=QUERIES: cli(
        "batch", saved(queries), *window, "--format", format, *more
    )[1]


def test_html_marks_the_matches_and_offers_any_versions_pdf(page):
    html = page("html")
    assert "<mark>Gut</mark> <mark>organoids</mark> of newts" in html
    assert "We grew <mark>NF-κB</mark> in" in html
    assert '/content/10.1101/1v1.full.pdf">PDF of the bioRxiv preprint' in html
    assert html.count("<article id") == 3
    assert "<script" not in html
    assert "Journal of Invented Results" in html


def test_markdown_keeps_text_as_text(page):
    html = MarkdownIt("gfm-like", {"linkify": False}).render(page("markdown"))
    assert (
        '<a href="https://arxiv.org/abs/2606.00001">Organoid &lt;script&gt;alert(1)&lt;/script&gt; [x](javascript:y) *b* `c` &amp;amp; | #</a>'
        in html
    )
    assert html.count("<h3>") == 4  # One paper is in both topics.
    assert html.count("<tr>") == 3


def test_atom_has_stable_ids_and_tells_of_an_outage(page, upstream, cli):
    feed = feedparser.parse(page("atom"))
    assert not feed.bozo
    assert len(feed.entries) == 3
    assert HOSTILE in [entry.title for entry in feed.entries]
    cli("cache", "clear")
    fail_arxiv(upstream, 403)
    trouble, *others = feedparser.parse(page("atom")).entries
    assert "source arxiv failed" in trouble.content[0].value
    assert {entry.id for entry in others} < {entry.id for entry in feed.entries}


@pytest.mark.parametrize("format", ["html", "markdown", "table"])
def test_what_is_missing_is_said_once_and_at_the_top(page, upstream, format):
    upstream.fail("pubmed", 403)
    text = page(format)
    assert text.count("source pubmed failed") == 1
    assert text.index("may be missing") < text.index("of newts")


def test_terminal_gives_a_summary_each_paper_once_and_one_table_of_sources(page):
    text = page("table")
    assert text.startswith("2 queries: 3 papers, 2026-06-01 to 2026-06-07")
    assert text.count("Gut organoids of newts") == 1
    assert text.count("Requests") == 1


def test_unique_lists_each_paper_once_with_its_queries(page):
    digest = json.loads(page("json", "--unique"))
    assert [paper["queries"] for paper in digest["papers"]] == [
        ["organoid", "gut OR NF-kappaB"],
        ["organoid"],
        ["organoid"],
    ]
    assert digest["papers"][0]["matched_keywords"] == ["organoid", "gut", "NF-kappaB"]
    assert "details" not in digest["papers"][0]
    assert (
        page("csv", "--unique").splitlines()[1].startswith('"organoid; gut OR NF-kappaB","PMID:91"')
    )


def test_unique_joins_versions_that_different_queries_found(cli, upstream, saved):
    upstream.add(
        Invented("biorxiv", "Newts", "Gut.", doi="10.5555/a"),
        Invented("pubmed", "Frogs", "Bees.", doi="10.5555/a"),
    )
    [paper] = json.loads(cli("batch", saved("gut\nbee"), *DAY_FLAGS, "--unique")[1])["papers"]
    assert paper["source"] == "pubmed"
    assert paper["queries"] == ["gut", "bee"]


@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
def test_callers_own_record_cannot_add_a_script_or_break_the_page(format):
    record = {"id": "1", "source": "mine", "url": "javascript:alert(1)", "title": "A\x00\n# b"}
    text = litcoach.export([record], format)
    assert "javascript" not in text
    assert "\x00" not in text
    assert "\n# b" not in text


@pytest.mark.browser
@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_in_a_browser(page, upstream, tmp_path, width, scheme):
    from playwright.sync_api import sync_playwright

    path = tmp_path / "page.html"
    upstream.add(Invented("biorxiv", "WITHDRAWN: Organoids that hum"))
    upstream.fail("medrxiv", 403)
    upstream.fail("europepmc", 403)
    path.write_text(page("html", queries=f"{QUERIES}{LONG_QUERY}"))
    chromium = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        tab = browser.new_page(
            viewport={"width": width, "height": 500}, color_scheme=scheme, java_script_enabled=False
        )
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        red = (
            tab.evaluate("getComputedStyle(document.body).backgroundColor")
            .removeprefix("rgb(")
            .split(",")[0]
        )
        assert (int(red) < 60) == (scheme == "dark")
        assert tab.get_by_role("link", name=HOSTILE).is_visible()
        assert tab.locator("#changes .label").inner_text() == "WITHDRAWN"

        abstract = tab.get_by_text("We grew").first
        assert not abstract.is_visible()
        tab.get_by_text("Abstract", exact=True).first.click()
        assert abstract.is_visible()

        # The second topic shares its paper with the first, and is read without leaving it.
        tab.locator("nav a").last.click()
        shared = tab.locator("section:target article")
        assert "Also listed above" in shared.inner_text()
        assert "Heron AB" in shared.inner_text()
        shared.get_by_text("Abstract", exact=True).click()
        assert shared.get_by_text("We grew").is_visible()
        assert tab.url.endswith("#q2")
        way_back = tab.locator("section:target").get_by_role("link", name="Topics").bounding_box()
        assert 0 < way_back["y"] < 500

        for _ in range(25):
            tab.keyboard.press("Shift+Tab")
            assert tab.evaluate(FOCUS_IS_UNCOVERED)

        cause = tab.get_by_text("source medrxiv failed")
        query = tab.get_by_text(LONG_QUERY)
        assert not cause.is_visible()
        assert not query.is_visible()
        tab.emulate_media(media="print")
        assert cause.is_visible()
        assert query.is_visible()
        assert tab.evaluate("getComputedStyle(document.body).color") == "rgb(31, 35, 40)"
        assert tab.evaluate("getComputedStyle(document.querySelector('mark')).fontWeight") == "700"
        browser.close()


@pytest.mark.parametrize(
    ("term", "abstract", "marks"),
    [
        (
            "lake fern root growth",
            "Growth of roots in a lake.",
            ["ferns", "Growth", "roots", "lake"],
        ),
        ("lake fern root growth", "Lake fern root growth in a lake.", ["Lake fern root growth"]),
        ("lake sediment core (LSC)", "One LSC from a lake.", ["LSC"]),
    ],
)
def test_html_marks_keywords_that_stand_apart(term, abstract, marks):
    record = {"id": "a", "source": "pubmed", "url": "https://pond.example/a", "title": "On ferns"}
    html = litcoach.export([record | {"abstract": abstract, "matched_keywords": [term]}], "html")
    assert re.findall("<mark>(.*?)</mark>", html) == marks
