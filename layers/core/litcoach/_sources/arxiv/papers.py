"""An arXiv paper, which is the same whichever route it came by."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from litcoach._model.paper import Paper
from litcoach._text.names import from_given_first, is_group
from litcoach._text.plain import plain
from litcoach._text.standing import standing

_CATEGORY = re.compile(r"[a-z-]+(?:\.[A-Za-z-]+)?")  # old feeds mix in codes such as 53C30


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
    """Each of `names` comes with whether the service gave it whole, as it does a group's.

    URLs are built from the number, as arXiv's own links have gone missing before:
    https://github.com/TideDra/zotero-arxiv-daily/issues/119
    """
    # A colon may be listed as an author: https://github.com/inspirehep/hepcrawl/issues/251
    real = [
        (name, is_whole or is_group(name))
        for name, is_whole in names
        if any(map(str.isalnum, name))
    ]
    authors = [plain(name) if is_whole else from_given_first(name) for name, is_whole in real]
    submitted_at = in_utc(submitted)
    withdrawn, retracted = standing(title, abstract, comment)  # arXiv has no flag for it
    return Paper(
        source="arxiv",
        id=number and f"arxiv:{number}",
        title=title,
        authors=list(filter(None, authors)),
        abstract=abstract,
        date=submitted_at[:10],
        url=number and f"https://arxiv.org/abs/{number}",
        doi=dois[0] if dois else f"10.48550/arXiv.{number}",
        pdf_url=f"https://arxiv.org/pdf/{number}",
        links=dois[1:],
        withdrawn=withdrawn,
        retracted=retracted,
        submitted_at=submitted_at,
        version=version,
        categories=[code for code in categories if _CATEGORY.fullmatch(code)],
        group_authors=[plain(name) for name, is_whole in real if is_whole],
    )


def in_utc(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (OverflowError, ValueError):
        return ""
    return moment.isoformat() if moment.year < 9999 else ""
