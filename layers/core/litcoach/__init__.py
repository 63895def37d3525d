"""Search bioRxiv, medRxiv, PubMed and arXiv at once.

A paper that matches is returned, or the response says what is missing and why.
"""

from litcoach._model.response import Record
from litcoach._scan.api import BatchResponse, Request, Response, Watchlist, batch, export, scan
from litcoach._scan.dedupe_records import dedupe
from litcoach._version import __version__

__all__ = [
    "BatchResponse",
    "Record",
    "Request",
    "Response",
    "Watchlist",
    "__version__",
    "batch",
    "dedupe",
    "export",
    "scan",
]
