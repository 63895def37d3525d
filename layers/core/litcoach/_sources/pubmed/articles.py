"""Reading efetch's articles and books.

Paths are always direct, as a search of descendants also finds the ids of the papers cited:
https://github.com/jannisborn/pymed/issues/8
"""

import re
from datetime import date
from typing import NamedTuple
from xml.etree.ElementTree import Element

from litcoach._io.parsing import check_count
from litcoach._io.xml import parse_xml
from litcoach._model.days import pad_date
from litcoach._model.paper import Paper, PaperKind, find_dois
from litcoach._model.request import Options
from litcoach._query.tree import Field
from litcoach._sources.pubmed.authors import read_authors
from litcoach._sources.pubmed.labels import Labels, read_headings, read_label, read_labels
from litcoach._sources.pubmed.markup import text_of
from litcoach._text.folding import searchable, with_headings
from litcoach._text.headings import part_headings
from litcoach._text.plain import identifier, plain
from litcoach._text.standing import standing

_RETRACTION_TYPES = {"Retraction Notice", "Retraction of Publication"}
_NOTICE_TYPES = {"Comment", "Expression of Concern", "Published Erratum", *_RETRACTION_TYPES}
_NOTICE_LINKS = {"CommentOn", "ErratumFor", "ExpressionOfConcernFor", "RetractionOf"}
_TITLES = ("ArticleTitle", "VernacularTitle", "Book/BookTitle")
_ARXIV_ID = re.compile(r"arxiv:\d{4}\.\d{4,5}", re.IGNORECASE)
# A preprint may also be updated in another preprint.
_PREPRINT_SERVER = re.compile(r"(?:\w+Xiv|Res Sq|SSRN)\b", re.IGNORECASE)
_PUBLICATION_DATES = (
    "ArticleDate",
    "Journal/JournalIssue/PubDate",
    "ContributionDate",
    "Book/PubDate",
)
# The status names look swapped: "entrez" is [crdt], and "pubmed" is [edat].
_ADDED_DATES = (
    "History/PubMedPubDate[@PubStatus='entrez']",
    "History/PubMedPubDate[@PubStatus='pubmed']",
)

_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SEASONS = {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)} | _SEASONS

_YEAR = re.compile(r"[12][0-9]{3}")
_YEAR_OR_RANGE = re.compile(r"[0-9]{4}(?:-[0-9]+)?")
_MONTH_AND_DAY = re.compile(r"([a-z]+|[0-9]{1,2})(?: ([0-9]{1,2})\b)?")


class Article(NamedTuple):
    """A record as it is cached: the same for every window, so its paper has no date yet."""

    paper: Paper
    text: str | None  # folded. None if the record could not be read
    added: list[str]  # the days on which PubMed created and entered the record
    published: list[str]  # its days of publication, the electronic one first
    usually_has_abstract: bool  # unlike a letter or an editorial
    labels: Labels  # empty unless they were asked for

    def dated(self, options: Options | None = None) -> Paper:
        """Return the paper with the date that a search selected on, or else the day it was added.

        A hit is never filtered again by that date.
        """
        if options is None or options.pubmed_date == "added":
            days = self.added + self.published
        else:
            in_window = [day for day in self.published if options.covers(day)]
            days = in_window + self.published + self.added
        return self.paper._replace(date=days[0] if days else "")


def read_articles(body: bytes, *, with_labels: bool = False) -> dict[str, Article]:
    """Parse an efetch reply into articles, by PMID. A deleted record is left out."""
    records = parse_xml(
        _without_references(body),
        root_tag="PubmedArticleSet",
        record_tag=b"PubmedArticle|PubmedBookArticle",
        id_tag=b"PMID",
    )
    check_count(records)
    articles = {}
    for record in records:
        if record.tag == "DeleteCitation":
            continue
        citation = _first(record, "MedlineCitation", "BookDocument", ".")
        pmid = identifier(citation.findtext("PMID", ""))
        if pmid:
            labels = read_labels(citation) if with_labels else {}
            articles[pmid] = _article(pmid, record, citation, labels)
    return articles


def _without_references(body: bytes) -> bytes:
    """Cut out the reference lists, which are half of a reply and of no use here."""
    head, *parts = body.split(b"<ReferenceList>")
    kept = [head]
    for part in parts:
        # A list may hold other lists, so a part may have several closing tags or none.
        _, closing_tag, rest = part.rpartition(b"</ReferenceList>")
        if closing_tag:
            kept.append(rest)
    return b"".join(kept)


def _article(pmid: str, record: Element, citation: Element, labels: Labels) -> Article:
    """Read one record into its paper, its searchable text and its dates."""
    article = _first(citation, "Article", ".")  # A book's fields are on the document itself.
    data = _first(record, "PubmedData", "PubmedBookData")
    types = {text_of(node) for node in article.iter("PublicationType")}
    published = _dates(article, _PUBLICATION_DATES)
    paper = _paper(pmid, citation, article, data, types)
    paper = _with_citation(paper, article, published)
    return Article(
        paper,
        _searchable_text(paper, citation, article),
        added=[pad_date(day) for day in _dates(data, _ADDED_DATES)],
        published=[pad_date(day) for day in published],
        usually_has_abstract=types <= {"Journal Article"} and not paper.is_notice,
        labels=labels,
    )


def _searchable_text(paper: Paper, citation: Element, article: Element) -> str | None:
    """Fold all that [tiab] and [tw] search, or return None if there is no title or abstract.

    See https://pubmed.ncbi.nlm.nih.gov/help/#tiab
    """
    if not (paper.title or paper.abstract):
        return None
    collections = [text_of(node) for node in article.iterfind("Book/CollectionTitle")]
    other_abstracts = [_abstract_text(node) for node in citation.iterfind("OtherAbstract")]
    text = searchable(paper.title, paper.abstract, *paper.keywords, *collections, *other_abstracts)
    return with_headings(text, [*paper.headings, *read_label(citation, Field.SUBSTANCE)])


def _paper(pmid: str, citation: Element, article: Element, data: Element, types: set[str]) -> Paper:
    """Read a record's paper, but for its date and where it was published."""
    relations = citation.findall("CommentsCorrectionsList/CommentsCorrections")
    relation_types = {relation.get("RefType") for relation in relations}
    is_notice = bool(types & _NOTICE_TYPES or relation_types & _NOTICE_LINKS)
    title = _title(article)
    abstract = _abstract(citation, article)
    # A notice's abstract tells of another paper's standing, not of its own.
    withdrawn, retracted = standing(title, "" if is_notice else abstract)
    authors = read_authors(article)
    keywords = [text_of(node) for node in citation.iterfind("KeywordList/Keyword")]
    pmc_id = identifier(text_of(data.find("ArticleIdList/ArticleId[@IdType='pmc']")))
    kind = _kind(article, types)
    is_concern_notice = (
        "Expression of Concern" in types or "ExpressionOfConcernFor" in relation_types
    )
    return Paper(
        source="pubmed",
        id=f"PMID:{pmid}",
        title=title or text_of(article.find("ArticleTitle")),
        authors=[author.name for author in authors],
        given_names=[author.given for author in authors],
        abstract=abstract,
        date="",
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        doi=_doi(article, data),
        pdf_url=f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc_id}/pdf/" if pmc_id else None,
        kind=kind,
        links=_links(article, relations),
        # On any other record, "UpdateIn" leads to another article, such as a review's update.
        published_as=_journal_version(relations) if kind == "preprint" else None,
        is_notice=is_notice,
        is_concern_notice=is_concern_notice,
        has_concern="ExpressionOfConcernIn" in relation_types,
        is_retraction_notice=bool(types & _RETRACTION_TYPES) or "RetractionOf" in relation_types,
        withdrawn=withdrawn,
        retracted=retracted or "Retracted Publication" in types or "RetractionIn" in relation_types,
        keywords=[keyword for keyword in dict.fromkeys(keywords) if keyword],
        headings=read_headings(citation),
        group_authors=[author.name for author in authors if author.is_group],
        authors_truncated=article.find("AuthorList[@CompleteYN='N']") is not None,
    )


def _with_citation(paper: Paper, article: Element, published: list[str]) -> Paper:
    """Return the paper with where and when it was published."""
    return paper._replace(
        journal=_first_text(article, "Journal/Title", "Book/BookTitle"),
        volume=_first_text(article, "Journal/JournalIssue/Volume", "Book/Volume"),
        issue=_first_text(article, "Journal/JournalIssue/Issue"),
        pages=_pages(article),
        publication_date=published[0] if published else None,
    )


def _pages(article: Element) -> str | None:
    """Return the pages as MEDLINE writes them, or else from the first and the last."""
    pages = _first_text(article, "Pagination/MedlinePgn")
    if pages:
        return pages
    start = _first_text(article, "Pagination/StartPage")
    end = _first_text(article, "Pagination/EndPage")
    if start and end:
        return f"{start}-{end}"
    return start or end


def _kind(article: Element, types: set[str]) -> PaperKind:
    """Tell a book, a chapter, a preprint and a journal's article apart."""
    if article.find("Book") is not None:  # https://github.com/pombase/canto/issues/2869
        return "book" if article.find("ArticleTitle") is None else "chapter"
    return "preprint" if "Preprint" in types else "article"


def _first(parent: Element, *paths: str) -> Element:
    """Return the element at the first of these paths that is there, or an empty element."""
    for path in paths:
        node = parent.find(path)
        if node is not None:
            return node
    return Element("none")


def _first_text(parent: Element, *paths: str) -> str | None:
    """Return the text at the first of these paths that is there, or None if it has none."""
    return text_of(_first(parent, *paths)) or None


def _dates(parent: Element, paths: tuple[str, ...]) -> list[str]:
    """Return every date that can be read at these paths, in their order."""
    dates = []
    for path in paths:
        for node in parent.iterfind(path):
            day = _read_date(node)
            if day:
                dates.append(day)
    return dates


def _title(article: Element) -> str:
    """Return the English title, or else the one in the paper's own language, or the book's."""
    for path in _TITLES:
        title = text_of(article.find(path))
        if title not in ("", "[Not Available]."):
            return title
    return ""


def _abstract(citation: Element, article: Element) -> str:
    """Return the paper's own abstract, or else the first other one that is in English."""
    nodes = article.findall("Abstract")
    for node in citation.iterfind("OtherAbstract"):
        if node.get("Language", "eng") == "eng":
            nodes.append(node)
    for node in nodes:
        text = _abstract_text(node)
        if text:
            return text
    return ""


def _abstract_text(abstract: Element) -> str:
    """Join an abstract's sections into one line."""
    sections = [_section_text(node) for node in abstract.iterfind("AbstractText")]
    return " ".join(section for section in sections if section)


def _section_text(section: Element) -> str:
    """Return one section of an abstract, after its label if it has one."""
    label = plain(section.get("Label", "")).rstrip(":")
    text = text_of(section)
    if label.upper() in ("", "UNLABELLED"):
        return part_headings(text)  # Some publishers stick their headings to the text.
    return f"{label}: {text}" if text else ""


def _doi(article: Element, data: Element) -> str | None:
    """Return the first valid DOI, from the most reliable element that holds one."""
    nodes = data.findall("ArticleIdList/ArticleId[@IdType='doi']")
    nodes += article.findall("ArticleIdList/ArticleId[@IdType='doi']")
    nodes += article.findall("ELocationID[@EIdType='doi']")  # It has held "e22.00123", as valid.
    is_whole_book = article.find("ArticleTitle") is None
    if is_whole_book:  # A chapter must not take its book's DOI.
        nodes += article.findall("Book/ELocationID[@EIdType='doi']")
    for node in nodes:
        if node.get("ValidYN") == "N":
            continue
        dois = find_dois(node.text or "")
        if dois:
            return dois[0]
    return None


def _links(article: Element, relations: list[Element]) -> list[str]:
    """Return the DOIs and ids that the record declares to be versions of the same paper."""
    links: list[str] = []
    for location in article.iterfind("ELocationID"):  # A record of an arXiv paper has no DOI.
        links += _ARXIV_ID.findall(location.text or "")
    for relation in relations:
        if relation.get("RefType") not in ("UpdateOf", "UpdateIn"):
            continue
        reference = relation.findtext("RefSource", "")
        links += find_dois(reference)
        links += _ARXIV_ID.findall(reference)
        pmid = identifier(relation.findtext("PMID", ""))
        if pmid:
            links.append(f"PMID:{pmid}")
    return links


def _journal_version(relations: list[Element]) -> str | None:
    """Return the DOI, or else the id, of the article that a preprint's record was updated in."""
    for relation in relations:
        reference = relation.findtext("RefSource", "")
        if relation.get("RefType") != "UpdateIn" or _PREPRINT_SERVER.match(reference):
            continue
        dois = find_dois(reference)
        pmid = identifier(relation.findtext("PMID", ""))
        if dois or pmid:
            return dois[0] if dois else f"PMID:{pmid}"
    return None


def _read_date(node: Element) -> str | None:
    """Return a date element in ISO form, or None if it holds no real date.

    The date goes only as far as is known: "2021 Mar-Apr" is 2021-03.
    """
    parts = [node.findtext(tag) for tag in ("MedlineDate", "Year", "Month", "Season", "Day")]
    text = " ".join(part for part in parts if part).lower()
    year_match = _YEAR.search(text)
    if not year_match:
        return None
    year = year_match[0]

    month_match = _MONTH_AND_DAY.search(_YEAR_OR_RANGE.sub("", text))
    if not month_match:
        return year
    month_text, day = month_match.groups()
    month = int(month_text) if month_text.isdigit() else _MONTHS.get(month_text[:3])
    if not month:
        return year

    try:
        full_date = date(int(year), month, int(day or 1)).isoformat()
    except ValueError:
        return None
    return full_date if day else full_date.removesuffix("-01")
