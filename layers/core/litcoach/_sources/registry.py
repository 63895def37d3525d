"""The sources. To add one, write its package and list it here."""

from litcoach._io.settings import Address
from litcoach._sources.arxiv.source import ARXIV
from litcoach._sources.europepmc.source import EUROPEPMC
from litcoach._sources.preprints.source import BIORXIV, MEDRXIV
from litcoach._sources.pubmed.source import PUBMED

SOURCES = {source.name: source for source in (BIORXIV, MEDRXIV, PUBMED, ARXIV, EUROPEPMC)}


def addresses() -> list[Address]:
    """Return the address of every service that any source uses, each once."""
    found: list[Address] = []
    for source in SOURCES.values():
        found += source.addresses
    return list(dict.fromkeys(found))


def precedences() -> dict[str, int]:
    """Return each source's claim to give the primary copy of a paper, by the source's name."""
    return {name: source.precedence for name, source in SOURCES.items()}


def label_of(name: str) -> str:
    """Return a source's name as people write it. A caller's records may name an unknown one."""
    return SOURCES[name].label if name in SOURCES else name


def server_of(name: str, journal: str | None) -> str:
    """Return the server that a source's preprint is on, given what its record has as a journal."""
    if journal and name in SOURCES and SOURCES[name].has_many_servers:
        return journal
    return label_of(name)
