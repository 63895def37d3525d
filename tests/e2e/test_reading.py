"""What the reader of a watch's pages meets: topics, marks, dates, and what is missing."""

import html
import json
import re
import time
from urllib.parse import parse_qs

import feedparser
import pytest
from markdown_it import MarkdownIt

import litcoach
from tests.e2e.watching import day
from tests.fake import Invented, wire

TWO_SOURCES = ("--sources", "biorxiv,pubmed")
NOTICE = "<PublicationTypeList><PublicationType>Retraction Notice</PublicationType></PublicationTypeList>"


def as_seen(page):
    """Return the text of an HTML page as it first shows, with its folds closed."""
    page = re.sub(r"(?s)<details[^>]*>(<summary.*?</summary>).*?</details>", r"\1", page)
    page = re.sub(r"(?s)<head>.*?</head>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


@pytest.fixture(params=["html", "markdown"])
def read(request, watch):
    """Runs the watch, and gives what a reader sees of its page."""

    def run(today, *flags, **how):
        page = watch(today, *TWO_SOURCES, *flags, "--format", request.param, **how)
        return as_seen(
            page
            if request.param == "html"
            else MarkdownIt("gfm-like", {"linkify": False}).render(page)
        )

    return run


def test_paper_is_listed_in_full_under_each_of_its_topics(read, upstream):
    upstream.add(Invented("biorxiv", "Gut organoid atlas", version=4))
    text = read(8)
    assert len(re.findall(r"(?i)revision:? Gut organoid atlas", text)) == 2
    assert text.count("version 4") == text.count("Heron AB") == 2
    assert len(re.findall("Also listed above(?: ·)? [HR]", text)) == 1


def test_zotero_sees_a_paper_of_two_topics_once(watch, upstream):
    upstream.add(Invented("biorxiv", "Gut organoid atlas"))
    page = watch(8, *TWO_SOURCES, "--format", "html")
    assert (page.count("<summary>Abstract"), page.count("Z3988"), page.count("<article id")) == (
        2,
        1,
        1,
    )


def test_arxivs_later_version_is_no_revision_as_the_paper_is_new(watch, upstream):
    upstream.add(Invented("arxiv", version=2))
    assert "Revision" not in watch(8, "--sources", "arxiv", "--format", "html")


def test_outage_is_told_in_plain_words_with_what_happens_next(read, upstream):
    upstream.fail("pubmed", 403)
    text = read(8)
    assert "PubMed could not be searched, so its papers are missing. The next run makes up" in text
    assert "Nothing new" not in text
    assert "Searching again later" not in text


def test_scan_does_not_promise_a_next_run(read, upstream):
    upstream.fail("pubmed", 503)
    text = read(8, "--last", "7d", command="batch")
    assert "Searching again later may find them" in text
    assert "next run" not in text


def test_run_that_could_not_search_claims_no_days_and_no_quiet_topics(read, upstream):
    for target in ("pubmed", "biorxiv", "europepmc"):
        upstream.fail(target, 403)
    text = read(8, status=1)
    assert text.startswith("No search could be made")
    assert "Days read" not in text
    assert "No papers for" not in text


def test_quiet_run_says_since_when_and_folds_its_topics(read):
    read(8)
    text = read(15)
    assert text.startswith("Nothing new since 2026-06-08")
    assert "No papers for: organoid · gut" in text
    assert text.count("organoid") == 1


def test_dates_are_the_days_that_were_read(read, upstream):
    upstream.fail("biorxiv", 404, when=lambda call: "06-02" in call.target)
    upstream.fail("europepmc", 403)
    read(30, "--from", day(1))
    upstream.reset()
    assert "Days read: 2026-06-02, 2026-06-20 to 2026-06-30. Written on 2026-07-01." in read(31)
    future = read(8, "--from", day(7), "--to", day(30), command="batch")
    assert "Days read: 2026-06-07 to 2026-06-08." in future


def test_changes_come_before_the_topics(read, upstream):
    upstream.add(
        Invented("biorxiv", "WITHDRAWN: Gut flora of the north", doi="10.5555/flora"),
        Invented("pubmed", "Gut flora of the north", doi="10.5555/flora"),
        Invented("pubmed", "Gut cures gout", "", wire={"article": NOTICE}),
        Invented("pubmed", "An organoid in no trouble"),
    )
    changes, _, rest = read(8).partition("Changes")[2].partition("organoid")
    assert re.search(r"(?i)biorxiv copy withdrawn:? Gut flora", changes)
    assert re.search(r"(?i)retraction notice:? Gut cures gout", changes)
    assert "no trouble" in rest


def test_published_paper_links_its_preprints_newest_pdf(watch, upstream):
    preprint = upstream.add(Invented("biorxiv"))
    watch(8, *TWO_SOURCES)
    upstream.add(Invented("biorxiv", preprint.title, day=day(9), key=preprint.key, version=2))
    assert watch(15, *TWO_SOURCES)["papers"] == []
    upstream.add(Invented("pubmed", preprint.title, day=day(40)))
    page = watch(43, *TWO_SOURCES, "--format", "html", "--dry-run")
    assert f'{preprint.key}v2.full.pdf">PDF of the bioRxiv preprint' in page
    assert f"{preprint.key}v1" not in page
    assert "Changes Now published" in as_seen(page)


@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
def test_tex_is_readable_on_a_page_and_kept_in_json(watch, upstream, format):
    title = r"Li$_7$ in \textit{gut} at 95\% \href{javascript:x}{here}"
    upstream.add(Invented("arxiv", title, f"{title}, and 5% more words."))
    page = watch(8, "--sources", "arxiv", "--format", format, "--dry-run")
    assert page.count("Li₇ in") == 2
    assert "5% more words" in page
    assert not re.search(r'="javascript|\]\(javascript', page)
    assert watch(8, "--sources", "arxiv")["papers"][0]["title"] == title


@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
def test_tex_cannot_spell_out_markup(format):
    title = r"$\text{<script>}$ \textless{}script\textgreater{}"
    page = litcoach.export([{"id": "1", "source": "arxiv", "url": "-", "title": title}], format)
    assert "script" in page
    assert not re.search(r"(?<!\\)<script", page)


def test_long_queries_can_be_told_apart_and_read_whole(watch, upstream, queries):
    shared = " OR ".join(f"synonym{number}" for number in range(12))
    ends = ("newt", f"frog OR {shared} OR toad", f"frog OR {shared} OR eft")
    queries.write_text("\n".join(f"organoid OR {shared} OR {end}" for end in ends))
    upstream.add(Invented("biorxiv"))
    page = watch(8, *TWO_SOURCES, "--format", "html")
    headings = re.findall("<h2>(.*?) <small>", page)
    assert len(set(headings)) == 3
    assert headings[0].endswith("newt")
    assert f"<p>organoid OR {shared} OR {ends[2]}</p>" in page


def test_page_has_the_doi_and_a_citation_for_zotero(watch, upstream):
    authors = [("Ann B", "Heron"), ("", "Pond & Lake Group")]
    upstream.add(Invented("pubmed", 'Gut & "organoid".', authors=authors, doi="10.5555/a&b<1>"))
    page = watch(8, *TWO_SOURCES, "--format", "html")
    assert 'href="https://doi.org/10.5555/a%26b%3C1%3E">DOI' in page
    [context] = re.findall(r'class="Z3988" title="([^"]*)"', page)
    fields = parse_qs(html.unescape(context))
    assert "info:doi/10.5555/a&b<1>" in fields["rft_id"]
    assert fields["rft.atitle"] == ['Gut & "organoid"']
    assert fields["rft.au"] == ["Heron, A. B."]
    assert fields["rft.aucorp"] == ["Pond & Lake Group"]
    assert fields["rft.jtitle"] == ["Journal of Invented Results"]


def test_markdown_keeps_addresses_whole_and_hides_templates_from_jekyll():
    address = "https://example.org/_lake_tools_?a=1&b=~2"
    text = f"See ({address}). Then {{{{ a }}}}, {{{{{{b, {{% c %}}, _d_ and www.example.org/e_f"
    record = {"id": "1", "source": "mine", "url": "https://example.org/{{a}}", "title": text}
    page = litcoach.export([record | {"abstract": text}], "markdown")
    assert not re.search(r"\{[{%]", page)
    assert "www.example.org/e_f" in page
    rendered = MarkdownIt().render(page)
    assert f'<a href="{html.escape(address)}">' in rendered
    assert as_seen(rendered).count(text) == 2


def test_feed_has_each_author_and_the_doi(watch, upstream):
    paper = upstream.add(Invented("biorxiv"))
    [entry] = feedparser.parse(watch(8, *TWO_SOURCES, "--format", "atom")).entries
    assert [author.name for author in entry.authors] == ["Heron AB", "Plover C"]
    assert entry.prism_doi == paper.key
    assert f"https://doi.org/{paper.key}" in [link.href for link in entry.links]


@pytest.mark.parametrize("format", ["markdown", "atom"])
def test_title_that_starts_with_a_marks_word_is_still_marked(watch, upstream, format):
    upstream.add(Invented("biorxiv", "Revision of the organoid atlas", version=2))
    assert "REVISION: " in watch(8, *TWO_SOURCES, "--format", format)
    record = {"id": "1", "source": "mine", "url": "-", "details": {"retracted": True}}
    assert "RETRACTED: " in litcoach.export([record | {"title": "Retracted eyelids"}], format)


def test_topic_is_not_called_quiet_while_a_source_is_down(read, upstream):
    upstream.add(Invented("biorxiv", "Organoid atlas", "An organoid."))
    upstream.fail("pubmed", 403)
    text = read(8)
    assert "None found, though some may be missing, for: gut" in text
    assert "No papers for" not in text


def test_source_that_failed_one_query_is_not_called_absent(read, upstream):
    upstream.add(Invented("pubmed", "Organoid atlas", "An organoid."))
    upstream.fail("esearch", 400, when=lambda call: "gut" in str(call))
    text = read(8)
    assert "Organoid atlas" in text
    assert "PubMed could not be read in full" in text


def test_page_that_keeps_todays_papers_through_an_outage_says_so(cli, clock, upstream, queries):
    clock.set(f"{day(8)}T12:00")
    upstream.add(Invented("pubmed", "Organoid atlas"))
    page = queries.with_suffix(".md")
    cli("watch", queries, "--sources", "pubmed", "--output", page)
    upstream.fail("pubmed", 403)
    cli("watch", queries, "--sources", "pubmed", "--output", page, "--reread", day(-9))
    text = page.read_text("utf-8")
    assert "Organoid atlas" in text
    assert "lists only the papers of the page that it replaces" in text


def test_address_keeps_its_parameters():
    address = "https://example.org/paper?id=1&copy=2"
    records = [{"id": "1", "source": "mine", "url": address, "title": "Ferns"}]
    link = f'href="{html.escape(address)}"'
    assert link in litcoach.export(records, "html")
    assert link in MarkdownIt().render(litcoach.export(records, "markdown"))
    assert link in litcoach.export(records, "atom")


@pytest.mark.parametrize(
    "title", ["WITHDRAWN: Gut flora", "[Withdrawn] Gut flora", "Gut flora (withdrawn)"]
)
@pytest.mark.parametrize("format", ["html", "markdown", "atom", "index", "table"])
def test_mark_is_not_said_twice(watch, upstream, title, format):
    upstream.add(Invented("biorxiv", title))
    page = watch(8, *TWO_SOURCES, "--format", format)
    text = as_seen(page) if format == "html" else page
    text = re.sub('is withdrawn: ".*', "", text)  # A warning quotes the title as it is.
    assert re.search(r"(?i)withdrawn:? \[?Gut flora", text)
    assert not re.search(r"(?i)withdrawn\W+withdrawn|withdrawn\W+Gut flora\W+withdrawn", text)


def test_completed_record_is_not_called_published_twice(read, upstream):
    preprint = upstream.add(Invented("biorxiv", "Gut flora", doi="10.5555/flora"))
    read(8)
    article = upstream.add(Invented("pubmed", preprint.title, "", day(9), doi="10.5555/flora"))
    assert "now published" in read(15).lower()
    article.abstract = preprint.abstract
    text = read(22).lower()
    assert re.search("now complete:? gut flora", text)
    assert "now published" not in text


@pytest.mark.parametrize(
    ("doi", "server"), [("10.1101/2026.05.20.123456", "bioRxiv"), ("10.64898/2026.05.20.26123456", "medRxiv")]
)  # fmt: skip
def test_preprint_known_through_pubmed_is_called_so_and_has_its_pdf(watch, upstream, doi, server):
    pdf = f'href="https://www.{server.lower()}.org/content/{doi}.full.pdf">PDF'
    flags = ("--sources", "pubmed", "--format", "html")
    upstream.add(
        Invented(
            "pubmed",
            "Gut flora",
            "On the gut of newts.",
            doi=doi,
            wire={"article": wire.PREPRINT_TYPE},
        )
    )
    page = watch(8, *flags)
    assert pdf in page
    assert f"{server} preprint in PubMed · " in page
    upstream.add(
        Invented("pubmed", "Gut flora", "On the gut of newts.", day(9), doi="10.5555/flora")
    )
    page = watch(15, *flags)
    assert f"{pdf} of the {server} preprint" in page
    assert f">{server} preprint in PubMed</a>" in page


MANY_AUTHORS = [("Ann", f"Tern{letter}") for letter in "abcdefghi"] + [("Ngozi", "Okafor")]


@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("Okafor N[au]", "author Okafor N"),
        ('au:"Ngozi Okafor"', "author Okafor N"),
        ("organoid", "keyword “Newt organoids”"),
        ("lake fern root organoid", "keyword “Newt organoids”"),
        ("fern AND Journal of Invented Results[ta]", "journal “Journal of Invented Results”"),
        ("Okafor[ti] OR Okafor[au]", "author Okafor N"),
        ("fern[au] OR fern", None),
    ],
)
def test_page_says_why_a_paper_is_there(watch, upstream, queries, format, query, reason):
    text = "Ferns of a lake", "They have roots."
    upstream.add(Invented("pubmed", *text, authors=MANY_AUTHORS, keywords="Newt organoids"))
    queries.write_text(query)
    page = watch(8, "--sources", "pubmed", "--format", format)
    assert "of a" in page
    assert re.findall(r"Found by ([^.\n]*)", re.sub("</?mark>|</p>", "", page)) == [reason] * bool(
        reason
    )


def test_whole_author_list_can_be_opened_with_the_author_marked(watch, upstream, queries):
    upstream.add(Invented("biorxiv", authors=MANY_AUTHORS))
    queries.write_text("Okafor N[au] OR Ternb A[au]")
    page = watch(8, *TWO_SOURCES, "--format", "html")
    assert "Terna A, <mark>Ternb A</mark>, Ternc A" in page
    assert "Ternh A et al." in as_seen(page)
    assert re.search("<summary>10 authors</summary>.*Terni A, <mark>Okafor N</mark></p>", page)


SPLIT_TOPICS = """
[[topic]]
name = "Ponds"
query = "organoid"
sources = ["biorxiv"]

[[topic]]
name = "Clinics"
query = "gut OR intestine"
sources = ["pubmed"]
"""


@pytest.mark.parametrize("command", ["batch", "watch"])
@pytest.mark.parametrize("format", ["html", "markdown", "atom", "index", "table", "json"])
def test_topic_that_was_not_searched_is_said_to_be(cli, clock, upstream, saved, command, format):
    clock.set(f"{day(8)}T12:00")
    upstream.add(Invented("biorxiv"))
    upstream.fail("pubmed", 403)
    flags = ["--from", day(1), "--to", day(7), "--format", format]
    _, out, err = cli(command, saved(SPLIT_TOPICS), *flags, *["--unique"] * (command == "batch"))
    if format == "json":
        assert ["error" in query for query in json.loads(out)["queries"]] == [False, True]
    else:
        assert re.search("(?i)not searched:? +Clinics", out)
    assert "None found" not in out
    assert ("Clinics: gut OR intestine was not searched" in err) == (format != "table")


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_topic_without_papers_shows_its_whole_query(watch, queries, format):
    queries.write_text(SPLIT_TOPICS)
    page = watch(8, "--format", format)
    assert "No papers for: Ponds · Clinics." in page
    assert "gut OR intestine" in page


def test_routine_notes_come_after_the_papers(read, upstream):
    upstream.add(Invented("biorxiv", "Organoid atlas"))
    before, _, after = read(8).partition("Organoid atlas")
    assert "first run" in before
    for note in ("provisional", "starts a new state"):
        assert note in after
        assert note not in before


def test_days_on_a_page_are_the_readers(cli, queries, clock, monkeypatch):
    monkeypatch.setenv("TZ", "PST8")
    time.tzset()
    for moment in ("2026-06-08T03:00", "2026-06-15T03:00"):  # the evenings before, there
        clock.set(moment)
        page = cli("watch", queries, "--sources", "biorxiv", "--format", "markdown")[1]
    assert "Nothing new since 2026-06-07" in page
    assert "Written on 2026-06-14." in page


def test_batch_of_responses_tells_of_a_topic_that_was_not_searched(cli, upstream, saved):
    upstream.fail("pubmed", 403)
    status, _, err = cli("batch", saved(SPLIT_TOPICS), "--from", day(1), "--to", day(7))
    assert (status, err) == (
        1,
        "litcoach: Clinics was not searched: source pubmed failed: HTTP 403\n",
    )


@pytest.mark.parametrize(
    ("title", "sent", "shown"),
    [
        ("Revision: a gut genus", {"version": 2}, "REVISION: Revision: a gut genus"),
        ("WITHDRAWN Gut six", {"wire": {"type": "withdrawn"}}, "WITHDRAWN: Gut six"),
        ("Withdrawn gut drugs", {"wire": {"type": "withdrawn"}}, "WITHDRAWN: Withdrawn gut drugs"),
    ],
)
def test_only_a_titles_label_is_left_out(watch, upstream, title, sent, shown):
    upstream.add(Invented("biorxiv", title, **sent))
    assert watch(8, *TWO_SOURCES, "--format", "index").endswith(f"\t{shown}\n")
