"""The names of the fields, as PubMed and arXiv spell them."""

import re

from litcoach._query.tree import Field

# https://pubmed.ncbi.nlm.nih.gov/help/#using-search-field-tags
# The first name is the one that PubMed is sent. The long ones are those of its search builder and
# its search details, and the rest are older names that it still takes.
_TAG_NAMES = {
    Field.TEXT: "tiab, tiab:~0, title/abstract, title/abstract:~0",
    Field.TEXT_AND_HEADINGS: "tw, text word, text words, text, word, all, all fields",
    Field.TITLE: "ti, ti:~0, title, title:~0, titl",
    Field.ABSTRACT: "ab, abs, abstract",
    Field.AUTHOR: "au, auth, author, authors, author name, fau, full author name, author - full",
    Field.MESH: "mh, mesh, mesh term, mesh terms, mesh heading, mesh headings",
    Field.MAJOR_MESH: "majr, mesh major topic, mesh major topics",
    Field.SUBHEADING: "sh, subh, subheading, subheadings, mesh subheading, mesh subheadings",
    Field.SUBSTANCE: "nm, subs, supplementary concept, substance name, substance",
    Field.ACTION: "pa, papx, pharmacological action, pharmacologic action",
    Field.REGISTRY_NUMBER: "rn, ecno, ec/rn number",
    Field.PERSON_AS_SUBJECT: "ps, subject - personal name, personal name as subject",
    Field.TYPE: "pt, ptyp, publication type, publication types",
    Field.SUBSET: "sb, subset",
    Field.FILTER: "filter, filt",
    Field.LANGUAGE: "la, lang, language",
    Field.KEYWORD: "ot, other term, other terms, keyword, keywords",
    Field.ORIGINAL_TITLE: "tt, transliterated title",
    Field.JOURNAL: "ta, jour, journal, journal name, journal title, jo, so",
    Field.JOURNAL_ID: "jid, nlm unique id",
    Field.ISSN: "is, issn",
    Field.VOLUME: "vi, vol, volume",
    Field.ISSUE: "ip, iss, issue",
    Field.PAGE: "pg, page, pagination",
    Field.PLACE: "pl, place of publication",
    Field.BOOK: "book",
    Field.ISBN: "isbn",
    Field.PUBLISHER: "pubn, publisher",
    Field.FIRST_AUTHOR: "1au, author - first, first author, first author name",
    Field.LAST_AUTHOR: "lastau, author - last, last author, last author name",
    Field.GROUP_AUTHOR: "cn, author - corporate, corporate author",
    Field.AUTHOR_ID: "auid, author - identifier, author identifier",
    Field.EDITOR: "ed, editor",
    Field.INVESTIGATOR: "ir, invr, investigator, fir, investigator - full, full investigator name",
    Field.AFFILIATION: "ad, affl, affil, affiliation",
    Field.AFFILIATION_WORDS: "ad:~0, affiliation:~0",
    Field.GRANT: "gr, grnt, grant number, grants and funding",
    Field.CONFLICT_OF_INTEREST: "cois, conflict of interest statement, "
    "conflict of interest statements",
    Field.PMID: "pmid, uid",
    Field.PMC_ID: "pmc, pmcid",
    Field.ARTICLE_ID: "aid, doi, article identifier, publisher id",
    Field.LOCATION_ID: "lid, location id",
    Field.SECONDARY_ID: "si, secondary source id",
}
# Each name of these fields may end in ":noexp", which leaves out the narrower headings or types.
_WITHOUT_NARROWER = {
    Field.MESH: Field.EXACT_MESH,
    Field.MAJOR_MESH: Field.EXACT_MAJOR_MESH,
    Field.SUBHEADING: Field.EXACT_SUBHEADING,
    Field.SUBSTANCE: Field.SUBSTANCE,  # It has no narrower ones.
    Field.TYPE: Field.EXACT_TYPE,
}
_NO_EXPLOSION = (":noexp", ": noexp", " :noexp", " : noexp", ":no exp", ": no exp")
_DATE_TAG = re.compile(
    r"""dp | pdat | edat | crdt | mhda | dcom | cdat | lr | mdat | epdat | ppdat
        | date (?: [ ]?-[ ]? [a-z ]+ | [ ]of[ ][a-z ]+ )?  # Date - Publication
        | [a-z ]+ [ ]date                                  # Entrez Date""",
    re.VERBOSE,
)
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


def _all_tags() -> dict[str, Field]:
    """Return the field of each spelling of each tag."""
    tags = _fields_by_name(_TAG_NAMES)
    for name, field in list(tags.items()):
        tags[name.replace(" - ", "-")] = field
        if field in _WITHOUT_NARROWER:
            for ending in _NO_EXPLOSION:
                tags[name + ending] = _WITHOUT_NARROWER[field]
    return tags


TAGS = _all_tags()
# These tags are also words that a writer may search for.
ALSO_TERMS = frozenset(
    "ad affiliation book ed editor filter investigator issue keyword keywords language page "
    "publisher subset substance text volume word".split()
)
PREFIXES = _fields_by_name(_PREFIX_NAMES)
UNSEARCHED_PREFIXES = ("co", "doi")  # These are refused, so that they are not taken for text.


def tag_of(field: Field) -> str:
    """Return PubMed's short tag for a field, such as "mh:noexp"."""
    return next(name for name in TAGS if TAGS[name] is field)


def is_date_tag(name: str) -> bool:
    """Return whether a tag's name, such as "dp" or "Date - Entry", is that of a date."""
    return _DATE_TAG.fullmatch(" ".join(name.lower().split())) is not None


def advice_on_tag(name: str) -> str:
    """Return what to tell someone who used a tag that is not in TAGS."""
    if ":~" in name:
        return "words at a distance cannot be searched for, so join them with AND"
    if is_date_tag(name):
        return "dates belong in the window"
    return "the tags are PubMed's, such as [tiab], [ti], [au], [ta], [pt] and [mh]"
