"""An arXiv paper, which is the same whichever route it came by."""

import re
from collections.abc import Iterable, Sequence
from datetime import MAXYEAR, UTC, datetime

from litcoach._model.paper import Paper
from litcoach._text.names import Person, is_group, read_given_first
from litcoach._text.plain import plain
from litcoach._text.standing import standing

_CATEGORY = re.compile(r"[a-z-]+(?:\.[A-Za-z-]+)?")  # Old feeds mix in codes such as 53C30.
_MAX_PAPERS_NAMED = 20
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def arxiv_paper(
    number: str,
    *,
    version: int | None,
    title: str,
    abstract: str,
    comment: str,
    names: Iterable[tuple[str, bool]],
    submitted: str,
    dois: Sequence[str],
    categories: Iterable[str],
) -> Paper:
    """Build a paper from the fields that arXiv's feed and DataCite have in common.

    Each of `names` comes with whether the service gave it whole, as it does a group's.

    URLs are built from the number, as arXiv's own links have gone missing before:
    https://github.com/TideDra/zotero-arxiv-daily/issues/119
    """
    authors, group_authors = _read_authors(names)
    submitted_at = in_utc(submitted)
    submitted_on, _, _ = submitted_at.partition("T")
    withdrawn, retracted = standing(title, abstract, comment)  # arXiv has no flag for it.
    return Paper(
        source="arxiv",
        id=f"arxiv:{number}" if number else "",
        title=title,
        authors=[author.name for author in authors],
        given_names=[author.given for author in authors],
        abstract=abstract,
        date=submitted_on,
        url=f"https://arxiv.org/abs/{number}" if number else "",
        doi=dois[0] if dois else f"10.48550/arXiv.{number}",
        pdf_url=f"https://arxiv.org/pdf/{number}",
        links=dois[1:],
        published_as=dois[0] if dois else None,
        withdrawn=withdrawn,
        retracted=retracted,
        submitted_at=submitted_at,
        version=version,
        categories=[code for code in categories if _CATEGORY.fullmatch(code)],
        group_authors=group_authors,
    )


def _read_authors(names: Iterable[tuple[str, bool]]) -> tuple[list[Person], list[str]]:
    """Return all the authors as they are cited, and those of them that are groups."""
    authors = []
    groups = []
    for name, is_whole in names:
        # A colon may be listed as an author: https://github.com/inspirehep/hepcrawl/issues/251
        if not _LETTER_OR_DIGIT.search(name):
            continue
        if is_whole or is_group(name):
            author = Person(plain(name).strip(",; "))
            groups.append(author.name)
        else:
            author = read_given_first(name)
        if author.name:
            authors.append(author)
    return authors, groups


def some_ids(papers: Sequence[Paper]) -> str:
    """Name the first few of some papers, for a warning."""
    ids = sorted(paper.id for paper in papers)
    names = ", ".join(ids[:_MAX_PAPERS_NAMED])
    return f"{names} and more" if len(ids) > _MAX_PAPERS_NAMED else names


def in_utc(text: str) -> str:
    """Return an ISO time in UTC, or "" if it cannot be read. One without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (OverflowError, ValueError):
        return ""
    if moment.year == MAXYEAR:  # Adding days to it could overflow.
        return ""
    return moment.isoformat()
