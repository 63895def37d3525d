"""A scan under random faults, and the check that it lost nothing in silence."""

import random
from datetime import date

from tests.fake import Invented
from tests.support import SOURCES, ids, ids_of

WINDOW = {"window_from": "2026-06-01", "window_to": "2026-06-03"}
_TARGETS = (*SOURCES, "biorxiv-host", "medrxiv-host", "esearch", "efetch", "europepmc", "datacite")
_FAULTS = (400, 403, 406, 429, 500, 503, "empty", "html", "error", "short", "short", "cut", "reset")
_DOUBTFUL = ("repeat", "low-total", "other-day", "blank", "ampersand", "broken-record")
_STALLS = ("hang", "drip", "drip-headers")


def request(seed):
    """Every other scan reads arXiv by announcement day."""
    return WINDOW | {"arxiv_date": ("submitted", "announced")[seed % 2]}


def papers():
    chance = random.Random(0)
    counts = {"biorxiv": 36, "medrxiv": 12, "pubmed": 24, "arxiv": 12}
    last_days = {"arxiv": 2}  # so that all are announced within the window too
    return [
        Invented(
            source,
            day=date(2026, 6, chance.randint(1, last_days.get(source, 3))),
            version=chance.choice((1, 1, 2)),
        )
        for source, number in counts.items()
        for _ in range(number)
    ]


def unleash(upstream, seed):
    chance = random.Random(seed)
    upstream.reset()
    upstream.page_sizes = {"medrxiv-host": 10, "biorxiv-host": 6}  # so that few papers fill pages
    # Asking again finds out one empty feed. An outage in which all is called empty it cannot.
    upstream.fail(
        chance.choice(("arxiv", "datacite", "medrxiv-host")), "none", times=chance.randint(0, 1)
    )
    for _ in range(chance.randint(1, 6)):
        share, dice = chance.choice((0.2, 0.5, 1)), random.Random(chance.random())
        upstream.fail(
            chance.choice(_TARGETS),
            chance.choice(_FAULTS * 2 + _DOUBTFUL * 3 + _STALLS),
            times=chance.choice((1, 3, None, None)),
            when=lambda _, share=share, dice=dice: dice.random() < share,
        )


def silent_losses(response, papers):
    """Sources whose papers are missing although the response does not say so."""
    if response["status"] == "error":
        failed = [
            name for name, report in response["sources"].items() if report["status"] == "failed"
        ]
        return [] if len(failed) >= 3 else ["an error with two sources alive"]
    dropped = {w.split()[2].rstrip(":") for w in response["warnings"] if w.startswith("dropped")}
    return [
        source
        for source in SOURCES
        if ids_of(p for p in papers if p.source == source) - ids(response) - dropped
        and not (
            response["status"] == "partial"
            and response["sources"][source]["status"] != "ok"
            and any(warning.startswith(f"source {source} ") for warning in response["warnings"])
        )
    ]
