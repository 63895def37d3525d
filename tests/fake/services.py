"""What each service answers when it is well. Searches evaluate the query that they are sent."""

import json
import re
import unicodedata
import zlib
from datetime import date
from fnmatch import fnmatchcase
from functools import cache

from tests.fake import wire

_TOKEN = re.compile(r'[()]|(?:"[^"]*"|\[[^\]]*\]|[^\s()"\[])+')


def details(papers, host, path):
    server, first, last, cursor = re.match(r"/details/(\w+)/([\d-]+)/([\d-]+)/(\d+)", path).groups()
    days = date.fromisoformat(first), date.fromisoformat(last)
    posted = [p for p in papers if p.source == server and days[0] <= p.day <= days[1]]
    posted.sort(key=lambda p: zlib.crc32(f"{p.key}{host}".encode()[::-1]))  # each host's own order
    size, number = (100, int) if host == "medrxiv-host" else (30, str)
    if not (page := posted[int(cursor) :][:size]):
        return 200, wire.details_page({"status": "no posts found"}, [])
    message = {"status": "ok", "cursor": number(cursor), "count": len(page)}
    message["total"] = number(len(posted))
    return 200, wire.details_page(message, list(map(wire.preprint_row, page)))


@cache
def _words(text, *, name_greek):
    """Like the services, it knows no spelling variant or plural."""
    letters = unicodedata.normalize("NFKD", text.lower())
    if name_greek:
        letters = letters.translate(str.maketrans({"α": "alpha", "β": "beta", "κ": "kappa"}))
    words = re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))
    return f" {' '.join(words)} "


def _having(papers, phrase, text_of, *, name_greek=False):
    wanted = _words(phrase, name_greek=name_greek)
    return _where(papers, lambda p: wanted in _words(text_of(p), name_greek=name_greek))


def _where(papers, test):
    return {place for place, paper in enumerate(papers) if test(paper)}


def _evaluate(query, papers, select):
    """Operators nest to the right, as arXiv's do, so a missing bracket gives wrong hits."""
    tokens = _TOKEN.findall(query)

    def group():
        operands, operators = [], []
        while True:
            token = tokens.pop(0)
            operands.append(group() if token == "(" else select(token))
            if not tokens or (operator := tokens.pop(0)) == ")":
                break
            operators.append({"AND": set.intersection, "OR": set.union}[operator])
        hits = operands.pop()
        while operands:
            hits = operators.pop()(operands.pop(), hits)
        return hits

    return [papers[place] for place in sorted(group())]


def esearch(papers, params):
    papers = [p for p in papers if p.source == "pubmed"]

    def select(token):
        text, _, tag = token.rstrip("]").partition("[")
        if span := re.fullmatch(r"([\d/]+):([\d/]+)", text):
            first, last = (date(*map(int, day.split("/"))) for day in span.groups())
            day_of = (lambda p: p.day) if tag == "crdt" else (lambda p: p.published or p.day)
            return _where(papers, lambda p: first <= day_of(p) <= last)
        if tag == "tiab" and " " in text:
            return set()  # no invented phrase is in the phrase index
        return _having(
            papers, text, lambda p: f"{p.title} {p.abstract} {p.keywords}", name_greek=True
        )

    pmids = [p.key for p in _evaluate(params["term"], papers, select)]
    start = int(params.get("retstart", 0))
    listed = pmids[:9999][start : start + int(params.get("retmax", 20))]
    result = {"count": str(len(pmids)), "retmax": str(len(listed)), "idlist": listed}
    return 200, json.dumps({"header": {"type": "esearch"}, "esearchresult": result})


def efetch(papers, params):
    pmids = set(params["id"].split(","))
    return 200, wire.pubmed_set(wire.pubmed_article(p) for p in papers if p.key in pmids)


def arxiv(papers, params):
    papers = [p for p in papers if p.source == "arxiv"]
    start, size = int(params["start"]), int(params["max_results"])
    if not 0 < size <= 2000 or start + size > 10_000:
        return 500, wire.ARXIV_ERROR

    def select(token):
        field, _, text = token.partition(":")
        if field == "submittedDate":
            first, last = (f"{stamp}00" for stamp in re.findall(r"\d{12}", text))
            return _where(papers, lambda p: first <= re.sub(r"\D", "", f"{p.day}{p.time}") <= last)
        if field == "cat":
            return _where(papers, lambda p: any(fnmatchcase(code, text) for code in p.categories))
        fields = {"ti": lambda p: p.title, "abs": lambda p: p.abstract}
        text_of = fields.get(field, lambda p: f"{p.title} {p.abstract}")
        stemmed = _having(papers, text.rstrip('"') + "ing", text_of)  # a stemmer's surplus hits
        return stemmed | _having(papers, text, text_of)

    hits = _evaluate(params["search_query"], papers, select)
    return 200, wire.arxiv_feed(len(hits), map(wire.arxiv_entry, hits[start : start + size]))


def europepmc(papers, params):
    papers = [p for p in papers if p.source.endswith("rxiv") and p.version == 1]

    def select(token):
        field, _, text = token.partition(":")
        if field == "FIRST_PDATE":
            first, last = map(date.fromisoformat, re.findall(r"[\d-]{10}", text))
            return _where(papers, lambda p: first <= p.day <= last)
        if field == "TITLE_ABS":
            return _having(papers, text, lambda p: f"{p.title} {p.abstract}")
        return _where(papers, lambda p: text == "PPR" or text.lower() == f'"{p.source}"')

    hits = _evaluate(params["query"], papers, select)
    start = int(params["cursorMark"].replace("*", "0"))
    page = list(map(wire.europepmc_result, hits[start : start + int(params["pageSize"])]))
    reply = {"hitCount": len(hits), "nextCursorMark": str(start + len(page))}
    return 200, json.dumps(reply | {"resultList": {"result": page}})
