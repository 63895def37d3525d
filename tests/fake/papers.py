"""Invented papers. Their authors are named after birds, and their text is random."""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from itertools import accumulate, count

MONDAY = date(2026, 6, 1)
WATCHLIST = [
    "protein language model", '"large language model" OR LLM', "machine learning",
    "graph neural network OR GNN", "single-cell sequencing | scRNA-seq", "CRISPR OR base editing",
    "Parkinson's disease", "β-catenin", "TNF-alpha", "NF-κB", "influenza OR H5N1",
    "spatial proteomics", "organoid", "gut microbiome", "reinforcement learning", "malaria vaccine",
    "tumour microenvironment", "cryo-EM", "antibiotic resistance", "RNA",
]  # fmt: skip

_numbers = count(100_001)


@dataclass
class Invented:
    source: str
    title: str = ""
    abstract: str | None = None
    day: date = MONDAY
    authors: list[tuple[str, str]] | None = None  # given names and surname; a group has no given
    key: str = ""  # DOI, PMID or arXiv id
    version: int = 1
    doi: str = ""  # a journal's
    categories: tuple[str, ...] = ("cs.LG",)
    keywords: str = ""
    time: str = "12:00:00"
    published: date | None = None
    indexed: date | None = None  # when PubMed gave it its headings, if that was later
    held: int = 0  # days in arXiv's moderation
    is_lost: bool = False  # whether DataCite's index lacks it
    judged: tuple[str, ...] = ()  # what PubMed files it under, such as "review[pt]"
    wire: dict = field(default_factory=dict)  # row fields to override, or XML to add, by place

    def __post_init__(self):
        number = next(_numbers)
        self.title = self.title or f"Organoid study {number}"
        if self.abstract is None:
            self.abstract = f"An invented abstract, number {number}."
        if self.authors is None:
            self.authors = [("Ann B", "Heron"), ("Cy", "Plover")]
        self.key = self.key or {
            "pubmed": f"90{number}",
            "europepmc": f"10.5555/pond-{number}/v{self.version}",
            "arxiv": f"{2606 + number // 100_000 - 1}.{number % 100_000:05}",
        }.get(self.source, f"10.64898/2026.05.20.{number}")

    @property
    def id(self):
        return {"pubmed": "PMID:", "arxiv": "arxiv:"}.get(self.source, "") + self.key

    @property
    def announced(self):
        """On arXiv, in summer: the weekday after the weekday cut-off that it meets."""
        return _announced(self.day, self.held + (self.time >= "18"))


@cache  # The fake asks this of every paper, for every page of DataCite.
def _announced(submitted, days_late):
    cut_off = _weekday_from(submitted + timedelta(days_late))
    return _weekday_from(cut_off + timedelta(1))


def _weekday_from(day):
    return day + timedelta(7 - day.weekday() if day.weekday() > 4 else 0)


def arxiv_filler(first=MONDAY - timedelta(7), days=60):
    """A paper a day that matches nothing, so that no weekday looks like an outage of DataCite."""
    return [Invented("arxiv", f"Filler {n}", "Nothing.", first + timedelta(n)) for n in range(days)]


def many(source, number, **fields):
    return [Invented(source, **fields) for _ in range(number)]


def one_of_each():
    return [Invented(source) for source in ("biorxiv", "medrxiv", "pubmed", "arxiv")]


class Author:
    """Writes papers whose word frequencies and lengths are like real ones'."""

    def __init__(self, seed=0):
        self.random = chance = random.Random(seed)
        syllables = [c + v for c in "bcdfglmnprstv" for v in ("a", "e", "i", "o", "u", "er", "in")]
        words = {"".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(30_000)}
        self.words = sorted(words, key=lambda word: (len(word) // 4, word[::-1]))
        self.weights = list(accumulate(1 / rank for rank in range(5, len(words) + 5)))
        self.surnames = [word.title() for word in chance.sample(self.words[2000:], 8000)]

    def text(self, length):
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=length))

    def paper(self, source, day, topic=""):
        chance = self.random
        sentences = [self.text(chance.randint(20, 36)).capitalize() for _ in range(11)]
        sentences[3] += f" {topic}"
        authors = [(chance.choice("ABCDEFGH"), s) for s in chance.sample(self.surnames, 8)]
        abstract = ". ".join(sentences) + "."
        # Real titles end in a noun. The commonest words here are as short as "of" and "a".
        title = f"{self.text(12)} {chance.choice(self.words[2000:])}".capitalize()
        return Invented(source, title, abstract, day, authors)
