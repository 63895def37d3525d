"""What a record itself says that it is filed under: its journal, headings, types and so on.

These never decide a hit, as PubMed also knows narrower headings and other names. They only tell
which terms of a long list a hit is sure to hold.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element

from litcoach._model.paper import Paper
from litcoach._query.tree import Field, Term
from litcoach._query.variants.authors import names_for
from litcoach._text.folding import folded_words
from litcoach._text.plain import plain

Labels = dict[str, list[str]]  # by the name of a Field

# The paths are from MedlineCitation.
_PATHS = {
    Field.JOURNAL: (
        "Article/Journal/Title",
        "Article/Journal/ISOAbbreviation",
        "Article/Journal/ISSN",
        "MedlineJournalInfo/MedlineTA",
        "MedlineJournalInfo/ISSNLinking",
    ),
    Field.JOURNAL_ID: ("MedlineJournalInfo/NlmUniqueID",),
    Field.PLACE: ("MedlineJournalInfo/Country",),
    Field.TYPE: ("Article/PublicationTypeList/PublicationType",),
    Field.LANGUAGE: ("Article/Language",),
    Field.SUBSTANCE: ("ChemicalList/Chemical/NameOfSubstance", "SupplMeshList/SupplMeshName"),
    Field.REGISTRY_NUMBER: ("ChemicalList/Chemical/RegistryNumber",),
    Field.GRANT: ("Article/GrantList/Grant/GrantID",),
    Field.AFFILIATION: ("Article/AuthorList/Author/AffiliationInfo/Affiliation",),
}
_READ_LIKE = {
    Field.EXACT_MESH: Field.MESH,
    Field.EXACT_MAJOR_MESH: Field.MAJOR_MESH,
    Field.EXACT_SUBHEADING: Field.SUBHEADING,
    Field.EXACT_TYPE: Field.TYPE,
    Field.ISSN: Field.JOURNAL,
    Field.AFFILIATION_WORDS: Field.AFFILIATION,
    Field.LOCATION_ID: Field.ARTICLE_ID,
}
_LANGUAGE_CODE_LETTERS = 3  # A record has "ger" for German.


def read_labels(citation: Element) -> Labels:
    """Return the record's labels that its paper does not have."""
    labels = {}
    for field in _PATHS:
        if names := read_label(citation, field):
            labels[field.name] = names
    major_headings = read_headings(citation, major_only=True)
    if major_headings:
        labels[Field.MAJOR_MESH.name] = major_headings
    return labels


def read_label(citation: Element, field: Field) -> list[str]:
    """Return the names that the record has in one field, each once."""
    names: list[str] = []
    for path in _PATHS[field]:
        names += [node.text for node in citation.iterfind(path) if node.text]
    return list(dict.fromkeys(names))


def read_headings(citation: Element, *, major_only: bool = False) -> list[str]:
    """Return the MeSH headings. One with subheadings comes once with each: "Asthma/therapy"."""
    headings = []
    for heading in citation.iterfind("MeshHeadingList/MeshHeading"):
        name = plain(heading.findtext("DescriptorName", ""))
        is_wanted = not major_only or heading.find("DescriptorName[@MajorTopicYN='Y']") is not None
        subheadings = heading.findall("QualifierName")
        if name and is_wanted and not subheadings:
            headings.append(name)
        for subheading in subheadings:
            if name and (is_wanted or subheading.get("MajorTopicYN") == "Y"):
                headings.append(f"{name}/{plain(subheading.text or '')}")
    return headings


def is_named_in(term: Term, paper: Paper, labels: Labels) -> bool:
    """Return whether a record gives the very name that a term asks for."""
    field = _READ_LIKE.get(term.field, term.field)
    if field in (Field.FIRST_AUTHOR, Field.LAST_AUTHOR):
        place = slice(1) if field is Field.FIRST_AUTHOR else slice(-1, None)
        author = paper.known_people[place]
        return any(name.is_among(author) for name in names_for(term.text))

    wanted = _spaced(term.text)
    if term.text.endswith("*"):
        wanted = wanted.rstrip()
    for label in _labels_in(field, paper, labels):
        if field is Field.AFFILIATION:
            is_named = wanted in _spaced(label)
        elif field is Field.LANGUAGE:
            is_named = wanted.strip()[:_LANGUAGE_CODE_LETTERS] == label
        elif term.text.endswith("*"):
            is_named = _spaced(label).startswith(wanted)
        else:
            is_named = _spaced(label) == wanted
        if is_named:
            return True
    return False


def _labels_in(field: Field, paper: Paper, labels: Labels) -> Iterator[str]:
    """Yield the names that a record has in a field, as far as they are read."""
    if field in (Field.MESH, Field.MAJOR_MESH):
        for heading in paper.headings if field is Field.MESH else labels.get(field.name, ()):
            yield heading
            yield heading.partition("/")[0]
    elif field is Field.SUBHEADING:
        for heading in paper.headings:
            yield heading.partition("/")[2]
    else:
        in_the_paper: dict[Field, Sequence[str]] = {
            Field.KEYWORD: paper.keywords,
            Field.GROUP_AUTHOR: paper.group_authors,
            Field.PMID: [paper.id.removeprefix("PMID:")],
            Field.ARTICLE_ID: [paper.doi or ""],
        }
        yield from in_the_paper.get(field) or labels.get(field.name, ())


@lru_cache(maxsize=4096)
def _spaced(name: str) -> str:
    """Return a name's folded words, with a space on either side of each."""
    return f" {' '.join(folded_words(name))} "
