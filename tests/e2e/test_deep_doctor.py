"""`litcoach doctor --deep`: each assumption is broken in turn, and a sound service raises no alarm."""

import json
import re
from datetime import date

import pytest

from litcoach._sources.registry import SOURCES
from tests.example_source import PONDRXIV
from tests.fake.faults import SECRET, Reply, edit_json
from tests.fake.papers import MONDAY, Invented, many
from tests.handlers import Context, handler

THURSDAY = date(2026, 6, 4)
FRIDAY = date(2026, 6, 5)
TITLE = "Barrel folding in newts"
ABSTRACT = "A model of invented barrels, with remarkable stability."
FILED = {
    "journal": "Pond Letters",
    "article": "<PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>",
    "citation": "<MeshHeadingList><MeshHeading><DescriptorName>Newts</DescriptorName></MeshHeading></MeshHeadingList>",
}
SOURCE_OF = {"esearch": "pubmed", "efetch": "pubmed", "datacite": "arxiv", "arxiv": "arxiv"}


def papers_of(source, day, number=12, **fields):
    return many(source, number, **{"title": TITLE, "abstract": ABSTRACT, "day": day} | fields)


def sound_week():
    """Papers for the probes' day, and for the Friday that the deep checks choose."""
    judged = ("pond letters[ta]", "review[pt]", "newts[mh]")
    papers = papers_of("pubmed", FRIDAY, 1, wire=FILED, judged=judged, doi="10.5555/newt")
    papers += papers_of("pubmed", FRIDAY, 29)
    papers += papers_of("arxiv", THURSDAY, 1)
    for day in (date(2026, 5, 29), THURSDAY, FRIDAY):
        papers += papers_of("arxiv", day)
    for server in ("biorxiv", "medrxiv"):
        papers += papers_of(server, FRIDAY, 40)
    for source in ("biorxiv", "medrxiv", "pubmed", "arxiv"):
        papers += papers_of(source, MONDAY, 3)
    for day in (MONDAY, FRIDAY):
        papers += papers_of("europepmc", day, 3)
    return papers


class Report:
    def __init__(self, status, out):
        self.status = status
        self.out = out
        rows = re.findall(r"^(ok|FAIL|warn|skip) +(.+?) +[\d.]+ s  (.*)$", out, re.M)
        self.verdicts = {name: verdict for verdict, name, _ in rows}
        self.details = {name: detail for _, name, detail in rows}

    def having(self, verdict):
        return [name for name in self.verdicts if self.verdicts[name] == verdict]


@pytest.fixture
def deep(cli, upstream, clock, monkeypatch):
    """Runs the deep doctor on a Monday, for one source or for all."""
    upstream.add(*sound_week())
    clock.run_at(8)
    clock.set("2026-06-08T10:00")

    def run(only=None):
        for name in list(SOURCES):
            if only not in (None, name):
                monkeypatch.delitem(SOURCES, name)
        status, out, _ = cli("doctor", "--deep")
        return Report(status, out)

    return run


def asking(pattern):
    """Picks the calls whose search matches a pattern."""

    def is_asking(call):
        texts = [call.params.get(name, "") for name in ("term", "search_query", "query")]
        return re.search(pattern, "".join(texts))

    return is_asking


def is_second_page(call):
    return is_second_by_cursor(call) or is_second_by_number(call)


def is_second_by_cursor(call):
    return call.params.get("page[cursor]", "").startswith("at")


def is_second_by_number(call):
    return call.params.get("page[number]") == "2"


def is_full_page(call):
    return call.params.get("page[size]") == "500"


def is_full_batch(call):
    return call.params["id"].count(",") == 299


def with_total(total):
    return edit_json(lambda page: page["meta"].update(total=total))


def test_sound_services_pass_every_check(deep, upstream):
    upstream.add(*papers_of("pubmed", FRIDAY, 270))
    report = deep()
    assert report.status == 0, report.out
    assert set(report.verdicts.values()) == {"ok"}, report.out
    assert report.out.endswith("All is as expected.\n")


@pytest.mark.parametrize(
    ("target", "fault", "when", "failed", "told"),
    [
        ("esearch", "none", asking(r'"barrel folding"\[tiab:~0'), ["pubmed: phrase"], "phrases in PubMed's"),
        ("esearch", "none", asking(r"^[^*]*\*[^*]*$"), ["pubmed: wildcard"], "wildcards in PubMed's"),
        ("esearch", "none", asking(r"\[au\]"), ["pubmed: author"], "[au]"),
        ("esearch", "none", asking(r"\[ta\]"), ["pubmed: journal"], "[ta] term"),
        ("esearch", "none", asking(r"\[pt\]"), ["pubmed: type"], "[pt] term"),
        ("esearch", "none", asking(r"\[mh\]"), ["pubmed: heading"], "[mh] or [majr]"),
        ("esearch", 414, asking(r"^.{19000}"), ["pubmed: long query"], "HTTP 414"),
        ("esearch", "none", asking(r"^.{19000}"), ["pubmed: long query"], "watchlists"),
        ("esearch", "error", asking(r"^(?:[^*]*\*){150}"), ["pubmed: many wildcards"], "backend"),
        ("esearch", "none", asking("2026/06/0[345]"), ["pubmed: sample"], "three weekdays"),
        ("efetch", lambda b: b.replace("<Day>5<", "<Day>9<"), None, ["pubmed: sample"], "day"),
        ("arxiv", "none", asking('"barrel folding"'), ["arxiv: phrase"], "phrases in arXiv's"),
        ("arxiv", "none", asking(r"\*"), ["arxiv: wildcard"], "wildcards in arXiv's"),
        ("arxiv", "none", asking("au:"), ["arxiv: author"], "[au]"),
        ("arxiv", "none", asking("cat:"), ["arxiv: category"], "categories"),
        ("datacite", edit_json(lambda page: page.update(data=[])), is_second_page, ["datacite: pages"], "is empty"),
        ("datacite", "short", is_second_page, ["datacite: pages"], "skipped or repeated"),
        ("datacite", "none", asking("^created"), ["datacite: totals"], "0 created"),
        ("datacite", "none", asking("^registered[^c]*$"), ["datacite: totals"], "0 registered"),
        ("datacite", with_total(99), asking("^created"), ["datacite: totals"], "loses papers"),
        ("datacite", "none", asking("2026-05-30"), ["datacite: totals"], "0 in the week"),
        ("datacite", "short", lambda call: "ids" in call.params, ["datacite: dates"], "only 9 of 10"),
        ("datacite", 403, is_full_page, ["datacite: full page"], "HTTP 403"),
        ("datacite", lambda b: b.replace('"xml"', '"other"'), None, ["datacite: deposited text"], "13 of 13 papers came without it"),
        ("biorxiv", 503, None, ["biorxiv: hosts' totals"], "the second host: HTTP 503"),
        ("datacite", 503, None, ["datacite: sample"], "HTTP 503"),
        ("esearch", 403, None, ["pubmed: sample"], "HTTP 403"),
        ("biorxiv-host", lambda b: b.replace('"total": "40"', '"total": "30"'), None, ["biorxiv: hosts' totals"], "40 rows on the first host and 30"),
        ("medrxiv-host", "none", lambda call: str(FRIDAY) in call.target, ["biorxiv: hosts' totals"], "0 rows on the first"),
    ],
)  # fmt: skip
def test_broken_assumption_is_noticed(deep, upstream, target, fault, when, failed, told):
    upstream.fail(target, fault, when=when or (lambda call: True))
    report = deep(SOURCE_OF.get(target, "biorxiv"))
    assert report.status == 1
    assert [name for name in report.having("FAIL") if ":" in name] == failed, report.out
    assert told in report.details[failed[0]]
    assert ". This spoils " in report.details[failed[0]]


@pytest.mark.parametrize(
    ("target", "fault", "when", "warned", "told"),
    [
        ("datacite", "short", is_second_by_number, ["datacite: pages"], "by number, the second page skipped"),
        ("datacite", edit_json(lambda page: page.update(links={})), is_second_by_cursor, ["datacite: pages"], "no cursor"),
        ("datacite", lambda b: b.replace("Submitted", "Other"), None, ["datacite: schedule"], "only 0 of 10"),
        ("arxiv", 400, lambda call: len(call.target) > 3500, ["arxiv: long query"], "HTTP 400"),
        ("europepmc", "none", asking('"barrel folding"'), ["europepmc, biorxiv: phrase"], "both hosts fail"),
        ("europepmc", "none", asking(r"\*"), ["europepmc, biorxiv: wildcard"], "wildcards"),
        ("europepmc", 414, lambda call: len(call.target) > 3000, ["europepmc, biorxiv: long query"], "HTTP 414"),
        ("europepmc", "none", asking("AUTH:"), ["europepmc, biorxiv: author"], "[au]"),
        ("arxiv", 406, None, ["arxiv", "arxiv: sample"], "rate limited"),
        ("arxiv", 503, asking(r"\*"), ["arxiv: wildcard"], "scans read the feed instead"),
        ("medrxiv-host", 503, None, ["biorxiv, first host", "biorxiv: hosts' totals"], "HTTP 503"),
        ("datacite", 504, is_full_page, ["datacite: full page"], "smaller pages"),
        ("datacite", with_total(900), is_full_page, ["datacite: full page"], "only 13 of 900"),
        ("datacite", lambda b: b.replace('"xml"', '"other"', 1), None, ["datacite: deposited text"], "1 of 13"),
    ],
)  # fmt: skip
def test_fault_that_leaves_a_scan_whole_is_a_warning(
    deep, upstream, target, fault, when, warned, told
):
    upstream.fail(target, fault, when=when or (lambda call: True))
    report = deep(SOURCE_OF.get(target, "biorxiv"))
    assert report.status == 0, report.out
    assert report.having("warn") == warned
    assert told in report.details[warned[0]]
    assert "No check failed." in report.out


def test_tag_that_pubmed_ignores_is_noticed(deep, upstream):
    pmids = [paper.key for paper in upstream.papers if paper.source == "pubmed"]
    everything = json.dumps({"esearchresult": {"count": str(len(pmids)), "idlist": pmids}})
    upstream.fail("esearch", lambda _: everything, when=asking(r"\[pt\]"))
    assert deep("pubmed").having("FAIL") == ["pubmed: type"]


def test_batch_that_pubmed_cuts_short_is_noticed(deep, upstream):
    upstream.add(*papers_of("pubmed", FRIDAY, 270))

    def cut(body):
        return re.sub("<PubmedArticle>.*?</PubmedArticle>", "", body, count=100)

    upstream.fail("efetch", cut, when=is_full_batch)
    assert "only 200 of 300" in deep("pubmed").details["pubmed: full batch"]


@pytest.mark.parametrize(
    ("target", "when", "seconds", "slow"),
    [
        ("efetch", is_full_batch, 21, "pubmed: full batch"),
        ("datacite", is_full_page, 35, "datacite: full page"),
    ],
)
def test_slow_reply_is_noticed(deep, upstream, clock, target, when, seconds, slow):
    upstream.add(*papers_of("pubmed", FRIDAY, 270))

    def slowly(body):
        clock.wait(upstream.closing, seconds)
        return body

    upstream.fail(target, slowly, when=when)
    report = deep(SOURCE_OF[target])
    assert report.status == 0
    assert report.having("warn") == [slow]
    assert "which is over" in report.details[slow]


def test_hang_fails_its_own_check_and_leaves_the_rest_untried(deep, upstream):
    upstream.fail("esearch", "hang", when=asking(r"\[ta\]"))
    report = deep("pubmed")
    assert report.having("FAIL") == ["pubmed: journal"]
    assert report.verdicts["pubmed: type"] == "skip"


def test_probe_fails_if_no_deep_check_could_be_tried(deep, upstream, monkeypatch):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "12")
    for service in ("arxiv", "datacite"):
        upstream.fail(service, "hang")
    assert deep("arxiv").having("FAIL") == ["arxiv", "datacite"]


def test_holiday_is_passed_over(deep, upstream):
    upstream.add(*papers_of("arxiv", date(2026, 6, 3)))
    upstream.fail("datacite", "none", when=asking(str(FRIDAY)))
    upstream.fail("arxiv", "none", when=asking(r"\[20260605"))
    report = deep("arxiv")
    assert report.status == 0, report.out
    assert str(THURSDAY) in report.details["datacite: sample"]
    assert str(THURSDAY) in report.details["arxiv: sample"]


@pytest.mark.parametrize(
    ("source", "target", "fault", "how"),
    [
        ("biorxiv", "biorxiv-host", lambda b: b.replace('"total": "40"', '"total": "42"'), {}),
        ("biorxiv", "europepmc", "error", {"times": 3, "when": asking(r"\*")}),
        ("pubmed", "esearch", "none", {"times": 1, "when": asking(r"\[au\]")}),
        ("arxiv", "datacite", with_total(8), {"when": asking("^registered[^c]*$")}),
    ],
    ids=["totals differ a little", "Europe PMC's hiccups", "one paper is missed", "some lack registered"],
)  # fmt: skip
def test_ordinary_oddity_raises_no_alarm(deep, upstream, source, target, fault, how):
    upstream.fail(target, fault, **how)
    report = deep(source)
    assert report.status == 0, report.out


def test_what_no_paper_allows_is_not_called_sound(deep, upstream):
    upstream.papers[:] = [paper for paper in upstream.papers if paper.day != FRIDAY]
    odd = {"title": '[β-"AND" (x) 10*]', "authors": [("", "Newt Study Group"), ("Ø", "Ørn")]}
    upstream.add(*papers_of("pubmed", FRIDAY, **odd), Invented("pubmed", "Model", "", FRIDAY, []))
    report = deep("pubmed")
    untried = (
        "phrase",
        "author",
        "type",
        "heading",
        "by DOI",
        "full batch",
        "long query",
        "many wildcards",
    )
    assert report.status == 0
    assert report.having("skip") == [f"pubmed: {name}" for name in untried]
    assert report.out.endswith("No check failed. 8 checks could not be tried.\n")


def test_checks_pass_the_cache_and_long_queries_vary(deep, upstream):
    deep("pubmed")
    first = [call.params.get("term") for call in upstream.calls]
    upstream.reset()
    deep("pubmed")
    second = [call.params.get("term") for call in upstream.calls]
    assert len(second) == len(first)
    assert len(set(second) - set(first)) == 2


def test_arxiv_is_asked_one_request_at_a_time(deep, upstream):
    deep("arxiv")
    times = sorted(call.at for call in upstream.calls_to("arxiv"))
    assert len(times) == 8
    assert upstream.most_in_flight["arxiv"] == 1
    assert times[-1] - times[0] > 5 * 3


def test_output_is_safe_to_paste(deep, upstream, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "hush")
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "ann@example.org")
    echo = Reply(400, f"<ERROR>hush ann@example.org {SECRET}</ERROR>")
    upstream.fail("esearch", lambda _: echo, when=asking(r"\[au\]"))
    report = deep("pubmed")
    assert report.having("FAIL") == ["pubmed: author"]
    assert not re.search(f"hush|ann@|{SECRET}", report.out)


@pytest.mark.parametrize(("abstract", "verdict"), [(ABSTRACT, "ok"), ("", "warn")])
def test_new_source_has_its_feed_checked(deep, upstream, monkeypatch, abstract, verdict):
    monkeypatch.setitem(SOURCES, "pondrxiv", PONDRXIV)
    monkeypatch.setenv("LITCOACH_PONDRXIV_URL", f"{upstream.url}/pondrxiv")
    upstream.add(
        *papers_of("pondrxiv", MONDAY), *papers_of("pondrxiv", THURSDAY, abstract=abstract)
    )
    report = deep("pondrxiv")
    assert report.verdicts == {
        "pondrxiv, feed": "ok",
        "cache": "ok",
        "pondrxiv, feed: sample": verdict,
    }


def test_function_goes_deep_only_when_asked(deep, runtime):
    def names_of_sound_checks(event):
        reply = json.loads(json.dumps(handler("doctor")(event, Context(60), runtime)))
        return {check["name"] for check in reply["checks"] if check["is_sound"]}

    probes = names_of_sound_checks({})
    assert "datacite" in probes
    assert "datacite: pages" in names_of_sound_checks({"deep": True}) - probes


def test_search_that_finds_only_one_of_two_papers_is_warned_of(deep, upstream):
    upstream.fail("esearch", "none", times=1, when=asking(r"\[au\]"))
    assert deep("pubmed").verdicts["pubmed: author"] == "warn"


@pytest.mark.parametrize(
    ("source", "target", "marker", "name", "verdict"),
    [
        ("pubmed", "efetch", "999999999", "pubmed: by PMID", "FAIL"),
        ("pubmed", "esearch", "[doi]", "pubmed: by DOI", "FAIL"),
        ("biorxiv", "biorxiv", "/10.64898", "biorxiv: by DOI", "FAIL"),
        ("biorxiv", "medrxiv-host", "/10.64898", "biorxiv: by DOI", "warn"),
        ("biorxiv", "europepmc", "DOI:", "europepmc, biorxiv: by DOI", "warn"),
        ("arxiv", "datacite", "'ids'", "datacite: by id", "warn"),
        ("arxiv", "arxiv", "id_list", "arxiv: by id", "warn"),
    ],
)
def test_route_by_id_that_finds_nothing(deep, upstream, source, target, marker, name, verdict):
    upstream.fail(target, "none", when=lambda call: marker in f"{call.target} {call.params}")
    assert deep(source).verdicts[name] == verdict
