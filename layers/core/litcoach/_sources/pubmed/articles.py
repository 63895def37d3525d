"""Reading efetch's articles and books.

Paths are always direct: a search of descendants also finds the ids of the papers cited.
"""

import re
from collections.abc import Iterator
from datetime import date
from xml.etree.ElementTree import Element

from litcoach._io.parsing import check_rows, parse_xml
from litcoach._model.paper import Paper, find_dois
from litcoach._model.request import Options
from litcoach._sources.pubmed.markup import text_of
from litcoach._text.names import initials
from litcoach._text.plain import plain

_MONTHS = {
    name: number
    for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)
} | {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}
_NOTICE_TYPES = {
    "Comment",
    "Expression of Concern",
    "Published Erratum",
    "Retraction Notice",
    "Retraction of Publication",
}
_NOTICE_LINKS = {"CommentOn", "ErratumFor", "ExpressionOfConcernFor", "RetractionOf"}
_ARXIV_ID = re.compile(r"arxiv:\d{4}\.\d{4,5}", re.IGNORECASE)


def read_articles(body: bytes, options: Options) -> dict[str, Paper]:
    """By PMID."""
    papers = {}
    check_rows(records := parse_xml(body, "PubmedArticleSet"))
    for record in records:
        citation = _first(record, "MedlineCitation", "BookDocument")
        if pmid := citation.findtext("PMID", "").strip():
            papers[pmid] = _paper(pmid, record, citation, options)
    return papers


def _paper(pmid: str, record: Element, citation: Element, options: Options) -> Paper:
    article = _first(citation, "Article", ".")  # a book's fields are on the document itself
    data = _first(record, "PubmedData", "PubmedBookData")
    types = {text_of(node) for node in article.iter("PublicationType")}
    relations = citation.findall("CommentsCorrectionsList/CommentsCorrections")
    relation_types = {relation.get("RefType") for relation in relations}
    titles = (article.find(path) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
    title = next(
        (text for text in map(text_of, titles) if text not in ("", "[Not Available].")), ""
    )
    published = list(_publication_days(article))
    pmc_id = text_of(data.find("ArticleIdList/ArticleId[@IdType='pmc']"))
    return Paper(
        source="pubmed",
        id=f"PMID:{pmid}",
        title=title or text_of(article.find("ArticleTitle")),
        authors=_authors(article),
        abstract=" ".join(filter(None, map(_section, article.iterfind("Abstract/AbstractText")))),
        date=_selected_day(data, published, options),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        doi=_doi(article, data),
        pdf_url=f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc_id}/pdf/" if pmc_id else None,
        links=list(_links(article, relations)),
        is_notice=bool(types & _NOTICE_TYPES or relation_types & _NOTICE_LINKS),
        is_preprint_copy="Preprint" in types,
        journal=text_of(_first(article, "Journal/Title", "Book/BookTitle")) or None,
        publication_date=published[0] if published else None,
        withdrawn=title.upper().startswith("WITHDRAWN:"),
        retracted="Retracted Publication" in types or "RetractionIn" in relation_types,
    )


def _first(parent: Element, *paths: str) -> Element:
    """The first of these that is there, or an empty element."""
    return next((node for path in paths for node in parent.iterfind(path)), Element("none"))


def _section(section: Element) -> str:
    label, text = plain(section.get("Label", "")).rstrip(":"), text_of(section)
    return f"{label}: {text}" if text and label.upper() not in ("", "UNLABELLED") else text


def _authors(article: Element) -> list[str]:
    lists = [*article.iterfind("AuthorList"), *article.iterfind("Book/AuthorList")]
    lists.sort(key=lambda names: names.get("Type") == "editors")  # they stand in for no authors
    authors = (author for author in (lists[0] if lists else ()) if author.get("ValidYN") != "N")
    return list(filter(None, map(_author, authors)))


def _author(author: Element) -> str:
    if not (surname := author.findtext("LastName")):
        return text_of(author.find("CollectiveName"))
    given = author.findtext("Initials") or initials(author.findtext("ForeName", ""))
    return plain(f"{surname} {given} {author.findtext('Suffix', '')}")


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
            if pmid := relation.findtext("PMID", "").strip():
                yield f"PMID:{pmid}"


def _selected_day(data: Element, published: list[str], options: Options) -> str:
    """The date that the search selected on. A hit is never filtered again by it."""
    # The status names look swapped: "entrez" is [crdt], and "pubmed" is [edat].
    history = (f"History/PubMedPubDate[@PubStatus='{status}']" for status in ("entrez", "pubmed"))
    added = list(filter(None, (_day(_first(data, path)) for path in history)))
    if options.pubmed_date == "added":
        return next(iter(added + published), "")
    return next(filter(options.covers, published), next(iter(published + added), ""))


def _publication_days(article: Element) -> Iterator[str]:
    for path in ("ArticleDate", "Journal/JournalIssue/PubDate", "ContributionDate", "Book/PubDate"):
        yield from filter(None, map(_day, article.iterfind(path)))


def _day(node: Element) -> str | None:
    """Padded as PubMed's own search pads it: "2021 Mar-Apr" is March 1st, a year January 1st."""
    parts = (node.findtext(tag) for tag in ("MedlineDate", "Year", "Month", "Season", "Day"))
    text = " ".join(filter(None, parts)).lower()
    if not (year := re.search(r"[12][0-9]{3}", text)):
        return None
    rest = re.sub(r"[0-9]{4}(?:-[0-9]+)?", "", text)
    within_year = re.search(r"([a-z]+|[0-9]{1,2})(?: ([0-9]{1,2})\b)?", rest)
    month, day = within_year.groups() if within_year else ("1", "1")
    try:
        number = int(month) if month.isdigit() else _MONTHS.get(month[:3], 1)
        return date(int(year[0]), number, int(day or 1)).isoformat()
    except ValueError:
        return None
