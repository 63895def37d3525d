"""Files that a user hands in, and input so repetitive that quadratic time would take minutes."""

import pytest

import litcoach
from litcoach._model.errors import InvalidRequest
from litcoach._model.user_input import read_text
from litcoach._model.watchlist import read_watchlist
from litcoach._output.delivery import as_text


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("bee # a comment", "bee"),
        ("bee\t#a comment", "bee"),
        ("C# OR F#", "C# OR F#"),
        ('"hive #2" # a comment', '"hive #2"'),
        ("“hive #2” OR “hive #3” # a comment", "“hive #2” OR “hive #3”"),
        ('"bee" # not "wasp"', '"bee"'),
        ("bee # an unclosed “quote", "bee"),
        ("\ufeffbee", "bee"),
    ],
)
def test_comment_starts_at_a_hash_outside_quotes(line, query):
    assert read_watchlist(f"# a heading\n\n{line}\n") == [query]


@pytest.mark.parametrize(
    ("data", "text"),
    [(b"a\r\nb", "a\nb"), (b"a\r\r\nb", "a\n\nb"), (b"a\r\rb", "a\n\nb"), (b"a\n\rb", "a\n\nb")],
)
def test_any_line_ending_is_read(data, text):
    assert read_text(data) == text


@pytest.mark.parametrize("line", ["“" * 340_000, '“"' * 250_000], ids=["curly", "mixed"])
def test_line_of_unclosed_quotes_is_refused(line):
    with pytest.raises(InvalidRequest, match=r"^line 2 "):
        read_watchlist(f"bee\n{line}")


def test_file_of_carriage_returns_is_refused():
    with pytest.raises(InvalidRequest, match="this has 0"):
        read_watchlist(read_text(b"\r" * 1_000_000))


def test_title_of_unclosed_formulas_is_exported():
    title = r"\(" * 200_000 + "$x$"
    record = {"id": "arxiv:1", "source": "arxiv", "url": "https://example.org", "title": title}
    assert " $x$}}," in litcoach.export([record], "bibtex")


def test_version_with_a_repetitive_url_is_kept():
    versions = [{"server": "biorxiv", "url": "/content/10." * 80_000 + "\nx"}]
    record = {"id": "1", "source": "pubmed", "url": "https://example.org"}
    [kept] = litcoach.dedupe([record | {"also_versions": versions}])
    assert kept["also_versions"] == versions


def test_warning_with_a_long_gap_after_a_bracket_is_kept():
    warning = "<" + " " * 300_000 + "x"
    assert as_text([], [warning]).splitlines() == ["[]", "<warnings>", warning, "</warnings>"]
