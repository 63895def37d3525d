import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date

import jsonschema
import pytest
from openapi_spec_validator import validate as validate_openapi

from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import WATCHLIST, many, one_of_each
from tests.support import DAY_FLAGS, ROOT, SOURCES, fail_arxiv, ids, ids_of, wait_until


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_invoke_reads_a_request_as_editors_save_it(cli, upstream, saved, event, encoding):
    paper = upstream.add(Invented("arxiv", "NF-κB"))
    text = json.dumps(event("NF-κB"), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    status, out, _ = cli("invoke", saved(text.encode(encoding)))
    assert status == 0
    assert ids(json.loads(out)) == {paper.id}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('{\r\n "query": oops}', "line 2, column 11"),
        ("", "line 1, column 1"),
        (b'{\n"query": "caf\xe9"}', "line 2 is not valid text"),
        ('{"query": "a", "query": "b"}', "more than once: query"),
        ("[" * 60_000, "nested too deeply"),
        (" " * 1_100_000, "1,048,576 bytes"),
        ('{"\\ud800": 1}', "unknown field"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_invoke_explains_a_broken_file(cli, saved, content, told):
    status, out, _ = cli("invoke", saved(content))
    assert status == 2
    assert told in json.loads(out)["error"]["message"]


def test_missing_file(cli, tmp_path):
    status, out, _ = cli("invoke", tmp_path / "absent.json")
    assert status == 2
    assert "No such file" in out


def test_output_that_cannot_be_written_is_an_error_as_json(cli, tmp_path):
    status, out, _ = cli("scan", "gut", *DAY_FLAGS, "--output", tmp_path / "absent/papers")
    assert status == 1
    assert json.loads(out)["error"]["code"] == "output_failed"


def test_scan_flags_become_the_request(cli, upstream, clock):
    clock.set("2026-06-08T09:00")
    wanted = Invented("arxiv", "Gut organoid", day=date(2026, 6, 7), categories=("q-bio.TO",))
    upstream.add(
        wanted,
        Invented("arxiv", "Gut organoid too"),
        Invented("pubmed", "Gut organoid", day=date(2026, 6, 8)),
    )
    status, out, err = cli(
        "scan",
        "gut",
        "organoid",
        "--last",
        "1w",
        "--categories",
        "stat,q-bio",
        "--arxiv-date",
        "submitted",
        "--details",
        "--pubmed-date",
        "published",
    )
    response = json.loads(out)
    assert status == 0
    assert ids(response) == {wanted.id}
    assert err == ""
    assert response["records"][0]["details"]["categories"] == ["q-bio.TO"]
    assert response["sources"]["pubmed"]["query"].endswith("2026/06/01:2026/06/07[dp]")


@pytest.mark.parametrize(
    "window",
    [(), DAY_FLAGS[:2], ("--last", "7d", *DAY_FLAGS), ("--last", "0d"), ("--last", "week")],
)
def test_scan_needs_exactly_one_window(cli, upstream, window):
    status, out, err = cli("scan", "gut", *window)
    assert status == 2
    assert "--last" in out + err
    assert upstream.calls == []


@pytest.mark.parametrize("output", ["json", "table", "csv"])
def test_failed_search_exits_with_1(cli, upstream, output):
    for source in (*SOURCES, "europepmc"):
        upstream.fail(source, 403)
    status, out, err = cli("scan", "gut", *DAY_FLAGS, "--format", output)
    assert status == 1
    assert "HTTP 403" in " ".join((out + err).split())
    assert output != "csv" or out == ""


@pytest.mark.parametrize("columns", [80, 160])
def test_table_shows_others_text_as_text(cli, upstream, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    title = "Organoid [bold red]x[/] :smile: [/nope]"
    preprint = upstream.add(
        Invented("biorxiv", f"{title}\x1b[2J\x07"), Invented("pubmed", f"{title} 2J")
    )
    fail_arxiv(upstream, 403)
    _, out, _ = cli("scan", "organoid", *DAY_FLAGS, "--format", "table")
    assert title in out
    assert f"+ https://www.biorxiv.org/content/{preprint.key}v1" in out
    assert "warning: source arxiv failed" in out
    assert "\x1b" not in out
    assert max(len(line) for line in out.splitlines() if not line.startswith("warning")) <= columns


def test_terminal_gets_progress_and_a_table(upstream):
    upstream.add(*one_of_each())
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "litcoach", "scan", "organoid", *DAY_FLAGS]
    with subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        screen = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                screen += chunk
    assert screen.index(b"0%") < screen.index(b": 4 papers") < screen.index(b"Requests")


def test_ctrl_c_stops_and_keeps_the_cached_days(upstream, spawn, event, cli, clock):
    clock.skip(time.time() - clock.now())  # the worker is on the real clock
    upstream.add(Invented("biorxiv"))
    upstream.fail("biorxiv", "hang", when=lambda call: "06-02" in call.target)
    worker = spawn(
        event(window_to="2026-06-02"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(upstream.calls_to("biorxiv")) == 2)
    wait_until(
        lambda: ["biorxiv", "1"] in [line.split()[:2] for line in cli("cache")[1].splitlines()]
    )
    worker.send_signal(signal.SIGINT)
    assert worker.wait(20) == 130
    assert "Traceback" not in worker.stderr.read()
    assert json.loads(cli("scan", "organoid", *DAY_FLAGS)[1])["sources"]["biorxiv"]["requests"] == 0


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_batch_reads_a_watchlist_as_people_save_it(cli, saved, encoding, newline):
    lines = ["# mine", "", " NF-κB\t", "C# compiler  # why", '"Trial #3"']
    _, out, _ = cli("batch", saved(newline.join(lines).encode(encoding)), *DAY_FLAGS)
    assert [result["query"] for result in json.loads(out)["results"]] == [
        "NF-κB",
        "C# compiler",
        '"Trial #3"',
    ]


def test_batch_names_every_bad_line_before_fetching(cli, upstream, saved):
    status, out, err = cli(
        "batch", saved("gut\n\na, b\n# c\nne*\nc; d"), *DAY_FLAGS, "--format", "csv"
    )
    assert status == 2
    assert out == ""
    assert upstream.calls == []
    assert "line 3 (a, b): a comma or semicolon at character 2 (a▶, b)" in err
    assert "line 5 (ne*)" in err
    assert err.count("join terms with OR") == 1
    assert "try: c OR d" in err


def test_batch_shares_arxiv_requests_and_equals_separate_scans(cli, scan, upstream, saved):
    titles = [query.replace('"', "").replace("|", "OR").split(" OR ")[-1] for query in WATCHLIST]
    upstream.add(*(Invented(s, title, authors=[("A", s)]) for title in titles for s in SOURCES))
    results = json.loads(cli("batch", saved("\n".join(WATCHLIST)), *DAY_FLAGS)[1])["results"]
    assert len(upstream.calls_to("arxiv")) <= 4
    assert len(upstream.calls_to("pubmed")) == 2
    cli("cache", "clear")
    for query, result in zip(WATCHLIST, results, strict=True):
        assert len(result["response"]["records"]) >= 4
        assert result["query"] == query
        assert result["response"]["records"] == scan(query)["records"]


@pytest.mark.parametrize("fault", [400, "short"])
def test_batch_queries_fetch_for_themselves_if_the_shared_request_fails(
    cli, upstream, saved, fault
):
    papers = [Invented("arxiv", "Gut"), Invented("arxiv", "Bees")]
    upstream.add(*papers)
    upstream.fail("arxiv", fault, when=lambda call: "gut" in call.target and "bee" in call.target)
    results = json.loads(cli("batch", saved("gut\nbee"), *DAY_FLAGS)[1])["results"]
    assert [ids(result["response"]) for result in results] == [{paper.id} for paper in papers]


def test_batch_stops_asking_a_source_that_is_down(cli, upstream, saved):
    upstream.fail("arxiv", 503)
    status, out, _ = cli("batch", saved("\n".join(WATCHLIST)), *DAY_FLAGS)
    reports = [result["response"]["sources"]["arxiv"] for result in json.loads(out)["results"]]
    assert status == 0
    assert len(reports) == 20
    assert all(report["retryable"] and "HTTP 503" in report["cause"] for report in reports)
    assert len(upstream.calls_to("arxiv")) == 3


def test_batch_splits_a_shared_request_that_is_over_the_ceiling(cli, upstream, saved):
    groups = [many("arxiv", 5100, abstract=word) for word in ("gut", "bee")]
    upstream.add(*groups[0], *groups[1])
    results = json.loads(cli("batch", saved("gut\nbee"), *DAY_FLAGS)[1])["results"]
    assert [ids(result["response"]) for result in results] == list(map(ids_of, groups))


def test_schemas_describe_the_sample_events(cli):
    schemas = json.loads(cli("schema")[1])
    for name in ("scan", "scan-text", "scan-invalid"):
        request = json.loads((path := ROOT / "events" / f"{name}.json").read_text())
        is_valid = jsonschema.Draft202012Validator(schemas["request"]).is_valid(request)
        assert is_valid == (cli("invoke", path)[0] == 0) == (name != "scan-invalid")
    jsonschema.validate(json.loads(cli("invoke", path)[1]), schemas["response"])


def test_openapi_document_is_valid_and_current(cli):
    document = json.loads(cli("schema", "openapi")[1])
    validate_openapi(document)
    assert document == json.loads((ROOT / "docs/openapi.json").read_text()), "run `make generated`"


def test_cache_is_shown_and_cleared(cli, scan):
    def entries():
        return [line.split()[1] for line in cli("cache")[1].splitlines()[2:]]

    assert entries() == ["0"] * 5
    scan()
    assert entries() == ["1", "1", "2", "2", "0"]  # a search's reply, and the query's result
    assert cli("cache", "clear")[0] == 0
    assert entries() == ["0"] * 5


@pytest.fixture
def doctor(cli, upstream):
    upstream.add(*(paper for source in SOURCES for paper in many(source, 120, abstract="A model.")))
    upstream.add(*many("arxiv", 9, day=date(2026, 5, 29)))

    def run():
        status, out, _ = cli("doctor")
        return (
            status,
            out,
            [line[6:26].strip() for line in out.splitlines() if line.startswith("FAIL")],
        )

    return run


def test_doctor_on_healthy_services(doctor, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "hush")
    status, out, failed = doctor()
    assert status == 0
    assert failed == []
    assert "hush" not in out
    assert all(seen in out for seen in ("page size 100", "page size 30", "key accepted"))


@pytest.mark.parametrize(
    ("target", "change", "failed", "told"),
    [
        ("biorxiv-host", "empty", ["biorxiv, second host", "medrxiv, second host"], "empty reply"),
        ("biorxiv", lambda b: b.replace('"authors"', '"people"'), ["biorxiv, first host", "biorxiv, second host"], "lack authors"),
        ("efetch", lambda b: b.replace("AbstractText", "Text"), ["pubmed"], "lack abstract"),
        ("esearch", edit_json(lambda r: r["esearchresult"].update(count="0", idlist=[])), ["pubmed"], "no records"),
        ("arxiv", lambda b: b.replace("published>", "posted>"), ["arxiv"], "lack date"),
        ("datacite", lambda b: b.replace("creators", "makers"), ["datacite"], "lack authors"),
        ("europepmc", "error", ["europepmc"], "result list"),
    ],
)  # fmt: skip
def test_doctor_notices_a_changed_service(doctor, upstream, target, change, failed, told):
    upstream.fail(target, change)
    status, out, failures = doctor()
    assert status == 1
    assert failures == failed
    assert told in out


def test_doctor_notices_an_unusable_cache(doctor, monkeypatch, saved):
    monkeypatch.setenv("LITCOACH_CACHE_DIR", str(saved("a file")))
    assert doctor()[2] == ["cache"]
