"""Which of a preprint's versions counts."""

from collections import defaultdict

from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._sources.hits import CandidatePage, Hits, Outline

_Age = tuple[int, str]  # a version's number and its date


class Versions:
    """Knows which versions each preprint has in the window, whether they matched or not."""

    def __init__(self) -> None:
        # By DOI, and then by age. Only a withdrawal notice is worth the memory of its paper.
        self._versions: defaultdict[str, dict[_Age, Paper | None]] = defaultdict(dict)

    def add(self, page: CandidatePage, options: Options) -> None:
        """Note a page's rows, as far as they are in the window."""
        for position, outline in enumerate(page.outlines):
            if options.covers(outline.date):
                notice = page.paper(position) if outline.is_gone else None
                self._versions[outline.id][age(outline)] = notice

    def withdrawals(self) -> list[Paper]:
        """Return the notices that are their preprint's newest version."""
        newest = [versions[max(versions)] for versions in self._versions.values()]
        return [notice for notice in newest if notice]

    def keep_current(self, hits: Hits) -> Hits:
        """Keep the hits that are their preprint's newest version.

        If the newest is a withdrawal notice, a hit on any earlier version counts for the notice.
        """
        current = []
        newest_hits = {}
        for hit in sorted(hits.papers, key=age):
            if hit.id:
                newest_hits[hit.id] = hit
            else:
                current.append(hit)  # it goes on, to be dropped with a warning

        for doi, hit in newest_hits.items():
            newest_age = max(self._versions[doi])
            notice = self._versions[doi][newest_age]
            if age(hit) == newest_age:
                current.append(hit)
            elif notice:
                whole = notice.completed_from(hit)
                current.append(whole._replace(matched_keywords=hit.matched_keywords))
        return hits._replace(papers=current)


def age(paper: Paper | Outline) -> _Age:
    """Return what sorts a preprint's versions from the oldest to the newest."""
    return paper.version or 0, paper.date
