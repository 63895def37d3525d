"""The sources. To add one, write its package and list it here."""

from litcoach._io.settings import Address
from litcoach._sources.arxiv.source import ARXIV
from litcoach._sources.preprints.source import BIORXIV, MEDRXIV
from litcoach._sources.pubmed.source import PUBMED

SOURCES = {source.name: source for source in (BIORXIV, MEDRXIV, PUBMED, ARXIV)}


def addresses() -> list[Address]:
    return list(
        dict.fromkeys(address for source in SOURCES.values() for address in source.addresses)
    )


def precedences() -> dict[str, int]:
    return {name: source.precedence for name, source in SOURCES.items()}


def label_of(name: str) -> str:
    """A caller's own records may name a source that we do not have."""
    return SOURCES[name].label if name in SOURCES else name
