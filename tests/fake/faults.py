"""The ways in which the fake misbehaves. A fault is one of these names, a status, or a function."""

import json
import re
from dataclasses import dataclass, field

from tests.fake import wire

SECRET = "192.0.2.99"  # NCBI echoes the caller's address or key in its refusals

_NOTHING = {
    "arxiv": wire.arxiv_feed(0, []),
    "efetch": wire.pubmed_set([]),
    "esearch": '{"esearchresult": {"count": "0", "idlist": []}}',
    "europepmc": '{"hitCount": 0, "resultList": {"result": []}}',
    "datacite": '{"data": [], "meta": {"total": 0}}',
}
_TOTAL = re.compile(r'("(?:total|hitCount)": "?|"count": "|totalResults>)[1-9]\d*')
_DAY = re.compile(r'("(?:date|registered|firstPublicationDate)": "|<published>)2026')
_ABSTRACT = re.compile(
    r'("(?:abstract|abstractText|description|xml)": ")[^"]*|(<summary>|<AbstractText>)[^<]*'
)


@dataclass
class Reply:
    status: int
    body: str | bytes
    headers: dict = field(default_factory=dict)
    delivery: str = "whole"  # or cut, drip, drip-headers, hang, reset


def refusal(endpoint):
    if endpoint in ("esearch", "efetch"):
        return Reply(429, json.dumps({"error": "API rate limit exceeded", "api-key": SECRET}))
    return Reply(429, "Rate exceeded.")


def spoiled(reply, fault, endpoint):
    if callable(fault):
        changed = fault(reply.body)
        return changed if isinstance(changed, Reply) else Reply(reply.status, changed)
    if isinstance(fault, int):
        return refusal(endpoint) if fault == 429 else Reply(fault, "")
    if fault in ("cut", "drip", "drip-headers", "hang", "reset"):
        return Reply(reply.status, reply.body, delivery=fault)
    return {
        "empty": lambda: Reply(200, ""),
        "html": lambda: Reply(200, "<html><body>Back soon</body></html>"),
        "error": lambda: _own_error(endpoint),
        "none": lambda: Reply(
            200, _NOTHING.get(endpoint, wire.details_page({"status": "no posts found"}, []))
        ),
        "repeat": lambda: Reply(200, _with_a_repeat(reply.body, endpoint)),
        "low-total": lambda: Reply(200, _TOTAL.sub(r"\g<1>1", reply.body)),
        "other-day": lambda: Reply(200, _DAY.sub(r"\g<1>2020", reply.body)),
        "blank": lambda: Reply(200, _ABSTRACT.sub(r"\1\2", reply.body)),
        "ampersand": lambda: Reply(200, reply.body.replace("invented abstract", "R & D", 1)),
        "broken-record": lambda: Reply(200, reply.body.replace("invented abstract", "<open>", 1)),
        "short": lambda: Reply(200, _one_short(reply.body, endpoint)),
    }[fault]()


def _own_error(endpoint):
    return {
        "esearch": Reply(200, '{"esearchresult":{"ERROR":"Search Backend failed:\nlater"}}'),
        "efetch": Reply(400, "<eFetchResult><ERROR>Status: Timeout</ERROR></eFetchResult>"),
        "arxiv": Reply(200, wire.ARXIV_ERROR),
        "europepmc": Reply(200, '{"version":"6.9"}'),
        "datacite": Reply(200, '{"errors":[{"status":"502"}]}'),
    }.get(endpoint, Reply(200, "Too many connections"))


def _one_short(body, endpoint):
    if endpoint in ("efetch", "arxiv"):
        return re.sub(r"<(entry|PubmedArticle)>.*?</\1>", "", body, count=1, flags=re.S)
    del _rows_of(document := json.loads(body))[:1]
    return json.dumps(document)


def _rows_of(document):
    inner = document.get("esearchresult") or document.get("resultList") or document
    return next((inner[k] for k in ("idlist", "result", "collection", "data") if k in inner), [])


def _with_a_repeat(body, endpoint):
    """One record slips out, and another comes twice."""
    if endpoint in ("efetch", "arxiv"):
        return re.sub(r"<(entry|PubmedArticle)>.*?</\1>(<\1>.*?</\1>)", r"\2\2", body, count=1)
    rows = _rows_of(document := json.loads(body))
    # Never the same row on both hosts: that is a repeat in the feed itself, and is believed.
    may_slip = {"biorxiv-host": "02468", "medrxiv-host": "13579"}.get(endpoint)
    places = [n for n, row in enumerate(rows) if not may_slip or row["doi"][-1] in may_slip]
    for place in places[:1]:
        rows[place] = rows[place - 1]
    return json.dumps(document)


def edit_json(change):
    """A fault that lets `change` alter the parsed reply in place."""

    def fault(body):
        change(document := json.loads(body))
        return json.dumps(document)

    return fault
