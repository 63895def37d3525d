"""What each service answers when it is well. Searches evaluate the query that they are sent."""

import json
import re
import unicodedata
import zlib
from collections import defaultdict
from datetime import date
from fnmatch import fnmatchcase
from functools import cache, cached_property
from operator import is_

from tests.fake import wire

DATACITE_CEILING = 10_000
_UNKNOWN_NAMES = ('"cancer"[mh]',)
_TOKEN = re.compile(r'[()]|(?:"[^"]*"|\[[^\]]*\]|[^\s()"\[])+')


def details(papers, host, path, size):
    if one := re.fullmatch(r"/details/(\w+)/(10\..*)", path):
        rows = [wire.preprint_row(p) for p in papers if (p.source, p.key) == one.groups()]
        return 200, wire.details_page({"status": "ok" if rows else "no posts found"}, rows)
    server, first, last, cursor = re.match(r"/details/(\w+)/([\d-]+)/([\d-]+)/(\d+)", path).groups()
    days = date.fromisoformat(first), date.fromisoformat(last)
    posted = [p for p in papers if p.source == server and days[0] <= p.day <= days[1]]
    posted.sort(key=lambda p: zlib.crc32(f"{p.key}{host}".encode()[::-1]))  # each host's own order
    number = int if host == "medrxiv-host" else str
    if not (page := posted[int(cursor) :][:size]):
        return 200, wire.details_page({"status": "no posts found"}, [])
    message = {"status": "ok", "cursor": number(cursor), "count": len(page)}
    message["total"] = number(len(posted))
    return 200, wire.details_page(message, list(map(wire.preprint_row, page)))


@cache
def _plain_words(text):
    """As PubMed indexes: no accents, and Greek letters by name. It knows no variant or plural."""
    letters = unicodedata.normalize("NFKD", text.lower())
    letters = letters.translate(str.maketrans({"α": "alpha", "β": "beta", "κ": "kappa"}))
    return _spaced(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


@cache
def _stems(text):
    """As arXiv indexes: stemmed, with its accents, with 2.5 as one word, and _2 as another."""
    words = re.findall(r"\w+(?:(?<=\d)[.,](?=\d)\w+|'\w+)*", re.sub(r"['’]s\b", "", text.lower()))
    return _spaced(re.sub(r"(?<=...)(?:ation|ing|s)$", "", word) for word in words)


def _spaced(words):
    return f" {' '.join(words)} "


class _Index:
    """Finds a phrase, or a word's start before a *, in one field of the papers."""

    def __init__(self, papers, text_of, analyse):
        self._papers, self._text_of, self._analyse = papers, text_of, analyse

    @cached_property
    def _texts(self):
        return [self._analyse(self._text_of(paper)) for paper in self._papers]

    @cached_property
    def _places(self):
        places = defaultdict(list)
        for place, text in enumerate(self._texts):
            for word in set(text.split()):
                places[word].append(place)
        return places

    def having(self, text):
        if text.endswith("*"):  # it is matched against the stems, and is not stemmed itself
            return {
                n
                for word, places in self._places.items()
                if word.startswith(text[:-1])
                for n in places
            }
        wanted = self._analyse(text)
        return {
            n for n in self._places.get((wanted.split() or [""])[0], ()) if wanted in self._texts[n]
        }


_indexes = {}


def _index(papers, field, analyse):
    """Kept while the papers are the same, so that a benchmark does not time the fake."""
    text_of = {
        "ti": lambda p: p.title,
        "abs": lambda p: p.abstract,
        "doi": lambda p: p.doi,
        "uid": lambda p: p.key,
        "tw": lambda p: f"{p.title} | {p.abstract} | {p.keywords} | {p.wire.get('citation')}",
        "au": lambda p: " | ".join(f"{s} {''.join(wire.initials(g))}" for g, s in p.authors),
    }.get(field, lambda p: f"{p.title} | {p.abstract} | {p.keywords}")
    kept_for, index = _indexes.get((field, analyse), (None, None))
    if kept_for is not papers and not (
        kept_for and len(kept_for) == len(papers) and all(map(is_, kept_for, papers))
    ):
        index = _Index(papers, text_of, analyse)
    _indexes[field, analyse] = papers, index
    return index


def _where(papers, test):
    return {place for place, paper in enumerate(papers) if test(paper)}


def _evaluate(query, papers, select):
    """Operators nest to the right, as arXiv's do, so a missing bracket gives wrong hits."""
    tokens = _TOKEN.findall(
        re.sub(
            r"[a-z0-9 ]+(?=\[(?:1|last)?au\])",
            lambda m: re.sub(r"(?<=\w) (?=\w)", "-", m[0]),
            query,
        )
    )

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
    not_found = []

    def select(token):
        text, _, tag = token.rstrip("]").partition("[")
        if span := re.fullmatch(r"([\d/]+):([\d/]+)", text):
            first, last = (date(*map(int, day.split("/"))) for day in span.groups())
            field = {"crdt": "day", "mhda": "indexed"}.get(tag, "published")
            return _where(papers, lambda p: first <= (getattr(p, field) or p.day) <= last)
        if tag in ("uid", "doi"):
            return _index(papers, tag, _plain_words).having(text)
        if token == f'"{wire.JOURNAL.lower()}"[ta]':
            return _where(papers, lambda p: "journal" not in p.wire)
        if tag.partition(":")[0] not in ("ti", "tiab", "tw", "au"):
            if token in _UNKNOWN_NAMES:
                not_found.append(token)
            return _where(papers, lambda p: token.replace('"', "") in p.judged)
        if tag == "au":
            start = _plain_words(text).rstrip()
            return _where(
                papers,
                lambda p: any(
                    _plain_words(f"{s} {''.join(wire.initials(g))}").startswith(start)
                    for g, s in p.authors
                ),
            )
        if "~" not in tag and " " in text:
            return set()  # no invented phrase is in the phrase index
        return _index(papers, tag.partition(":")[0], _plain_words).having(text)

    pmids = [p.key for p in _evaluate(params["term"], papers, select)]
    start = int(params.get("retstart", 0))
    listed = pmids[:9999][start : start + int(params.get("retmax", 20))]
    result = {"count": str(len(pmids)), "retmax": str(len(listed)), "idlist": listed}
    if not_found:
        result["warninglist"] = {"phrasesignored": [], "quotedphrasesnotfound": not_found}
    return 200, json.dumps({"header": {"type": "esearch"}, "esearchresult": result})


def efetch(papers, params):
    pmids = set(params["id"].split(","))
    return 200, wire.pubmed_set(wire.pubmed_article(p) for p in papers if p.key in pmids)


def arxiv(papers, params):
    papers = [p for p in papers if p.source == "arxiv"]
    if params.get("id_list"):  # Some clients send it blank beside a search.
        hits = [p for p in papers if p.key in params["id_list"].split(",")]
        return 200, wire.arxiv_feed(len(hits), map(wire.arxiv_entry, hits))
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
        return _index(papers, field, _stems).having(text)

    hits = _evaluate(params["search_query"], papers, select)
    return 200, wire.arxiv_feed(len(hits), map(wire.arxiv_entry, hits[start : start + size]))


def europepmc(papers, params):
    pmids = {p.doi: p.key for p in papers if p.source == "pubmed" and p.doi}
    firsts = [p for p in papers if p.source in ("biorxiv", "medrxiv") and p.version == 1]
    papers = firsts + [p for p in papers if p.source == "europepmc"]
    places = {f'"{paper.key.lower()}"': {place} for place, paper in enumerate(papers)}

    def select(token):
        field, _, text = token.partition(":")
        if field in ("FIRST_PDATE", "FIRST_IDATE"):
            first, last = map(date.fromisoformat, re.findall(r"[\d-]{10}", text))
            return _where(papers, lambda p: first <= p.day <= last)
        if field == "DOI":
            return places.get(text, set())
        if field in ("TITLE_ABS", "AUTH"):
            return _index(papers, {"AUTH": "au"}.get(field, field), _plain_words).having(text)
        return _where(papers, lambda p: text == "PPR" or text.lower() == f'"{p.source}"')

    wanted, *unwanted = params["query"].split(" NOT ")
    places_left_out = set().union(*map(select, unwanted))
    hits = _evaluate(wanted, papers, lambda token: select(token) - places_left_out)
    start = int(params["cursorMark"].replace("*", "0"))
    page = [
        wire.europepmc_result(p, pmids.get(p.doi)) for p in hits[start:][: int(params["pageSize"])]
    ]
    reply = {"hitCount": len(hits), "nextCursorMark": str(start + len(page))}
    return 200, json.dumps(reply | {"resultList": {"result": page}})


def datacite(papers, params):
    listed = _datacite_hits([p for p in papers if p.source == "arxiv" and not p.is_lost], params)
    size = min(int(params.get("page[size]", 25)), 1000)
    links = {}
    if "page[cursor]" in params:
        start = int(params["page[cursor]"].removeprefix("at")) - 1
        if start + size < len(listed):
            links["next"] = f"https://elsewhere.invalid/dois?page%5Bcursor%5D=at{start + size + 1}"
    else:
        number = int(params.get("page[number]", 1))
        start = min((number - 1) * size, DATACITE_CEILING - size)  # The last page repeats.
        if params.get("sort") == "name":
            listed.sort(key=lambda p: p.key)
        else:  # By the last update, which shifts from one page to the next.
            listed.sort(key=lambda p: zlib.crc32(f"{number}{p.key}".encode()))
    fields = set(params["fields[dois]"].split(","))
    if params.get("detail") != "true":
        fields.discard("xml")
    page = [wire.datacite_record(paper, fields) for paper in listed[start : start + size]]
    return 200, json.dumps({"data": page, "meta": {"total": len(listed)}, "links": links})


def _datacite_hits(papers, params):
    if "ids" in params:
        numbers = {doi.removeprefix("10.48550/arxiv.") for doi in params["ids"].split(",")}
        return [p for p in papers if p.key in numbers]
    spans = re.findall(r"(\w+):\[(\S+)T00:00:00Z TO (\S+)T23:59:59Z\]", params["query"])
    first, last = map(date.fromisoformat, spans[0][1:])
    listed = [p for p in papers if p.day <= last and first <= p.announced <= last]
    if all(field != "created" for field, _, _ in spans):
        listed = [p for p in listed if p.wire.get("attributes", {}).get("registered", True)]
    return listed


def pondrxiv(papers, path):
    """The service of tests/example_source.py."""
    own = (p for p in papers if p.source == "pondrxiv" and path == f"/{p.day}")
    rows = [{"doi": p.key, "title": p.title, "by": "Heron AB", "text": p.abstract} for p in own]
    return 200, json.dumps({"papers": rows})
