"""The sources. To add one, write its module and list it here."""

from litcoach._sources import arxiv, preprints, pubmed
from litcoach._sources.base import Source

SOURCES: dict[str, Source] = {
    source.name: source
    for source in (preprints.BIORXIV, preprints.MEDRXIV, pubmed.PUBMED, arxiv.ARXIV)
}
