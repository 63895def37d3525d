"""The authors of a PubMed record, who may be people or groups."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from litcoach._sources.pubmed.markup import text_of
from litcoach._text.names import initials, tidied
from litcoach._text.plain import plain


class ListedAuthor(NamedTuple):
    """A person or a group."""

    name: str  # such as "Smith JA Jr"
    given: str = ""  # such as "Jane A"
    is_group: bool = False


def read_authors(article: Element) -> list[ListedAuthor]:
    """Return the record's authors.

    A name that PubMed marks as wrong is left out. Editors stand in if there are no authors.
    """
    author_lists = article.findall("AuthorList") + article.findall("Book/AuthorList")
    if not author_lists:
        return []
    author_lists.sort(key=lambda author_list: author_list.get("Type") == "editors")
    authors = []
    for node in author_lists[0]:
        author = _read_author(node)
        if author.name and node.get("ValidYN") != "N":
            authors.append(author)
    return authors


def _read_author(author: Element) -> ListedAuthor:
    surname = author.findtext("LastName")
    if not surname:
        return ListedAuthor(text_of(author.find("CollectiveName")), is_group=True)
    given = author.findtext("ForeName", "")
    letters = author.findtext("Initials") or initials(given)
    suffix = author.findtext("Suffix", "")
    is_group = not letters  # A group is sometimes filed under LastName, with no initials.
    return ListedAuthor(plain(f"{tidied(surname)} {letters} {suffix}"), plain(given), is_group)
