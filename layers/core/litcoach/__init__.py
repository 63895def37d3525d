"""Search bioRxiv, medRxiv, PubMed and arXiv at once.

A paper that matches is returned, or the response says what is missing and why.
"""

from litcoach._api.dedupe import dedupe
from litcoach._api.functions import BatchResponse, Request, Response, Watchlist, batch, export, scan
from litcoach._model.response import Record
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
