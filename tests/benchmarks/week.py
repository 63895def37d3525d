"""The benchmarks' invented papers at real volume, and which of them each query must find."""

from collections import defaultdict
from datetime import UTC, datetime, time, timedelta
from functools import cache

from litcoach._model.days import days_between
from tests.benchmarks.knobs import scaled
from tests.benchmarks.pubmed_records import fill_out
from tests.fake.papers import MONDAY, WATCHLIST, Author

SUNDAY = MONDAY + timedelta(6)
TODAY = MONDAY + timedelta(9)  # the Wednesday after
NOW = datetime.combine(TODAY, time(12), UTC)

_PUBMED_HITS = 4500
# Papers a day, from Monday to Sunday. arXiv's are counted by the day of their announcement.
_DAILY = {
    "biorxiv": (250, 260, 240, 230, 255, 120, 115),
    "medrxiv": (68, 68, 68, 68, 68, 68, 68),
    "europepmc": (550, 550, 550, 550, 550, 125, 125),
    "arxiv": (1880, 1880, 1880, 1880, 1880, 0, 0),
}
_SHARE_ON_TOPIC = {"biorxiv": 0.4, "medrxiv": 0.4, "arxiv": 0.075}
_SHARE_HELD = 0.08  # by arXiv's moderators
_MAX_DAYS_HELD = 10
_ARXIV_CUT_OFF = time(18)  # in UTC, in summer
_ONE_WITH_A_LESS_THAN_IN = 700


class Literature:
    """Invented papers. Each is written to match one query of the watchlist, or none."""

    def __init__(self):
        self.papers = []
        self._author = Author()
        self._chance = self._author.random
        self.by_query = defaultdict(list)
        self._arxiv_count = 0

    def expected(self, query, *, sources=None, first=MONDAY, by_announcement=True):
        """Return the ids that a query must find from `first` to the week's Sunday."""
        ids = set()
        for paper in self.by_query[query]:
            day = paper.announced if by_announcement and paper.source == "arxiv" else paper.day
            if first <= day <= SUNDAY and (not sources or paper.source in sources):
                ids.add(paper.id)
        return ids

    def add_pubmed(self, count, queries, first=MONDAY, days=7):
        """Add records of real size, spread evenly over some days and the queries."""
        for number in range(scaled(count)):
            paper = self._add(
                "pubmed", first + timedelta(number % days), queries[number % len(queries)]
            )
            fill_out(paper, number)

    def add_preprints(self, first, last):
        """Add what bioRxiv and medRxiv post on some days."""
        for source in ("biorxiv", "medrxiv"):
            for day in _day_of_each_paper(source, first, last):
                self._add(source, day, self._query_or_none(source))

    def add_other_servers(self, first, last):
        """Add what Europe PMC indexes on some days. No query finds them, as none names it."""
        for day in _day_of_each_paper("europepmc", first, last):
            self._add("europepmc", day, None)

    def add_arxiv(self, first, last):
        """Add what arXiv announces on some days."""
        for announced in _day_of_each_paper("arxiv", first, last):
            self._arxiv_count += 1
            has_less_than = self._arxiv_count % _ONE_WITH_A_LESS_THAN_IN == 1
            # These all match after the "<", so a scan is incomplete unless it gets their whole text.
            query = (
                self._chance.choice(WATCHLIST) if has_less_than else self._query_or_none("arxiv")
            )
            paper = self._add("arxiv", announced, query)
            self._date_submission(paper, announced)
            if has_less_than:
                paper.abstract = paper.abstract.replace(". ", ". Below $T<T_c$ it holds. ", 1)

    def _add(self, source, day, query):
        paper = self._author.paper(source, day, _first_term(query) if query else "")
        self.papers.append(paper)
        self.by_query[query].append(paper)
        return paper

    def _query_or_none(self, source):
        if self._chance.random() < _SHARE_ON_TOPIC[source]:
            return self._chance.choice(WATCHLIST)
        return None

    def _date_submission(self, paper, announced):
        """Have a paper submitted at some moment from which it is announced on the day given."""
        last_day = _weekday_before(announced)
        opening = datetime.combine(_weekday_before(last_day), _ARXIV_CUT_OFF, UTC)
        cut_off = datetime.combine(last_day, _ARXIV_CUT_OFF, UTC)
        moment = opening + (cut_off - opening) * self._chance.random()
        if self._chance.random() < _SHARE_HELD:
            paper.held = self._chance.randint(1, _MAX_DAYS_HELD)
        paper.day = moment.date() - timedelta(paper.held)
        paper.time = f"{moment:%H:%M:%S}"


@cache
def last_week():
    """Return the week with its watchlist's PubMed hits, and arXiv's announcements until today."""
    week = Literature()
    week.add_preprints(MONDAY, SUNDAY)
    week.add_arxiv(MONDAY, TODAY)
    week.add_pubmed(_PUBMED_HITS, WATCHLIST)
    return week


def since(first):
    """Return every source's papers at real volume, from a day until today."""
    literature = Literature()
    days = (TODAY - first).days
    literature.add_preprints(first, TODAY - timedelta(1))
    literature.add_arxiv(first, TODAY)
    literature.add_pubmed(_PUBMED_HITS * days // 7, WATCHLIST, first, days)
    return literature


def _day_of_each_paper(source, first, last):
    for day in days_between(first, last):
        count = _DAILY[source][day.weekday()]
        if count:
            yield from [day] * scaled(count)


def _first_term(query):
    return query.replace('"', "").replace("|", "OR").split(" OR ")[0]


def _weekday_before(day):
    return day - timedelta(3 if day.weekday() == 0 else 1)
