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

from litcoach._model.digest import Digest, DigestPaper, byline, standing_of
from litcoach._output.highlight import marked
from litcoach._sources.registry import SOURCES, label_of
from litcoach._text.plain import count_noun, excerpt, plain

_AUTHORS_SHOWN = 8
_TEMPLATES = {"html": "digest.html", "markdown": "digest.md", "atom": "digest.atom"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~$#!]|^[-+=]|(?<=\d)[.)](?= )")
_ON_A_RECORD = ("record ", "dropped record ")


class _Shown(NamedTuple):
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
    own: list[_Shown]
    elsewhere: list[_Shown]


def render(
    digest: Digest, format: str, now: datetime, earlier: Sequence[tuple[str, DigestPaper]]
) -> str:
    shown = list(map(_shown, digest.papers))
    stamp = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    # A watch dates an entry by its run. A scan must give the same date each time.
    entries = [
        (stamp if "change" in s.paper else f"{s.paper['date'] or stamp[:10]}T00:00:00Z", s)
        for s in shown
    ]
    window = digest.window
    return (
        _environment(format)
        .get_template(_TEMPLATES[format])
        .render(
            digest=digest,
            heading="No search could be made" if digest.error else count_noun(len(shown), "paper"),
            dates=" to ".join(dict.fromkeys(window)) if window else "",
            sections=_sections(digest, shown),
            notices=[
                w for w in digest.warnings if not w.startswith((*_ON_A_RECORD, "zero results"))
            ],
            on_records=[w for w in digest.warnings if w.startswith(_ON_A_RECORD)],
            entries=entries + [(when, _shown(paper)) for when, paper in earlier],
            feed_id=_digest_of([query["query"] for query in digest.queries]),
            trouble_id=_digest_of([str(window), *digest.warnings]),
            now=stamp,
        )
    )


def _sections(digest: Digest, shown: list[_Shown]) -> list[_Section]:
    if not digest.queries:
        return [_Section("", shown, [])]
    return [
        _Section(
            query,
            own=[s for s in shown if s.paper["queries"][0] == query],
            elsewhere=[s for s in shown if query in s.paper["queries"][1:]],
        )
        for query in (counted["query"] for counted in digest.queries)
    ]


def _shown(paper: DigestPaper) -> _Shown:
    details, source = paper.get("details"), SOURCES.get(paper["source"])
    is_server = source is not None and source.kind == "preprint"
    merged = details["merged"] if details else []
    pdf = next(filter(None, (paper["pdf_url"], *(merge.get("pdf_url") for merge in merged))), None)
    links = [(label_of(version["server"]), version["url"]) for version in paper["also_versions"]]
    return _Shown(
        paper,
        anchor=f"p{_digest_of([paper['id']])[:10]}",
        byline=byline(paper, _AUTHORS_SHOWN),
        venue=(not is_server and details and details["journal"]) or label_of(paper["source"]),
        standing=standing_of(paper),
        links=[("PDF", pdf), *links] if pdf else links,
    )


def _digest_of(parts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:32]


def _address(url: str) -> Markup:
    """Only a web address becomes a link, and nothing in it can end the link or be markup."""
    is_web = url.startswith(("https://", "http://"))
    return Markup(quote(url, safe="/:%?=#+,;@", errors="replace") if is_web else "#")


def _in_markdown(value: object) -> str:
    """Markup is what this module has made safe already."""
    text = str(value)
    return text if isinstance(value, Markup) else _MARKDOWN_SYNTAX.sub(r"\\\g<0>", plain(text))


def _printable(value: object) -> object:
    """XML cannot hold a control character, even escaped."""
    return (
        plain(value)
        if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable()
        else value
    )


@cache
def _environment(format: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("litcoach._output"),
        autoescape=format != "markdown",
        finalize=_in_markdown if format == "markdown" else _printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "address": _address,
        "marked": marked,
        "counted": count_noun,
        "excerpt": excerpt,
    }
    return environment
