"""A paper as a reader meets it: its marks, where it appeared, and its links."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from litcoach._model.response import Version
from litcoach._output.digest import DigestPaper
from litcoach._output.readable import readable
from litcoach._sources.registry import SOURCES, label_of, server_of
from litcoach._text.ids import rxiv_server_of

MAX_AUTHORS_SHOWN = 8
_ANCHOR_CHARACTERS = 10
_HASH_CHARACTERS = 32

CONCERN = "Expression of concern"
# These marks are no cause for alarm. The others are.
PUBLISHED = "Now published"
REVISION = "Revision"
COMPLETED = "Now complete"

# What may follow a mark's word where a title starts with it, as in "RETRACTED ARTICLE: …".
_END_OF_A_LABEL = r"(?: (?:article|chapter|manuscript|paper|to))?(?: ?[:\])]| [-–—] ) *(?=\S)"


class Link(NamedTuple):
    """An address, and what a page calls it."""

    label: str
    url: str


class Entry(NamedTuple):
    """A paper, made ready for any page. Its texts are plain, and still to be escaped."""

    paper: DigestPaper
    anchor: str
    title: str
    marks: Sequence[str]  # what a reader must be told before the title
    byline: str
    venue: str
    facts: Sequence[str]  # such as its date and its version
    links: Sequence[Link]

    @property
    def abstract(self) -> str:
        """The abstract, which is worked out only for a page that shows it."""
        return readable(self.paper["abstract"])

    @property
    def prefix(self) -> str:
        """The marks as a text to go before the title."""
        return "".join(f"{mark.upper()}: " for mark in self.marks)

    @property
    def is_alarming(self) -> bool:
        """Whether it is, or tells of, a withdrawal, a retraction or a concern."""
        return any(mark not in (PUBLISHED, REVISION, COMPLETED) for mark in self.marks)


def entry_of(paper: DigestPaper) -> Entry:
    """Work out all that a page shows of a paper. A caller's own record may have no details."""
    details: Mapping[str, Any] = paper.get("details") or {}
    facts = [paper["date"]] if paper["date"] else []
    if (details.get("version") or 1) > 1:
        facts.append(f"version {details['version']}")
    is_marked = details.get("is_retraction_notice") or details.get("is_concern_notice")
    if details.get("is_notice") and not is_marked:
        facts.append("a comment or a correction")
    marks = _marks(paper, details)
    return Entry(
        paper,
        anchor=f"p{hash_of([paper['id']])[:_ANCHOR_CHARACTERS]}",
        title=without_labels(readable(paper["title"]), marks),
        marks=marks,
        byline=byline(paper, MAX_AUTHORS_SHOWN) or "No authors listed",
        venue=_venue(paper, details),
        facts=facts,
        links=_links(paper, details),
    )


def without_labels(title: str, marks: Sequence[str]) -> str:
    """Return a title without its own label for any of the marks, which would say it twice."""
    for mark in marks:
        if mark != REVISION:  # That is our own word, and never a title's label.
            word = re.escape(mark)
            label = rf"^\W{{0,3}}{word}{_END_OF_A_LABEL}|(?<=\S) ?[\[(]{word}[\])](?=\.?$)"
            title = re.sub(label, "", title, flags=re.IGNORECASE)
            title = title if title.isupper() else title.removeprefix(f"{mark.upper()} ")
    return title


def _marks(paper: DigestPaper, details: Mapping[str, Any]) -> list[str]:
    standing = standing_of(paper)
    marks = [standing] if standing else []
    if details.get("is_retraction_notice"):
        return ["Retraction notice"]  # Its title may say RETRACTED, but that is of another paper.
    if details.get("is_concern_notice"):
        marks.append(CONCERN)
    for merge in details.get("merged") or ():
        if merge.get("standing"):
            marks.append(f"{label_of(merge['source'] or '')} copy {merge['standing']}")
    # A preprint server lists each version on its own day. arXiv lists only a paper's first.
    version = details.get("version") or 1
    if version > 1 and paper["url"].endswith(f"v{version}") and not standing:
        marks.append(REVISION)
    return list(dict.fromkeys(marks))


def _venue(paper: DigestPaper, details: Mapping[str, Any]) -> str:
    """Return an article's journal if it is known, and otherwise the source's name."""
    if _is_preprint_server(paper["source"]):
        return server_of(paper["source"], details.get("journal"))
    if server := rxiv_server_of(paper["doi"] or ""):
        return f"{label_of(server)} preprint in {label_of(paper['source'])}"
    return details.get("journal") or label_of(paper["source"])


def _links(paper: DigestPaper, details: Mapping[str, Any]) -> list[Link]:
    """Return the links to a PDF, to the DOI and to the other copies."""
    links = []
    pdf = _pdf(paper, details)
    if pdf:
        links.append(pdf)
    if paper["doi"]:
        links.append(Link("DOI", f"https://doi.org/{quote(paper['doi'], errors='replace')}"))
    for version in paper["also_versions"]:
        links.append(Link(_label_of_copy(version, details), version["url"]))
    return links


def _label_of_copy(version: Version, details: Mapping[str, Any]) -> str:
    """Return the name of a copy's source, and that of its server if it is another's preprint."""
    source = version["server"]
    for merge in details.get("merged") or ():
        server = rxiv_server_of(merge.get("doi") or "")
        number = merge["id"].rpartition(":")[2]
        if server and merge["source"] == source != server and f"/{number}/" in version["url"]:
            return f"{label_of(server)} preprint in {label_of(source)}"
    return label_of(source)


def _pdf(paper: DigestPaper, details: Mapping[str, Any]) -> Link | None:
    """Return the paper's own PDF, or else that of a merged copy, in its newest known version."""
    if paper["pdf_url"]:
        return Link("PDF", paper["pdf_url"])
    merges = details.get("merged") or ()
    for merge in merges:
        if merge.get("pdf_url"):
            source = rxiv_server_of(merge.get("doi") or "") or merge["source"] or ""
            kind = "preprint" if _is_preprint_server(source) else "copy"
            return Link(f"PDF of the {label_of(source)} {kind}", merge["pdf_url"])

    # PubMed's record of a preprint may have no PDF. Without a version, this leads to the newest.
    for doi in (paper["doi"], *(merge.get("doi") for merge in merges)):
        if server := rxiv_server_of(doi or ""):
            label = "PDF" if doi == paper["doi"] else f"PDF of the {label_of(server)} preprint"
            return Link(label, f"https://www.{server}.org/content/{doi}.full.pdf")
    return None


def _is_preprint_server(source: str) -> bool:
    return source in SOURCES and SOURCES[source].kind == "preprint"


def hash_of(parts: Sequence[str]) -> str:
    """Return a short name for some texts, which is the same on every run."""
    data = "\n".join(parts).encode(errors="replace")
    return hashlib.sha256(data).hexdigest()[:_HASH_CHARACTERS]


def byline(paper: DigestPaper, max_authors: int) -> str:
    """Return the first authors on one line, with "et al." if the paper has more."""
    if not paper["authors"]:
        return ""
    names = ", ".join(paper["authors"][:max_authors])
    details = paper.get("details")
    is_cut_by_source = details and details.get("authors_truncated")
    if len(paper["authors"]) > max_authors or is_cut_by_source:
        return f"{names} et al."
    return names


def standing_of(paper: DigestPaper) -> str:
    """Return what a reader must be told before the title, or "" if there is nothing."""
    details = paper.get("details")
    change = paper.get("change")
    if details and details["retracted"]:
        return "Retracted"
    if change == "withdrawn" or (details and details["withdrawn"]):
        return "Withdrawn"
    if details and details.get("has_concern"):
        return CONCERN
    if paper.get("was_incomplete"):
        return COMPLETED
    return PUBLISHED if change == "published" else ""
