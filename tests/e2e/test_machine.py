"""Trouble on the user's own machine."""

import json
import os
import resource
import ssl
import subprocess
import sys
from functools import partial

import pytest
import trustme

from tests.fake import Invented, Upstream
from tests.fake.papers import many
from tests.support import DAY_FLAGS, ids, warned

SCAN = ["scan", "organoid", *DAY_FLAGS, "--sources", "biorxiv"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")


def run(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "litcoach", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@on_linux
@pytest.mark.parametrize(
    "command", [[*SCAN, "--format", "csv"], [*SCAN, "--format", "table"], ["schema"], ["cache"]]
)
def test_full_disk_gives_one_line(upstream, command):
    upstream.add(Invented("biorxiv"))
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = run(*command, stdout=full)
    assert done.returncode == 1
    assert done.stderr == "litcoach: cannot write the output: No space left on device\n"


@on_linux
def test_disk_that_fills_midway_is_noticed_and_leaves_the_old_file(upstream, tmp_path):
    upstream.add(*many("biorxiv", 600))
    limited = {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (50_000,) * 2)}
    (folder := tmp_path / "out").mkdir()
    with (path := folder / "papers.csv").open("w") as file:
        done = run(
            *SCAN,
            "--format",
            "csv",
            stdout=file,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            **limited,
        )
    assert done.returncode == 1
    assert "cannot write the output" in done.stderr
    path.write_text("last week")
    assert run(*SCAN, "--format", "csv", "--output", path, **limited).returncode == 1
    assert [file.read_text() for file in folder.iterdir()] == ["last week"]


@pytest.fixture
def secure(upstream, monkeypatch, tmp_path):
    """PubMed behind a certificate from an authority of our own. It gives that one's file."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(path := str(tmp_path / "ca.pem"))
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with Upstream([Invented("pubmed")], tls=context) as server:
        monkeypatch.setenv("LITCOACH_PUBMED_URL", server.env["LITCOACH_PUBMED_URL"])
        yield path


def test_certificate_error_says_what_to_do_and_is_not_retried(scan, secure, monkeypatch):
    response = scan()
    report = response["sources"]["pubmed"]
    assert report["retryable"] is False
    assert report["requests"] == 1
    assert warned(response, "SSL_CERT_FILE")
    monkeypatch.setenv("SSL_CERT_FILE", secure)
    assert len(ids(scan())) == 1


def test_certifi_is_trusted_where_the_system_is_not_enough(scan, secure, monkeypatch):
    monkeypatch.setattr("certifi.where", lambda: secure)
    assert len(ids(scan())) == 1


def test_output_bom_and_strict(cli, upstream, tmp_path):
    upstream.add(Invented("biorxiv"))
    upstream.fail("pubmed", 403)
    path = tmp_path / "papers"
    to_file = ["scan", "organoid", *DAY_FLAGS, "--output", path]
    status, out, _ = cli(*to_file)
    assert status == 0
    assert out == ""
    assert json.loads(path.read_bytes())["status"] == "partial"
    assert cli(*to_file, "--format", "csv", "--bom", "--strict")[0] == 3
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"id",')
    assert cli(*SCAN, "--strict")[0] == 0
