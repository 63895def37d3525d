"""Pages for reading: HTML, Markdown and Atom. The templates escape all that they are given."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from litcoach._model.digest import Digest, DigestPaper, byline, standing_of, topic_of, topics_of
from litcoach._model.warning import WarningKind
from litcoach._output.highlight import marked
from litcoach._sources.registry import SOURCES, label_of
from litcoach._text.plain import count_noun, excerpt, plain

_MAX_AUTHORS_SHOWN = 8
_ANCHOR_CHARACTERS = 10
_HASH_CHARACTERS = 32
_TEMPLATES = {"html": "digest.html", "markdown": "digest.md", "atom": "digest.atom"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~$#!]|^[-+=]|(?<=\d)[.)](?= )")


class _ShownPaper(NamedTuple):
    """A paper as a page shows it."""

    paper: DigestPaper
    anchor: str
    byline: str
    venue: str
    standing: str
    links: list[tuple[str, str]]  # each label with its address


class _Section(NamedTuple):
    """A query's papers. One that an earlier query found too is only linked to."""

    query: str
    own: list[_ShownPaper]
    elsewhere: list[_ShownPaper]


def render(
    digest: Digest, format: str, now: datetime, earlier: Sequence[tuple[str, DigestPaper]]
) -> str:
    """Return a digest as a page in one of the three formats.

    `earlier` has the papers that a feed should still hold, each with when it was listed.
    """
    shown = [_show_paper(paper) for paper in digest.papers]
    timestamp = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    entries = [(_updated_at(one.paper, timestamp), one) for one in shown]
    in_feed = {(paper["id"], paper.get("change")) for paper in digest.papers}
    for listed_at, paper in earlier:
        if (paper["id"], paper.get("change")) not in in_feed:  # It may have been completed since.
            in_feed.add((paper["id"], paper.get("change")))
            entries.append((listed_at, _show_paper(paper)))

    notices = []
    on_records = []
    for warning in digest.warnings:
        if warning.kind is WarningKind.RECORD:
            on_records.append(warning.text)
        elif warning.kind is not WarningKind.ZERO_RESULTS:  # The query's count says that already.
            notices.append(warning.text)

    template = _environment(format).get_template(_TEMPLATES[format])
    return template.render(
        digest=digest,
        heading="No search could be made"
        if digest.error and not shown
        else count_noun(len(shown), "paper"),
        dates=digest.dates,
        sections=_sections(digest, shown),
        notices=notices,
        on_records=on_records,
        entries=entries,
        feed_id=_hash_of([query["query"] for query in digest.queries]),
        trouble_id=_hash_of([str(digest.window), *digest.warning_texts]),
        now=timestamp,
    )


def _updated_at(paper: DigestPaper, now: str) -> str:
    """Return the time of a feed's entry: a watch's run, but for a scan the same each time."""
    if "change" in paper:
        return now
    today, _, _ = now.partition("T")
    return f"{paper['date'] or today}T00:00:00Z"


def _sections(digest: Digest, shown: list[_ShownPaper]) -> list[_Section]:
    """Return a section for each query, or a single one for records that have no queries."""
    if not digest.queries:
        return [_Section("", shown, [])]
    sections = {topic_of(count): _Section(topic_of(count), [], []) for count in digest.queries}
    for one in shown:
        first_query, *later_queries = topics_of(one.paper)
        sections[first_query].own.append(one)
        for query in later_queries:
            sections[query].elsewhere.append(one)
    return list(sections.values())


def _show_paper(paper: DigestPaper) -> _ShownPaper:
    links = []
    pdf_url = _pdf_url(paper)
    if pdf_url:
        links.append(("PDF", pdf_url))
    for version in paper["also_versions"]:
        links.append((label_of(version["server"]), version["url"]))
    return _ShownPaper(
        paper,
        anchor=f"p{_hash_of([paper['id']])[:_ANCHOR_CHARACTERS]}",
        byline=byline(paper, _MAX_AUTHORS_SHOWN) or "No authors listed",
        venue=_venue(paper),
        standing=standing_of(paper),
        links=links,
    )


def _pdf_url(paper: DigestPaper) -> str | None:
    """Return the paper's own PDF, or else that of a copy that was merged into it."""
    if paper["pdf_url"]:
        return paper["pdf_url"]
    details = paper.get("details")
    if details:
        for merge in details["merged"]:
            if merge.get("pdf_url"):
                return merge["pdf_url"]
    return None


def _venue(paper: DigestPaper) -> str:
    """Return an article's journal if it is known, and otherwise the source's name."""
    source = SOURCES.get(paper["source"])
    is_preprint_server = source is not None and source.kind == "preprint"
    details = paper.get("details")
    if not is_preprint_server and details and details["journal"]:
        return details["journal"]
    return label_of(paper["source"])


def _hash_of(parts: Sequence[str]) -> str:
    data = "\n".join(parts).encode(errors="replace")
    return hashlib.sha256(data).hexdigest()[:_HASH_CHARACTERS]


def _safe_address(url: str) -> Markup:
    """Quote a web address so that it cannot end its link or be markup. Any other becomes "#"."""
    if not url.startswith(("https://", "http://")):
        return Markup("#")
    return Markup(quote(url, safe="/:%?=#+,;@", errors="replace"))


def _escape_markdown(value: object) -> str:
    """Escape a value, unless it is Markup, which this module has made safe already."""
    if isinstance(value, Markup):
        return str(value)
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", plain(str(value)))


def _printable(value: object) -> object:
    """Take the control characters out of a text, as XML cannot hold one even escaped."""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return plain(value)
    return value


@cache
def _environment(format: str) -> Environment:
    """Return Jinja set up for a format, with that format's way of escaping."""
    environment = Environment(
        loader=PackageLoader("litcoach._output"),
        autoescape=format != "markdown",
        finalize=_escape_markdown if format == "markdown" else _printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "address": _safe_address,
        "marked": marked,
        "counted": count_noun,
        "excerpt": excerpt,
    }
    return environment
