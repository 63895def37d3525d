"""The ways in which the fake misbehaves. A fault is one of these names, a status, or a function."""

import json
import re
from dataclasses import dataclass, field

from tests.fake import wire

SECRET = "192.0.2.99"  # NCBI echoes the caller's address or key in its refusals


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
        "short": lambda: Reply(200, _one_short(reply.body, endpoint)),
    }[fault]()


def _own_error(endpoint):
    return {
        "esearch": Reply(200, '{"esearchresult":{"ERROR":"Search Backend failed:\nlater"}}'),
        "efetch": Reply(400, "<eFetchResult><ERROR>Status: Timeout</ERROR></eFetchResult>"),
        "arxiv": Reply(200, wire.ARXIV_ERROR),
        "europepmc": Reply(200, '{"version":"6.9"}'),
    }.get(endpoint, Reply(200, "Too many connections"))


def _one_short(body, endpoint):
    if endpoint in ("efetch", "arxiv"):
        return re.sub(r"<(entry|PubmedArticle)>.*?</\1>", "", body, count=1, flags=re.S)
    document = json.loads(body)
    inner = document.get("esearchresult") or document.get("resultList") or document
    del (inner.get("idlist") or inner.get("result") or inner.get("collection") or [])[:1]
    return json.dumps(document)


def edit_json(change):
    """A fault that lets `change` alter the parsed reply in place."""

    def fault(body):
        change(document := json.loads(body))
        return json.dumps(document)

    return fault
