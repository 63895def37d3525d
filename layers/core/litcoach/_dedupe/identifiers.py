"""Papers that an id, a DOI or a declared link ties together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import plainly_differ
from litcoach._model.paper import Paper, find_dois
from litcoach._model.response import Rule

Tie = tuple[int, int, Rule]  # two places in the list of profiles, and what ties them

_MAX_COMPARED = 50
# A version that an earlier dedupe absorbed is known only by its URL, which holds its id.
_ID_IN_URL = (
    # Without DOTALL, a line break would make each "/content/" fail late, in quadratic time.
    (re.compile(r"/content/(10\..+?)(?:v\d+)?$", re.DOTALL), ""),
    (re.compile(r"//pubmed\.ncbi\.nlm\.nih\.gov/(\d+)"), "pmid:"),
    (re.compile(r"//arxiv\.org/abs/(.+)"), "arxiv:"),
)


def identifiers_of(paper: Paper) -> list[str]:
    """All that another paper's link could call it by, in lower case."""
    return [paper.id.lower(), *_dois(paper)]


def ties(profiles: Sequence[Profile]) -> Iterator[Tie]:
    papers = [profile.paper for profile in profiles]
    owners: dict[object, int] = {}
    holders: defaultdict[str, list[int]] = defaultdict(list)  # by DOI
    for place, paper in enumerate(papers):
        if (first := owners.setdefault((paper.source, paper.id), place)) != place:
            yield first, place, "same_id"
        for doi in _dois(paper):
            holders[doi].append(place)
        for name in (*identifiers_of(paper), (paper.source, paper.url)):
            owners.setdefault(name, place)
    shared = {doi for doi, places in holders.items() if _is_a_books(profiles, places)}
    for doi, places in holders.items():
        if doi not in shared:
            yield from ((places[0], place, "same_doi") for place in places[1:])
    yield from _declared(papers, owners, shared)


def _declared(
    papers: Sequence[Paper], owners: dict[object, int], shared: Set[str]
) -> Iterator[Tie]:
    """Two papers that name the same third are tied, even if that one is not here."""
    for place, paper in enumerate(papers):
        for link in map(str.lower, paper.links):
            if link not in shared:
                yield owners.setdefault(link, place), place, "declared_link"
        for server, url in paper.also_versions:
            for name in ((server, url), *_ids_in(url)):
                yield owners.setdefault(name, place), place, "same_id"


def _dois(paper: Paper) -> list[str]:
    dois = find_dois(paper.doi) if paper.doi else []
    if paper.id.startswith("arxiv:"):  # it keeps arXiv's DOI even when it shows the journal's
        dois.append(f"10.48550/arxiv.{paper.id.removeprefix('arxiv:')}")
    return list(dict.fromkeys(doi.lower() for doi in dois))


def _is_a_books(profiles: Sequence[Profile], holders: Sequence[int]) -> bool:
    """Chapters may all carry their book's DOI, which then says nothing of any one of them."""
    pairs = combinations((profiles[place] for place in holders[:_MAX_COMPARED]), 2)
    return any(
        a.paper.source == b.paper.source and a.paper.id != b.paper.id and plainly_differ(a, b)
        for a, b in pairs
    )


def _ids_in(url: str) -> Iterator[str]:
    for pattern, prefix in _ID_IN_URL:
        if match := pattern.search(url):
            yield prefix + match[1].lower()
