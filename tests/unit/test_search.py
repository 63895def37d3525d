"""The shared search, over a service that is a table of which clause finds what on which day."""

from datetime import date, timedelta
from itertools import product
from string import ascii_lowercase

import pytest

from litcoach._io.clock import Clock, Deadline
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._query.asking.clauses import any_of
from litcoach._sources.search import Listing, Search
from litcoach._sources.search_parts import (
    CEILING,
    MAX_HITS,
    SearchPart,
    split_after_failure,
    split_by_askers,
    split_by_clauses,
    split_by_days,
    split_under_ceiling,
)
from litcoach._sources.shared_search import SharedSearch

DAYS = [date(2026, 6, 1) + timedelta(offset) for offset in range(30)]


def cells(*parts):
    """Return every pair of a clause and a day, as often as the parts ask for it."""
    return sorted(cell for part in parts for cell in product(part.clauses, part.days))


@pytest.mark.parametrize(("day_count", "count"), list(product((1, 2, 7, 10, 30), (2, 3, 4, 40))))
def test_splitting_by_days_keeps_every_day_once(day_count, count):
    part = SearchPart(["a", "b"], DAYS[:day_count])
    parts = split_by_days(part, count)
    assert cells(*parts) == cells(part)
    assert len(parts) >= min(count, day_count)
    assert parts[0].days[-1] == part.days[-1]


@pytest.mark.parametrize("split", [split_by_clauses, split_after_failure])
@pytest.mark.parametrize("clauses", ["ab", "abc", "abcd", "abcdefg"])
def test_splitting_by_clauses_keeps_every_clause_once(split, clauses):
    part = SearchPart(list(clauses), DAYS[:2])
    assert cells(*split(part)) == cells(part)
    assert all(0 < len(smaller.clauses) < len(clauses) for smaller in split(part))


@pytest.mark.parametrize(
    ("clauses", "day_count", "total", "is_shared", "shapes"),
    [
        ("ab", 2, CEILING + 1, True, [(2, 1), (2, 1)]),
        ("ab", 1, CEILING + 1, False, [(1, 1), (1, 1)]),
        ("ab", 2, MAX_HITS + 1, True, [(1, 2), (1, 2)]),
        ("ab", 2, MAX_HITS + 1, False, [(2, 1), (2, 1)]),
        ("a", 1, CEILING + 1, False, []),
    ],
)
def test_part_over_the_ceiling(clauses, day_count, total, is_shared, shapes):
    part = SearchPart(list(clauses), DAYS[:day_count])
    parts = split_under_ceiling(part, total, is_shared=is_shared)
    assert [(len(part.clauses), len(part.days)) for part in parts] == shapes


class Table(Search):
    """Each clause has `hits[clause]` hits a day. `fault` may give an error for some clauses."""

    room = 1000

    def __init__(self, hits, fault=lambda clauses: None, *, lists_first=False):
        self.hits, self.fault, self.lists_first, self.sent = hits, fault, lists_first, []

    def text(self, clauses, days):
        return clauses

    def seconds_to_read(self, total):
        return total / 1000

    def ping(self, days):
        self.sent.append(["ping"])
        if error := self.fault(["ping"]):
            raise error

    def open(self, text, days):
        self.sent.append(clauses := text.strip("()").split(" OR "))
        error = self.fault(clauses)
        if error and not self.lists_first:
            raise error
        found = [(c, day, n) for c, day in product(clauses, days) for n in range(self.hits[c])]

        def pages():
            yield found[: 1 if error else CEILING]
            if error:
                raise error

        return Listing(len(found), pages(), fetched_at=1.0)


def run(table, days, *queries, seconds=3000):
    """Each query is a string of one-letter clauses. Return what each got, and its coverage."""
    shared = SharedSearch(
        table, {query: any_of(query) for query in queries}, days, Deadline(Clock(), seconds)
    )
    found = {query: set() for query in queries}
    for items, askers in shared.pages():
        for query in askers:
            found[query].update(item for item in items if item[0] in query)
    return found, shared.coverage


@pytest.mark.parametrize(("daily", "day_count"), [(1, 7), (2000, 7), (1300, 11), (6000, 1)])
def test_every_hit_comes_however_the_search_is_split(daily, day_count):
    found, coverage = run(Table({"a": daily, "b": daily}), DAYS[:day_count], "a", "ab")
    assert len(found["a"]) == daily * day_count
    assert len(found["ab"]) == 2 * daily * day_count
    assert coverage["ab"].shortfalls == []


def test_one_clause_on_one_day_over_the_ceiling_says_so():
    found, coverage = run(Table({"a": CEILING + 1}), DAYS[:1], "a")
    [shortfall] = coverage["a"].shortfalls
    assert len(found["a"]) == CEILING
    assert shortfall.days == ["2026-06-01"]
    assert not shortfall.retryable


def test_days_past_the_limit_on_hits_are_named_and_are_the_oldest():
    found, coverage = run(Table({"a": 9000, "b": 1}), DAYS[:8], "a", "b")
    unread = [day for shortfall in coverage["a"].shortfalls for day in shortfall.days]
    assert sorted(unread) == ["2026-06-01", "2026-06-02"]
    assert len(found["a"]) == 6 * 9000
    assert coverage["b"].shortfalls == []


def test_hits_of_a_shared_search_count_against_no_query():
    table = Table({"a": 1000, "b": 1, "c": 800, "d": 800})
    table.room = len("(a OR b)") + 2  # so that b shares a search with a, and c and d have their own
    found, coverage = run(table, DAYS, "a", "bcd")
    assert ["a", "b"] in table.sent
    assert len(found["bcd"]) == 1601 * 30 < MAX_HITS
    assert coverage["bcd"].shortfalls == []


def test_result_is_as_old_as_its_listing():
    _, coverage = run(Table({"a": 1, "b": 1}), DAYS[:1], "a", "b")
    assert [each.as_of for each in coverage.values()] == [1.0, 1.0]


def test_search_that_fails_for_its_size_is_read_in_parts():
    too_long = UpstreamError("HTTP 414", try_smaller=True)
    table = Table(dict.fromkeys("abcdef", 1), lambda clauses: len(clauses) > 1 and too_long)
    found, coverage = run(table, DAYS[:1], "abcdef")
    assert len(found["abcdef"]) == 6
    assert coverage["abcdef"].shortfalls == []


@pytest.mark.parametrize("try_smaller", [False, True])
def test_outage_fails_every_query_after_a_few_requests(try_smaller):
    table = Table({}, lambda _: UpstreamError("down", try_smaller=try_smaller))
    _, coverage = run(table, DAYS[:1], *"abcdefghijkl")
    assert all(own.has_failed for own in coverage.values())
    assert all(own.expected is None for own in coverage.values())
    assert len(table.sent) <= 4


def test_listing_that_breaks_off_is_partial_and_counts_what_came():
    table = Table({"a": 5}, lambda _: DoubtfulReply("short"), lists_first=True)
    _, coverage = run(table, DAYS[:1], "a")
    assert [shortfall.cause for shortfall in coverage["a"].shortfalls] == [
        "1 of 5 hits read (short)"
    ]
    assert not coverage["a"].has_failed


@pytest.mark.parametrize(
    ("askers", "halves"), [("111", []), ("112", ["ab", "c"]), ("1213", ["ac", "bd"])]
)
def test_splitting_by_askers_keeps_each_ones_clauses_together(askers, halves):
    clauses = "abcd"[: len(askers)]
    parts = split_by_askers(SearchPart(clauses, DAYS), dict(zip(clauses, askers, strict=True)))
    assert ["".join(part.clauses) for part in parts] == halves


@pytest.mark.parametrize("refused", ["a", "h", "ah", "abc", "bdfh", "abcdefg"])
@pytest.mark.parametrize(
    "error",
    [
        UpstreamError("HTTP 400", retryable=False, try_smaller=True),
        UpstreamError("HTTP 403", retryable=False),
        UpstreamError("the backend failed", try_smaller=True),
    ],
    ids=str,
)
def test_refused_term_fails_only_its_own_query(refused, error):
    table = Table(dict.fromkeys("abcdefgh", 1), lambda sent: set(sent) & set(refused) and error)
    found, coverage = run(table, DAYS[:1], *"abcdefgh")
    assert {query for query in coverage if coverage[query].shortfalls} == set(refused)
    assert {query for query in found if not found[query]} == set(refused)


def test_query_whose_every_clause_is_refused_is_soon_given_up():
    refusal = UpstreamError("HTTP 400", retryable=False, try_smaller=True)
    table = Table({"Z": 1}, lambda sent: sent not in (["Z"], ["ping"]) and refusal)
    _, coverage = run(table, DAYS[:1], ascii_lowercase, "Z")
    assert coverage[ascii_lowercase].has_failed
    assert coverage["Z"].shortfalls == []
    assert len(table.sent) < 20


def pages_in_order(hits, seconds):
    """Return the queries that each page was read for."""
    clauses = {query: query for query in hits}
    shared = SharedSearch(Table(hits), clauses, DAYS[:2], Deadline(Clock(), seconds))
    return ["".join(sorted(askers)) for _, askers in shared.pages()]


@pytest.mark.parametrize(
    ("hits", "seconds", "order"),
    [
        ({"a": 4000, "b": 2, "c": 1000, "d": 2}, 600, ["abcd"] * 2),
        ({"a": 4000, "b": 2, "c": 1000, "d": 2}, 3, ["b", "d", "c", "a"]),
        ({"a": 4000, "b": 2, "c": 2, "d": 2}, 3, ["b", "cd", "a"]),
        ({"a": 9000, "b": 2}, 3, ["b", "a", "a"]),
    ],
)
def test_queries_with_the_fewest_hits_come_first_when_time_is_short(hits, seconds, order):
    assert sorted(pages_in_order(hits, seconds)[:2]) == sorted(order[:2])
    assert pages_in_order(hits, seconds)[2:] == order[2:]
