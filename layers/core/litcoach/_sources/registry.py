"""The sources. To add one, write its module and list it here."""

from litcoach._sources.arxiv import source as arxiv
from litcoach._sources.preprints import source as preprints
from litcoach._sources.pubmed import source as pubmed
from litcoach._sources.source import Source

SOURCES: dict[str, Source] = {
    source.name: source
    for source in (preprints.BIORXIV, preprints.MEDRXIV, pubmed.PUBMED, arxiv.ARXIV)
}
