"""Pages for reading: HTML, Markdown and Atom. The templates escape all that they are given."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from litcoach._output import escaping
from litcoach._output.citation import citation_of
from litcoach._output.digest import Digest, DigestPaper, topics_of
from litcoach._output.entries import (
    COMPLETED,
    MAX_AUTHORS_SHOWN,
    PUBLISHED,
    REVISION,
    Entry,
    entry_of,
    hash_of,
)
from litcoach._output.highlight import marked, phrases_to_mark
from litcoach._output.layout import lay_out
from litcoach._output.readable import readable
from litcoach._output.reasons import matched_authors, reasons_for
from litcoach._text.plain import count_noun, excerpt

_TEMPLATES = {"html": "digest.html", "markdown": "digest.md", "atom": "digest.atom"}

_MAX_COINS_AUTHORS = 100


def render(
    digest: Digest, format: str, now: datetime, earlier: Sequence[tuple[str, DigestPaper]]
) -> str:
    """Return a digest as a page in one of the three formats.

    `earlier` has the papers that a feed should still hold, each with when it was listed.
    """
    layout = lay_out(digest)
    template = _environment(format).get_template(_TEMPLATES[format])
    if format != "atom":
        written = now.astimezone().date() if digest.is_watch else None  # the reader's own day
        return template.render(layout._asdict(), written=written)

    timestamp = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    topics = list(digest.queries_by_topic)
    return template.render(
        layout._asdict(),
        items=_feed_items(layout.entries, earlier, timestamp),
        topics=topics,
        feed_id=hash_of([query["query"] for query in digest.queries]),
        trouble_id=hash_of([str(digest.window), *digest.warning_texts]),
        now=timestamp,
    )


def _feed_items(
    entries: Sequence[Entry], earlier: Sequence[tuple[str, DigestPaper]], now: str
) -> list[tuple[str, Entry]]:
    """Return a feed's entries, each after its time. No two have the same id."""
    items = [(_updated_at(entry.paper, now), entry) for entry in entries]
    in_feed = {(entry.paper["id"], entry.paper.get("change")) for entry in entries}
    for listed_at, paper in earlier:
        identity = (paper["id"], paper.get("change"))
        if identity not in in_feed:  # An incomplete match comes again once it is completed.
            in_feed.add(identity)
            items.append((listed_at, entry_of(paper)))
    return items


def _updated_at(paper: DigestPaper, now: str) -> str:
    """Return the time of a feed's entry: a watch's run, but for a scan the same each time."""
    if "change" in paper:
        return now
    today, _, _ = now.partition("T")
    return f"{paper['date'] or today}T00:00:00Z"


@cache
def _environment(format: str) -> Environment:
    """Return Jinja set up for a format, with that format's way of escaping."""
    environment = Environment(
        loader=PackageLoader("litcoach._output"),
        autoescape=format != "markdown",
        finalize=escaping.escape_markdown if format == "markdown" else escaping.printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "address": escaping.safe_address,
        "with_links": escaping.markdown_with_links,
        "coins": _coins_of,
        "marked": marked,
        "matched_authors": matched_authors,
        "reasons": reasons_for,
        "phrases_to_mark": phrases_to_mark,
        "topics": topics_of,
        "counted": count_noun,
        "excerpt": excerpt,
    }
    environment.globals["max_authors"] = MAX_AUTHORS_SHOWN
    environment.globals["mark_styles"] = {PUBLISHED: "good", REVISION: "mild", COMPLETED: "mild"}
    return environment


def _coins_of(entry: Entry) -> str:
    """Return a paper's citation as COinS, by which Zotero's connector picks papers from a page.

    See https://www.zotero.org/support/dev/exposing_metadata/coins
    """
    paper = entry.paper
    citation = citation_of({**paper, "title": readable(paper["title"])})
    fields = [
        ("ctx_ver", "Z39.88-2004"),
        ("rft_val_fmt", "info:ofi/fmt:kev:mtx:journal"),
        ("rft.genre", "preprint" if citation.kind == "preprint" else "article"),
        ("rft_id", f"info:doi/{paper['doi']}" if paper["doi"] else ""),
        ("rft_id", f"info:pmid/{citation.pmid}" if citation.pmid else ""),
        ("rft_id", paper["url"] if paper["url"].startswith(("https://", "http://")) else ""),
        ("rft.atitle", citation.title),
        ("rft.jtitle", citation.venue),
        ("rft.date", "-".join(citation.date)),
        ("rft.volume", citation.volume),
        ("rft.issue", citation.issue),
        ("rft.pages", "-".join(citation.pages)),
    ]
    for author in citation.authors[:_MAX_COINS_AUTHORS]:
        if author.initials:
            fields.append(("rft.au", f"{author.surname}, {author.initials}"))
        else:
            fields.append(("rft.aucorp", author.surname))
    given = [(name, value) for name, value in fields if value]
    return urlencode(given, quote_via=quote, safe="/:,", errors="replace")
