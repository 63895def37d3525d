"""Reading all the hits of one arXiv query."""

from dataclasses import dataclass, field

from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import ShortReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.entries import read_page
from litcoach._sources.arxiv.queries import path
from litcoach._sources.source import MOST_RECORDS, Job

_PAGE_SIZE = 2000


def service(job: Job) -> Service:
    url = job.settings.arxiv_url
    return Service(
        url,
        limit=cache_key("arxiv", url),
        accept="application/atom+xml",
        most_bytes=16 * 2**20,
        timeout=60,
        interval=3,
        in_flight=1,
        cool_down=5,
        throttles=(406, 429),  # its edge refuses with 406, for minutes on end
    )


@dataclass
class Listing:
    """A query's hits, gathered over its pages and their retries."""

    query: str
    total: int | None = None  # None until a usable reply has come
    fault: UpstreamError | None = None
    # There is no tie-break in the order, so an entry may come twice and another not at all.
    _entries: dict[tuple[str, str], Paper] = field(default_factory=dict)

    @property
    def papers(self) -> list[Paper]:
        return list(self._entries.values())

    @property
    def is_over_ceiling(self) -> bool:
        return (self.total or 0) > MOST_RECORDS

    @property
    def reachable(self) -> int:
        return min(self.total or 0, MOST_RECORDS)

    @property
    def is_short(self) -> bool:
        return self.total is None or len(self._entries) < self.reachable

    def read_first_page(self, job: Job) -> None:
        self._read(job, 0)

    def read_other_pages(self, job: Job) -> None:
        for start in range(_PAGE_SIZE, MOST_RECORDS, _PAGE_SIZE):
            is_unreachable = self.fault and not isinstance(self.fault, ShortReply)
            if is_unreachable or start >= self.reachable:
                return
            job.progress(start, self.reachable)
            self._read(job, start)

    def _read(self, job: Job, start: int) -> None:
        size = min(_PAGE_SIZE, MOST_RECORDS - start)
        before = len(self._entries)

        def take(body: bytes) -> None:
            page = read_page(body)
            self.total = max(self.total or 0, page.total)  # a spurious empty page may say 0
            self._entries |= {(p.id, "" if p.id else p.title): p for p in page.papers[:size]}
            if len(self._entries) - before < min(size, self.reachable - start):
                raise ShortReply("a page came short")

        try:
            job.fetch(service(job), path(self.query, start, size), take)
        except UpstreamError as error:
            self.fault = error
