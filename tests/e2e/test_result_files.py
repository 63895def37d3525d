"""Without a bucket, a response that is too large goes to a file."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.fake import Invented
from tests.fake.papers import many

ONLY = {"sources": ["biorxiv", "medrxiv", "pubmed"], "max_inline_bytes": 1000}


@pytest.fixture(autouse=True)
def papers(upstream):
    upstream.add(*many("biorxiv", 5, abstract="α " * 200))


@pytest.mark.parametrize("format", ["json", "text"])
def test_file_is_whole_and_private(scan, format):
    path = Path(scan(format=format, **ONLY)["result_path"])
    whole = scan(format=format, sources=ONLY["sources"])
    stored = path.read_text("utf-8")
    assert stored == whole or json.loads(stored)["records"] == whole["records"]
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


def test_pointer_is_small_and_has_the_gravest_warnings(scan, upstream):
    upstream.add(*(Invented("pubmed", "Organoid " + "語" * 290, abstract="") for _ in range(9)))
    for target in ("medrxiv", "europepmc"):
        upstream.fail(target, 503)
    pointer = scan(**ONLY)
    assert len(json.dumps(pointer)) <= 4000
    assert (pointer["status"], pointer["record_count"], pointer["warning_count"]) == (
        "partial",
        5,
        10,
    )
    assert [detail["code"] for detail in pointer["warning_details"]] == [
        "source_failed",
        "dropped_record",
    ]
    assert pointer["warnings"][0].startswith("source medrxiv failed")


def test_only_our_own_old_files_are_pruned(scan):
    old, recent = (Path(scan(**ONLY)["result_path"]) for _ in range(2))
    (foreign := old.with_name("notes.json")).touch()
    for path, days in ((old, 15), (recent, 13), (foreign, 15)):
        os.utime(path, (0, path.stat().st_mtime - days * 86_400))
    newest = Path(scan(**ONLY)["result_path"])
    assert set(newest.parent.iterdir()) == {recent, foreign, newest}


def test_folder_that_cannot_be_written_is_an_error(scan, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "results").touch()
    error = scan(**ONLY)["error"]
    assert error["code"] == "result_too_large"
    assert "results (File exists)" in error["message"]


def test_on_lambda_there_is_no_file(scan, monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "scan")
    assert scan(**ONLY)["error"]["code"] == "result_too_large"
