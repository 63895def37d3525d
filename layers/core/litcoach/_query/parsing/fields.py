"""The names of the fields, as PubMed and arXiv spell them."""

import re

from litcoach._query.tree import Field

# https://pubmed.ncbi.nlm.nih.gov/help/#using-search-field-tags
_TAG_NAMES = {
    Field.TEXT: "tiab, tiab:~0, title/abstract, title/abstract:~0, tw, text word, all, all fields",
    Field.TITLE: "ti, ti:~0, title, title:~0",
    Field.ABSTRACT: "ab, abs, abstract",
    Field.AUTHOR: "au, auth, author, authors, author name, fau, full author name",
    Field.JOURNAL: "ta, jour, journal",
    Field.TYPE: "pt, ptyp, publication type",
    Field.MESH: "mh, mesh, mesh term, mesh terms",
    Field.MAJOR_MESH: "majr, mesh major topic",
    Field.EXACT_MESH: "mh:noexp, mesh:noexp, mesh terms:noexp",
}
# https://info.arxiv.org/help/api/user-manual.html#query_details
_PREFIX_NAMES = {
    Field.TEXT: "all, tiab, title_abs",
    Field.TITLE: "ti, title",
    Field.ABSTRACT: "abs, abstract",
    Field.AUTHOR: "au, author, authors",
    Field.CATEGORY: "cat",
    Field.JOURNAL: "jr, journal",
    Field.MESH: "mesh",
}


def _fields_by_name(names_by_field: dict[Field, str]) -> dict[str, Field]:
    fields = {}
    for field, names in names_by_field.items():
        for name in names.split(", "):
            fields[name] = field
    return fields


TAGS = _fields_by_name(_TAG_NAMES)
PREFIXES = _fields_by_name(_PREFIX_NAMES)
UNSEARCHED_PREFIXES = ("co", "doi")  # These are refused, so that they are not taken for text.


def advice_on_tag(name: str) -> str:
    """Return what to tell someone who used a tag that is not in TAGS."""
    if ":~" in name:
        return "words at a distance cannot be searched for, so join them with AND"
    if re.search(r"date|^(?:dp|pdat|edat|crdt)$", name):
        return "dates belong in the window"
    return "the tags are [tiab], [ti], [ab], [au], [ta], [pt], [mh] and [majr]"
