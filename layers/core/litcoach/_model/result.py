"""What one source found for one request, and what it knows to be missing."""

import json
from dataclasses import dataclass, field

from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.response import SourceReport, SourceStatus


@dataclass
class Harvest:
    source: str
    status: SourceStatus = "ok"
    query: str = ""
    papers: list[Paper] = field(default_factory=list)
    expected: int | None = None
    fetched: int = 0
    requests: int = 0
    cache_hits: int = 0
    seconds: float = 0.0
    causes: list[str] = field(default_factory=list)
    retryable: bool = False
    notes: list[str] = field(default_factory=list)  # warnings that leave the status as it is
    provisional_from: str | None = None
    settled_on: str | None = None

    def fall_short(self, cause: str, *, retryable: bool) -> None:
        self.status = "partial"
        self.causes.append(cause)
        self.retryable |= retryable

    def fail(self, error: UpstreamError) -> "Harvest":
        self.status, self.papers = "failed", []
        self.causes, self.retryable = [str(error)], error.retryable
        return self

    @property
    def cause(self) -> str:
        return "; ".join(self.causes)

    def report(self) -> SourceReport:
        report: SourceReport = {
            "status": self.status,
            "query": self.query,
            "expected": self.expected,
            "fetched": self.fetched,
            "matched": len(self.papers),
            "requests": self.requests,
            "cache_hits": self.cache_hits,
            "seconds": round(self.seconds, 2),
        }
        if self.status != "ok":
            report["cause"], report["retryable"] = self.cause, self.retryable
        if self.provisional_from:
            report["provisional"] = True
        return report

    def to_json(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "Harvest":
        fields = json.loads(data)
        return cls(**fields | {"papers": [Paper(*row) for row in fields["papers"]]})
