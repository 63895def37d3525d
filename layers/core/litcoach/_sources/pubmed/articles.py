"""Reading efetch's articles and books.

Paths are always direct, as a search of descendants also finds the ids of the papers cited:
https://github.com/jannisborn/pymed/issues/8
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from litcoach._io.parsing import check_count
from litcoach._io.xml import parse_xml
from litcoach._model.days import pad_date
from litcoach._model.paper import Paper, PaperKind, find_dois
from litcoach._model.request import Options
from litcoach._sources.pubmed.dates import read_date
from litcoach._sources.pubmed.markup import text_of
from litcoach._text.folding import searchable
from litcoach._text.headings import part_headings
from litcoach._text.names import initials, tidied
from litcoach._text.plain import identifier, plain
from litcoach._text.standing import standing

_NOTICE_TYPES = {
    "Comment",
    "Expression of Concern",
    "Published Erratum",
    "Retraction Notice",
    "Retraction of Publication",
}
_NOTICE_LINKS = {"CommentOn", "ErratumFor", "ExpressionOfConcernFor", "RetractionOf"}
_ARXIV_ID = re.compile(r"arxiv:\d{4}\.\d{4,5}", re.IGNORECASE)
_PUBLICATION_DATES = (
    "ArticleDate",
    "Journal/JournalIssue/PubDate",
    "ContributionDate",
    "Book/PubDate",
)


class Article(NamedTuple):
    """A record as it is cached: the same for every window, so its paper has no date yet."""

    paper: Paper
    text: str | None  # folded. None if the record could not be read
    added: list[str]
    published: list[str]
    usually_has_abstract: bool  # unlike a letter or an editorial

    def dated(self, options: Options) -> Paper:
        """With the date that the search selected on. A hit is never filtered again by it."""
        if options.pubmed_date == "added":
            days = self.added + self.published
        else:
            days = [*filter(options.covers, self.published), *self.published, *self.added]
        return self.paper._replace(date=days[0] if days else "")


def read_articles(body: bytes) -> dict[str, Article]:
    """By PMID."""
    records = parse_xml(
        _without_references(body), "PubmedArticleSet", b"PubmedArticle|PubmedBookArticle", b"PMID"
    )
    check_count(records)
    articles = {}
    for record in records:
        citation = _first(record, "MedlineCitation", "BookDocument", ".")
        if record.tag != "DeleteCitation" and (pmid := identifier(citation.findtext("PMID", ""))):
            articles[pmid] = _article(pmid, record, citation)
    return articles


def _without_references(body: bytes) -> bytes:
    """They are half of a reply, and of no use here. A list may hold other lists."""
    first, *others = body.split(b"<ReferenceList>")
    ends = (part.rpartition(b"</ReferenceList>") for part in others)
    return b"".join((first, *(rest for _, closing_tag, rest in ends if closing_tag)))


def _article(pmid: str, record: Element, citation: Element) -> Article:
    article = _first(citation, "Article", ".")  # a book's fields are on the document itself
    data = _first(record, "PubmedData", "PubmedBookData")
    types = {text_of(node) for node in article.iter("PublicationType")}
    published = [day for path in _PUBLICATION_DATES for day in _dates(article, path)]
    paper = _cited(_paper(pmid, citation, article, data, types), article, published)
    # All that [tiab] searches: https://pubmed.ncbi.nlm.nih.gov/help/#tiab
    others = (
        *(text_of(node) for node in citation.iterfind("KeywordList/Keyword")),
        *(text_of(node) for node in article.iterfind("Book/CollectionTitle")),
        *(_abstract(node) for node in citation.iterfind("OtherAbstract")),
    )
    is_readable = paper.title or paper.abstract
    # The status names look swapped: "entrez" is [crdt], and "pubmed" is [edat].
    history = (f"History/PubMedPubDate[@PubStatus='{status}']" for status in ("entrez", "pubmed"))
    return Article(
        paper,
        searchable(paper.title, paper.abstract, *others) if is_readable else None,
        added=[pad_date(day) for path in history for day in _dates(data, path)],
        published=list(map(pad_date, published)),
        usually_has_abstract=types <= {"Journal Article"} and not paper.is_notice,
    )


def _paper(pmid: str, citation: Element, article: Element, data: Element, types: set[str]) -> Paper:
    relations = citation.findall("CommentsCorrectionsList/CommentsCorrections")
    relation_types = {relation.get("RefType") for relation in relations}
    is_notice = bool(types & _NOTICE_TYPES or relation_types & _NOTICE_LINKS)
    titles = (article.find(path) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
    title = next(
        (text for text in map(text_of, titles) if text not in ("", "[Not Available].")), ""
    )
    english = (
        node for node in citation.iterfind("OtherAbstract") if node.get("Language", "eng") == "eng"
    )
    abstract = next(filter(None, map(_abstract, (*article.iterfind("Abstract"), *english))), "")
    withdrawn, retracted = standing(title, "" if is_notice else abstract)
    authors = _authors(article)
    pmc_id = identifier(text_of(data.find("ArticleIdList/ArticleId[@IdType='pmc']")))
    return Paper(
        source="pubmed",
        id=f"PMID:{pmid}",
        title=title or text_of(article.find("ArticleTitle")),
        authors=[name for name, _ in authors],
        abstract=abstract,
        date="",
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        doi=_doi(article, data),
        pdf_url=f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc_id}/pdf/" if pmc_id else None,
        kind=_kind(article, types),
        links=list(_links(article, relations)),
        is_notice=is_notice,
        withdrawn=withdrawn,
        retracted=retracted or "Retracted Publication" in types or "RetractionIn" in relation_types,
        group_authors=[name for name, is_group in authors if is_group],
        authors_truncated=article.find("AuthorList[@CompleteYN='N']") is not None,
    )


def _cited(paper: Paper, article: Element, published: list[str]) -> Paper:
    def text(*paths: str) -> str | None:
        return text_of(_first(article, *paths)) or None

    first_and_last = filter(None, (text("Pagination/StartPage"), text("Pagination/EndPage")))
    return paper._replace(
        journal=text("Journal/Title", "Book/BookTitle"),
        volume=text("Journal/JournalIssue/Volume", "Book/Volume"),
        issue=text("Journal/JournalIssue/Issue"),
        pages=text("Pagination/MedlinePgn") or "-".join(first_and_last) or None,
        publication_date=published[0] if published else None,
    )


def _kind(article: Element, types: set[str]) -> PaperKind:
    if article.find("Book") is not None:  # https://github.com/pombase/canto/issues/2869
        return "book" if article.find("ArticleTitle") is None else "chapter"
    return "preprint" if "Preprint" in types else "article"


def _first(parent: Element, *paths: str) -> Element:
    """The first of these that is there, or an empty element."""
    return next((node for path in paths for node in parent.iterfind(path)), Element("none"))


def _dates(parent: Element, path: str) -> Iterator[str]:
    return filter(None, map(read_date, parent.iterfind(path)))


def _abstract(abstract: Element) -> str:
    return " ".join(filter(None, map(_section, abstract.iterfind("AbstractText"))))


def _section(section: Element) -> str:
    label, text = plain(section.get("Label", "")).rstrip(":"), text_of(section)
    if label.upper() in ("", "UNLABELLED"):
        return part_headings(text)  # some publishers stick their headings to the text
    return f"{label}: {text}" if text else ""


def _authors(article: Element) -> list[tuple[str, bool]]:
    """Each name, and whether it is a group's."""
    lists = [*article.iterfind("AuthorList"), *article.iterfind("Book/AuthorList")]
    lists.sort(key=lambda names: names.get("Type") == "editors")  # they stand in for no authors
    authors = (author for author in (lists[0] if lists else ()) if author.get("ValidYN") != "N")
    return [(name, is_group) for name, is_group in map(_author, authors) if name]


def _author(author: Element) -> tuple[str, bool]:
    if not (surname := author.findtext("LastName")):
        return text_of(author.find("CollectiveName")), True
    given = author.findtext("Initials") or initials(author.findtext("ForeName", ""))
    # A group is sometimes filed under LastName, with no initials.
    return plain(f"{tidied(surname)} {given} {author.findtext('Suffix', '')}"), not given


def _doi(article: Element, data: Element) -> str | None:
    is_whole_book = article.find("ArticleTitle") is None  # a chapter must not take its book's DOI
    places = (
        *data.iterfind("ArticleIdList/ArticleId[@IdType='doi']"),
        *article.iterfind("ArticleIdList/ArticleId[@IdType='doi']"),
        *article.iterfind("ELocationID[@EIdType='doi']"),  # has held "e22.00123", marked valid
        *(article.iterfind("Book/ELocationID[@EIdType='doi']") if is_whole_book else ()),
    )
    valid = (place.text or "" for place in places if place.get("ValidYN") != "N")
    return next((doi for text in valid for doi in find_dois(text)), None)


def _links(article: Element, relations: list[Element]) -> Iterator[str]:
    for location in article.iterfind("ELocationID"):  # a record of an arXiv paper has no DOI
        yield from _ARXIV_ID.findall(location.text or "")
    for relation in relations:
        if relation.get("RefType") in ("UpdateOf", "UpdateIn"):
            reference = relation.findtext("RefSource", "")
            yield from (*find_dois(reference), *_ARXIV_ID.findall(reference))
            if pmid := identifier(relation.findtext("PMID", "")):
                yield f"PMID:{pmid}"
