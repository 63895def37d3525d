"""What a source function's response carries, so that the merge function can go on from it.

Records alone cannot be merged as a scan would merge them. They lack the links that a source
declares, the papers that were dropped, and what is known of a shortfall. So the response also has
`for_merge`: the source's whole result as compressed JSON, less the text that its records hold.
"""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from litcoach._io.store.shapes import fingerprint, from_json
from litcoach._model.request import Options
from litcoach._model.response import Record
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query

# A request's other fields do not change what a source finds.
_SEARCH_FIELDS = {"window_from", "window_to", "arxiv_categories", "pubmed_date", "arxiv_date"}


class Handover(NamedTuple):
    """One source's result, and what it is the result of."""

    source: str
    search: str  # as `describe_search` gives it
    result: SourceResult


class _RecordText(BaseModel, defer_build=True):
    """What a paper takes back from its record."""

    url: str
    title: str
    authors: list[str]
    abstract: str


def describe_search(query: Query, options: Options) -> str:
    """Return a text that is equal for two requests if the sources find the same for both."""
    return f"{query.text} {options.model_dump_json(include=_SEARCH_FIELDS)}"


def pack(handover: Handover, records: Sequence[Record]) -> str:
    """Write a handover as the `for_merge` of a response that has these records."""
    record_urls = {record["url"] for record in records}
    papers = []
    for paper in handover.result.papers:
        is_a_record = paper.url in record_urls
        papers.append(paper._replace(title="", authors=(), abstract="") if is_a_record else paper)
    slim = handover._replace(result=handover.result._replace(papers=papers))
    text = json.dumps([fingerprint(Handover), sorted(record_urls), slim])
    return base64.b64encode(zlib.compress(text.encode())).decode()


def unpack(for_merge: str, records: Sequence[Mapping[str, Any]]) -> Handover:
    """Read a response's `for_merge`. Raise ValueError if it or the records are not as they were."""
    try:
        shape, record_urls, fields = json.loads(zlib.decompress(base64.b64decode(for_merge)))
        texts: dict[str, dict[str, Any]] = {}
        for record in records:
            text = _RecordText.model_validate(record)
            texts[text.url] = text.model_dump()
    except (LookupError, TypeError, ValueError, zlib.error):
        raise ValueError("is damaged") from None
    if shape != fingerprint(Handover):
        raise ValueError("comes from another version of litcoach")
    if sorted(texts) != record_urls:
        raise ValueError("has had records added or taken away")

    try:
        slim = from_json(Handover, fields)
    except (LookupError, TypeError, ValueError):
        raise ValueError("is damaged") from None
    papers = []
    for paper in slim.result.papers:
        papers.append(paper._replace(**texts.get(paper.url, {})))
    return slim._replace(result=slim.result._replace(papers=papers))
