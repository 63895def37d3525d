"""The authors of a PubMed record, who may be people or groups."""

from xml.etree.ElementTree import Element

from litcoach._sources.pubmed.markup import text_of
from litcoach._text.names import initials, tidied
from litcoach._text.plain import plain


def read_authors(article: Element) -> list[tuple[str, bool]]:
    """Return each author's name, and whether it is a group's.

    A name that PubMed marks as wrong is left out. Editors stand in if there are no authors.
    """
    author_lists = article.findall("AuthorList") + article.findall("Book/AuthorList")
    if not author_lists:
        return []
    author_lists.sort(key=lambda author_list: author_list.get("Type") == "editors")
    authors = []
    for author in author_lists[0]:
        if author.get("ValidYN") == "N":
            continue
        name, is_group = _read_author(author)
        if name:
            authors.append((name, is_group))
    return authors


def _read_author(author: Element) -> tuple[str, bool]:
    """Return a name such as "Smith JA Jr", and whether it is a group's."""
    surname = author.findtext("LastName")
    if not surname:
        return text_of(author.find("CollectiveName")), True
    given = author.findtext("Initials") or initials(author.findtext("ForeName", ""))
    suffix = author.findtext("Suffix", "")
    is_group = not given  # A group is sometimes filed under LastName, with no initials.
    return plain(f"{tidied(surname)} {given} {suffix}"), is_group
