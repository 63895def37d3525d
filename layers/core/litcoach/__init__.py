"""Search bioRxiv, medRxiv, PubMed and arXiv at once.

A paper that matches is returned, or the response says what is missing and why.
"""

from litcoach._api.dedupe import dedupe
from litcoach._api.functions import (
    BatchResponse,
    GetResponse,
    Request,
    Response,
    Watchlist,
    batch,
    export,
    get,
    scan,
    watch,
)
from litcoach._model.response import Record
from litcoach._version import __version__

__all__ = [
    "BatchResponse",
    "GetResponse",
    "Record",
    "Request",
    "Response",
    "Watchlist",
    "__version__",
    "batch",
    "dedupe",
    "export",
    "get",
    "scan",
    "watch",
]
