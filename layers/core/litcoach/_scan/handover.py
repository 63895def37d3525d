"""The one form in which a search's results leave a process.

The state machine's steps pass it through S3. A caller's own Parallel and `--stack` get it as a
response's `for_merge`, since records alone lack the links that a source declares, the papers that
were dropped, and what is known of a shortfall.

It is compressed JSON in base64, with every field by name and the version that wrote it. Only that
version reads it, so a deploy in the middle of an execution cannot make one field pass for another.
"""

import base64
import json
import zlib
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from litcoach._model.errors import UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._scan.search import Outcome
from litcoach._version import __version__

# A request's other fields do not change what a source finds.
_SEARCH_FIELDS = {"window_from", "window_to", "arxiv_categories", "pubmed_date", "arxiv_date"}


def pack(outcome: Outcome, options: Options, records: object = None) -> str:
    """Write an outcome's results. `records` are any that travel beside them, in a response."""
    document = {
        "litcoach": __version__,
        "search": _describe_search(outcome.topic.query, options),
        "records": _checksum(records),
        "results": {name: _by_name(result) for name, result in outcome.results.items()},
    }
    return base64.b64encode(zlib.compress(json.dumps(document).encode())).decode()


def unpack(
    packed: str, query: str, options: Options, records: object = None
) -> dict[str, SourceResult]:
    """Read what `pack` wrote, and return each source's result by its name.

    Raise UpstreamError if another version wrote it. Raise ValueError if it is damaged, is for
    another search, or has had its records changed, as the merge would not follow that change.
    """
    try:
        document = json.loads(zlib.decompress(base64.b64decode(packed)))
        if not isinstance(document, dict) or document.get("litcoach") != __version__:
            raise UpstreamError("it ran another version of litcoach")
        results = _results_reader().validate_python(document.get("results"))
    except (ValueError, zlib.error):
        raise ValueError("is damaged") from None
    if document.get("search") != _describe_search(query, options):
        raise ValueError("answers another query, window or choice of categories or dates")
    if document.get("records") != _checksum(records):
        raise ValueError("has had its records changed")
    return results


def _describe_search(query: str, options: Options) -> dict[str, object]:
    return {"query": query, **options.model_dump(mode="json", include=_SEARCH_FIELDS)}


def _checksum(records: object) -> int:
    return zlib.crc32(json.dumps(records, sort_keys=True).encode())


def _by_name(value: Any) -> object:
    """Turn the named tuples in a value into objects. JSON would write them as bare arrays."""
    if hasattr(value, "_asdict"):
        return {name: _by_name(field) for name, field in value._asdict().items()}
    if isinstance(value, list | tuple):
        return [_by_name(item) for item in value]
    return value


@cache
def _results_reader() -> TypeAdapter[dict[str, SourceResult]]:
    """Build the validator on first use, as a scan does not need it."""
    return TypeAdapter(dict[str, SourceResult])
