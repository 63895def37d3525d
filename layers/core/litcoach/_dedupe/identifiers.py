"""Papers that an id, a DOI or a declared link ties together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import plainly_differ
from litcoach._model.paper import Paper, find_dois
from litcoach._model.response import Rule

Tie = tuple[int, int, Rule]  # two indexes into the list of profiles, and what ties them
_Name = str | tuple[str, str]  # an identifier, or a source with one of its ids or URLs

_MAX_PAPERS_COMPARED_PER_DOI = 50
# A version that an earlier dedupe absorbed is known only by its URL, which holds its id.
# Each pattern comes with the prefix of the ids that it finds.
_ID_IN_URL = (
    # Without DOTALL, a line break would make each "/content/" fail late, in quadratic time.
    (re.compile(r"/content/(10\..+?)(?:v\d+)?$", re.DOTALL), ""),
    (re.compile(r"//pubmed\.ncbi\.nlm\.nih\.gov/(\d+)"), "pmid:"),
    (re.compile(r"//arxiv\.org/abs/(.+)"), "arxiv:"),
    (re.compile(r"//doi\.org/(.+)"), ""),
)


def identifiers_of(paper: Paper) -> list[str]:
    """Return all that another paper's link could call this one by, in lower case."""
    return [paper.id.lower(), *_dois(paper)]


def ties(profiles: Sequence[Profile]) -> Iterator[Tie]:
    """Yield the pairs of papers with the same id, then the same DOI, then a declared link."""
    papers = [profile.paper for profile in profiles]
    first_with_name: dict[_Name, int] = {}
    indexes_by_doi: defaultdict[str, list[int]] = defaultdict(list)
    for index, paper in enumerate(papers):
        first = first_with_name.setdefault((paper.source, paper.id), index)
        if first != index:
            yield first, index, "same_id"
        first_with_name.setdefault((paper.source, paper.url), index)
        for identifier in identifiers_of(paper):
            first_with_name.setdefault(identifier, index)
        for doi in _dois(paper):
            indexes_by_doi[doi].append(index)

    book_dois = set()
    for doi, indexes in indexes_by_doi.items():
        if _is_book_doi(profiles, indexes):
            book_dois.add(doi)
            continue
        for index in indexes[1:]:
            yield indexes[0], index, "same_doi"

    yield from _declared_ties(papers, first_with_name, book_dois)


def _declared_ties(
    papers: Sequence[Paper], first_with_name: dict[_Name, int], book_dois: Set[str]
) -> Iterator[Tie]:
    """Tie each paper to those that it names in its links and its `also_versions`.

    Two papers that name the same third are tied even if that one is not here, because the first
    to give an unknown name is entered under it in `first_with_name`.
    """
    for index, paper in enumerate(papers):
        for link in paper.links:
            identifier = link.lower()
            if identifier not in book_dois:
                first = first_with_name.setdefault(identifier, index)
                yield first, index, "declared_link"
        for server, url in paper.also_versions:
            names: list[_Name] = [(server, url), *_ids_in(url)]
            for name in names:
                first = first_with_name.setdefault(name, index)
                yield first, index, "same_id"


def _dois(paper: Paper) -> list[str]:
    """Return a paper's DOIs in lower case, each once."""
    dois = find_dois(paper.doi) if paper.doi else []
    if paper.id.startswith("arxiv:"):  # it keeps arXiv's DOI even when it shows the journal's
        dois.append(f"10.48550/arxiv.{paper.id.removeprefix('arxiv:')}")
    return list(dict.fromkeys(doi.lower() for doi in dois))


def _is_book_doi(profiles: Sequence[Profile], indexes: Sequence[int]) -> bool:
    """Tell whether one source gives the DOI that these papers carry to plainly different papers.

    Chapters may all carry their book's DOI, which then says nothing of any one of them.
    """
    compared = [profiles[index] for index in indexes[:_MAX_PAPERS_COMPARED_PER_DOI]]
    for a, b in combinations(compared, 2):
        if a.paper.source == b.paper.source and a.paper.id != b.paper.id and plainly_differ(a, b):
            return True
    return False


def _ids_in(url: str) -> Iterator[str]:
    """Yield the id of the paper at a URL, in lower case, if the URL is of a form that we know."""
    for pattern, prefix in _ID_IN_URL:
        match = pattern.search(url)
        if match:
            yield prefix + match[1].lower()
