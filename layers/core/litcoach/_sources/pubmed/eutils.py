"""NCBI's E-utilities: https://www.ncbi.nlm.nih.gov/books/NBK25499/"""

from collections.abc import Callable, Mapping
from typing import TypeVar
from urllib.parse import urlencode

from litcoach._io.http import HttpReply
from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._sources.client import Client

T = TypeVar("T")

ADDRESS = Address("pubmed", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils")

IN_FLIGHT = 8  # for one worker
TIMEOUT_SECONDS = 60

_REQUESTS_A_SECOND = 3
_REQUESTS_A_SECOND_WITH_KEY = 10
_PACE = 0.85  # of the published rate, as requests bunch up in transit
# https://github.com/monarch-initiative/dipper/issues/397
_PAGE_FOR_BLOCKED = "//misuse.ncbi.nlm.nih.gov"
_BLOCKED = (
    "NCBI has blocked this IP address, and an API key does not lift that; "
    "write to info@ncbi.nlm.nih.gov"
)


def post(
    client: Client,
    endpoint: str,
    form: Mapping[str, str],
    read: Callable[[bytes], T],
    timeout: float = TIMEOUT_SECONDS,
) -> T:
    """Send a form to "esearch" or "efetch", and return what `read` makes of the reply.

    It is a POST, since long queries overflow a URL, and a key in a URL ends up in logs.
    """
    url = client.url(ADDRESS)
    key = client.settings.ncbi_api_key
    rate = _REQUESTS_A_SECOND_WITH_KEY if key else _REQUESTS_A_SECOND
    service = Service(
        url,
        # The allowance is the key's, or else the address's.
        limit_key=cache_key("pubmed", url, key),
        accept="application/json, text/xml",
        max_bytes=24 * 2**20,
        timeout=timeout,
        retry_stalls=timeout == TIMEOUT_SECONDS,  # a shorter one means that time is short
        interval=1 / (_PACE * rate),
        in_flight_per_worker=IN_FLIGHT,
        explain=_explain,
    )
    fields = {"db": "pubmed", **form, "tool": "litcoach"}
    if client.settings.contact_email:
        fields["email"] = client.settings.contact_email
    if key:  # an empty one counts as wrong: https://github.com/inflexa-ai/inflexa/pull/364
        fields["api_key"] = key
    return client.fetch(service, f"/{endpoint}.fcgi", read, urlencode(fields, errors="replace"))


def _explain(reply: HttpReply) -> UpstreamError | None:
    """Return the error that a redirect or an HTTP 400 stands for, if it is one that we know.

    efetch reports its backend's passing troubles as 400, just as it does our own mistakes:
    https://github.com/cyanheads/pubmed-mcp-server/issues/155
    """
    if _PAGE_FOR_BLOCKED in reply.headers.get("Location", "").lower():
        return UpstreamError(_BLOCKED, retryable=False)
    if reply.status != 400:
        return None
    body = reply.body[:2000].lower()
    if b"api key invalid" in body:
        return UpstreamError("NCBI rejected NCBI_API_KEY (HTTP 400)", retryable=False)
    is_our_mistake = b"is empty" in body
    if b"<error>" in body and not is_our_mistake:
        return UpstreamError("PubMed's backend failed (HTTP 400)", try_smaller=True)
    return None
