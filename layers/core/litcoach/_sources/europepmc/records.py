"""Reading one of Europe PMC's results into a preprint of another server."""

import re
from typing import NamedTuple

from litcoach._io.parsing import list_at, text_at, value_at, whole_number
from litcoach._model.days import day_in
from litcoach._model.paper import Paper
from litcoach._sources.europepmc.api import with_people_and_links
from litcoach._sources.hits import Candidate
from litcoach._text.names import tidied
from litcoach._text.plain import identifier, plain, without_markup
from litcoach._text.standing import standing

NAME = "europepmc"

_ENDS_IN_A_VERSION = re.compile(
    r"(?P<stem>.+?)(?P<mark>[/._-]v|(?<=[0-9])v|\.)(?P<number>[0-9]{1,3})", re.IGNORECASE
)
# F1000's platforms and Qeios write no "v". Elsewhere, a number after a dot is seldom a version.
_WRITE_NO_V = re.compile(r"10\.12688/.+\.[0-9]+|10\.3310/nihropenres\.[0-9]+|10\.32388/\w+")
_OWN_HEADING = re.compile(r"\s*<(title|h\d)>\s*abstract[\s:]*</\1>", re.IGNORECASE)
# Publishers deposit JATS, whose tags may come with a prefix such as "jats:", or escaped.
_PREFIX_OF_A_TAG = re.compile(r"(?<=<)(/?)(?:jats|ns[0-9]+):")
_ESCAPED_TAG = re.compile(r"&lt;(/?(?:b|bold|em|i|italic|strong|sub|sup))&gt;")
_TAG_THAT_HTML_LACKS = re.compile(
    r"""</? (?: mml:[\w-]+ | (?:disp|inline)-(?:formula|graphic|quote) | list(?:-item)? | ext-link
              | alternatives | caption | fig | graphic | label | monospace | strike | tex-math
              | uri | xref )
        (?:[ ][^<>]{0,300})? /?>""",
    re.VERBOSE,
)
_FREE = ("F", "OA")


class _VersionedDoi(NamedTuple):
    stem: str
    mark: str  # what stands before the number, such as "/v"
    number: int


def read_result(result: object) -> Candidate:
    """Read one result. Its text is None if the title or the abstract cannot be read."""
    doi = identifier(text_at(result, "doi"))
    title = _clean(text_at(result, "title"))
    abstract = _clean(text_at(result, "abstractText"))
    withdrawn, retracted = standing(title, abstract)
    stated_version = whole_number(value_at(result, "versionNumber"))
    versioned = _split(doi, stated_version)
    paper = Paper(
        source=NAME,
        id=doi,
        title=title,
        authors=(),
        abstract=abstract,
        date=day_in(text_at(result, "firstIndexDate")) or "",
        url=f"https://doi.org/{doi}" if doi else _own_page(result),
        doi=doi or None,
        pdf_url=_free_pdf(result),
        journal=plain(text_at(result, "bookOrReportDetails", "publisher")) or None,
        publication_date=day_in(text_at(result, "firstPublicationDate")),
        version=versioned.number if versioned else stated_version,
        withdrawn=withdrawn,
        retracted=retracted,
    )
    paper = with_people_and_links(paper, result)
    journal_version = [paper.published_as] if paper.published_as else []
    paper = paper._replace(
        authors=paper.authors or _authors_in(text_at(result, "authorString")),
        links=[*_first_versions(versioned), *journal_version],
    )
    for key in ("title", "abstractText"):
        if value_at(result, key) not in (None, text_at(result, key)):  # too long, or no string
            return Candidate(paper, None)
    return Candidate.of(paper)


def common_id(doi: str, version: int | None) -> str:
    """Return what the DOIs of a preprint's versions share."""
    versioned = _split(doi, version)
    return (versioned.stem if versioned else doi).lower()


def later_dois(paper: Paper, count: int) -> list[str]:
    """Return the DOIs that a preprint's next versions would have, if its own tells."""
    versioned = _split(paper.id, paper.version)
    if not versioned:
        return []
    stem, mark, number = versioned
    return [f"{stem}{mark}{number + step}".lower() for step in range(1, count + 1)]


def _split(doi: str, stated_version: int | None) -> _VersionedDoi | None:
    """Return the parts of a DOI that ends in its version. A result often does not state that."""
    match = _ENDS_IN_A_VERSION.fullmatch(doi)
    if not match:
        return None
    stem, mark, number = match["stem"], match["mark"], int(match["number"])
    is_plain = len(mark) == 2 or (mark == "." and _WRITE_NO_V.fullmatch(stem))
    return _VersionedDoi(stem, mark, number) if is_plain or number == stated_version else None


def _first_versions(versioned: _VersionedDoi | None) -> list[str]:
    """Return the DOIs that a revision's first version may have, by which dedupe ties them all."""
    if not versioned or versioned.number <= 1:
        return []
    numbered = f"{versioned.stem}{versioned.mark}1"
    if versioned.mark in ("/v", ".v", "v"):
        return [numbered]
    return [numbered, versioned.stem]  # On the other servers, the first may have no number.


def _clean(text: str) -> str:
    text = _ESCAPED_TAG.sub(r"<\1>", text)
    text = _PREFIX_OF_A_TAG.sub(r"\1", text)
    text = _OWN_HEADING.sub("", text, count=1)
    return without_markup(_TAG_THAT_HTML_LACKS.sub(" ", text))


def _authors_in(author_string: str) -> list[str]:
    """Read a list such as "Heron AB, Plover C.", which is all that some results have."""
    names = (tidied(name) for name in author_string.removesuffix(".").split(","))
    return [name for name in names if name]


def _free_pdf(result: object) -> str | None:
    for link in list_at(result, "fullTextUrlList", "fullTextUrl"):
        url = identifier(text_at(link, "url"))
        is_free = text_at(link, "availabilityCode") in _FREE
        if is_free and text_at(link, "documentStyle") == "pdf" and re.match("https?://", url):
            return url
    return None


def _own_page(result: object) -> str:
    """Return a result's page at Europe PMC, so that one without a DOI can be followed up."""
    own_id = identifier(text_at(result, "id"))
    return f"https://europepmc.org/article/PPR/{own_id}" if own_id else ""
