"""Seeded scans under random faults, and the check that they lost nothing in silence."""

import random
import re
from dataclasses import dataclass
from datetime import date, timedelta

from litcoach._api.answers import answer, answer_watchlist
from tests.fake import Invented
from tests.fake.faults import Reply, spoiled
from tests.fake.papers import MONDAY, arxiv_filler, many
from tests.support import SOURCES, ids

REFUSED_QUERY = "NF-kappaB"  # PubMed answers 400 to any search that holds it
QUERIES = ("organoid", "quillwort", "hornwort", REFUSED_QUERY)  # Each paper matches one.

_LAST_DAY = MONDAY + timedelta(2)
# By submission, a recent window reads arXiv from the feed, and an old one searches.
_TODAYS = (date(2026, 6, 10), date(2026, 9, 1))
_PREFIXES = {"biorxiv": "10.64898/2026.05.20.1", "medrxiv": "10.64898/2026.05.20.2"}
_PREFIXES |= {"pubmed": "903", "arxiv": "2605."}
_COUNTS = {"biorxiv": 36, "medrxiv": 12, "pubmed": 48, "arxiv": 36}

_FILLER_A_DAY = 110  # enough for a day with a few papers to look thin

_TARGETS = (*SOURCES, "biorxiv-host", "medrxiv-host", "esearch", "efetch", "europepmc", "datacite")
_FAULTS = (400, 403, 406, 429, 500, 502, 503, "empty", "html", "error", "short", "short", "cut", "reset")  # fmt: skip
_DOUBTFUL = ("repeat", "low-total", "other-day", "blank", "ampersand", "broken-record")
_STALLS = ("hang", "drip", "drip-headers")
# By what marks a record. In a smaller reply, litcoach takes blank abstracts for papers that have
# none, and so misses those that match only there. The soak does not try that case.
_MIN_RECORDS_TO_BLANK = {"<PubmedArticle>": 10, '"jatsxml"': 3}


@dataclass
class Case:
    """One scan or batch, and the papers that it is made over."""

    seed: int
    today: date
    arxiv_date: str
    queries: list[str]
    papers: dict[str, list[Invented]]  # by the query that they match

    @classmethod
    def of(cls, seed):
        """Make a seed's case. Any 16 seeds in a row have every kind of window with every batch."""
        batches = (QUERIES[:1], QUERIES[:3], QUERIES[1:2], QUERIES)
        today = _TODAYS[seed // 2 % 2]
        arxiv_date = ("submitted", "announced")[seed % 2]
        queries = list(batches[seed // 4 % 4])
        chance = random.Random(seed)
        chance.shuffle(queries)
        return cls(seed, today, arxiv_date, queries, _invent_papers(chance, today))

    def set_up(self, upstream, clock):
        """Give the fake the papers, and the clock the day of the scan."""
        clock.set(f"{self.today}T12:00")
        upstream.page_sizes = {"medrxiv-host": 10, "biorxiv-host": 6}  # Few papers fill pages.
        upstream.add(*arxiv_filler())
        for papers in self.papers.values():
            upstream.papers += papers
        if self.seed % 3 == 0:
            _lose_feed_days(upstream, random.Random(self.seed))

    def run(self, runtime):
        """Return the response to each query."""
        window = {"window_from": str(MONDAY), "window_to": str(_LAST_DAY)}
        fields = window | {"arxiv_categories": None, "arxiv_date": self.arxiv_date}
        if len(self.queries) == 1:
            return {self.queries[0]: answer(fields | {"query": self.queries[0]}, runtime)[0]}
        results = answer_watchlist(fields | {"queries": self.queries}, runtime)["results"]
        return {result["query"]: result["response"] for result in results}

    def expected(self, query):
        """Return the papers that a query should find."""
        in_window = []
        for paper in self.papers[query]:
            is_by_announcement = paper.source == "arxiv" and self.arxiv_date == "announced"
            day = paper.announced if is_by_announcement else paper.day
            if MONDAY <= day <= _LAST_DAY:
                in_window.append(paper)
        return in_window

    def silent_losses(self, responses):
        """Return each query and source whose papers are missing, though no warning says so."""
        losses = []
        for query in self.queries:
            for source in _silent_sources(responses[query], self.expected(query)):
                losses.append(f"{query} in {source}")
        return losses


def _invent_papers(chance, today):
    """Return papers by the query that they match. Their ids depend on nothing but the seed."""
    by_query = {query: [] for query in QUERIES}
    for source, count in _COUNTS.items():
        for number in range(count):
            query = QUERIES[number % len(QUERIES)]
            # DataCite cuts the text at this "<", and the query's term goes with it.
            opening = "Below $T<T_c$" if chance.random() < 0.25 else "In a lake"
            paper = Invented(
                source,
                title=f"Study {number} of {source}",
                abstract=f"An invented abstract, number {number}. {opening} we see {query} at work.",
                day=MONDAY + timedelta(chance.randint(0, 2)),
                key=f"{_PREFIXES[source]}{number:05}",
                version=chance.choice((1, 1, 2)),
            )
            if source == "arxiv":
                _vary_submission(paper, chance)
            # The fake knows no time, so it must not be given what is not public yet.
            if source != "arxiv" or paper.announced <= today:
                by_query[query].append(paper)
    return by_query


def _lose_feed_days(upstream, chance):
    """Have DataCite lack one or two weekdays' papers, or all but a few of them."""
    for day in range(-9, 7):
        fields = {"title": "Filler", "abstract": "Nothing.", "authors": [("A", "Heron")]}
        upstream.add(*many("arxiv", _FILLER_A_DAY, day=MONDAY + timedelta(day), **fields))
    for day in chance.sample(range(4), chance.randint(1, 2)):
        papers = [paper for paper in upstream.papers if paper.source == "arxiv"]
        announced = [paper for paper in papers if paper.announced == MONDAY + timedelta(day)]
        chance.shuffle(announced)
        for paper in announced[chance.choice((0, 0, 1, 5)) :]:
            paper.is_lost = True


def _vary_submission(paper, chance):
    """Have some papers submitted before the window or after the cut-off, and some held."""
    paper.day -= timedelta(chance.choice((0, 0, 0, 4)))
    paper.time = chance.choice(("12:00:00", "12:00:00", "23:30:00"))
    paper.held = chance.choice((0, 0, 0, 0, 1, 3, 6, 40))


def unleash(upstream, seed):
    """Make the fake misbehave in a few ways that the seed chooses."""
    chance = random.Random(seed)
    upstream.reset()
    upstream.fail("esearch", 400, when=lambda call: "kappa" in call.params["term"].lower())
    # Asking again finds out one empty feed. An outage in which all is called empty it cannot.
    upstream.fail(
        chance.choice(("arxiv", "datacite", "medrxiv-host")), "none", times=chance.randint(0, 1)
    )
    for _ in range(chance.randint(1, 6)):
        share, dice = chance.choice((0.2, 0.5, 1)), random.Random(chance.random())
        target = chance.choice(_TARGETS)
        fault = chance.choice(_FAULTS * 2 + _DOUBTFUL * 3 + _STALLS)
        upstream.fail(
            target,
            _blank_unless_small if fault == "blank" else fault,
            times=chance.choice((1, 3, None, None)),
            when=lambda _, share=share, dice=dice: dice.random() < share,
        )


def _blank_unless_small(body):
    for mark, minimum in _MIN_RECORDS_TO_BLANK.items():
        if 0 < body.count(mark) < minimum:
            return body
    return spoiled(Reply(200, body), "blank", endpoint=None)


def _silent_sources(response, expected):
    if response["status"] == "error":
        statuses = [report["status"] for report in response["sources"].values()]
        return [] if statuses.count("failed") >= 3 else ["an error with two sources alive"]
    found = ids(response)
    silent = set()
    for paper in expected:
        is_told = _is_named(paper, response) or _is_reported(paper.source, response)
        if paper.id not in found and not is_told:
            silent.add(paper.source)
    return sorted(silent)


def _is_named(paper, response):
    whole_id = re.compile(rf"{re.escape(paper.id)}(?!\d)")
    return any(whole_id.search(warning) for warning in response["warnings"])


def _is_reported(source, response):
    """Return whether the response, the source's report and a warning all say that it fell short."""
    return (
        response["status"] == "partial"
        and response["sources"][source]["status"] != "ok"
        and any(warning.startswith(f"source {source} ") for warning in response["warnings"])
    )
