"""Invented papers as each service writes them."""

import base64
import json
import re
from datetime import timedelta
from xml.sax.saxutils import escape

JOURNAL = "Journal of Invented Results"


def initials(given):
    return [name[0] for name in given.split()]


def preprint_row(paper):
    names = (f"{s}, {' '.join(f'{i}.' for i in initials(g)) or ' '}" for g, s in paper.authors)
    return {
        "doi": paper.key,
        "title": paper.title,
        "authors": "; ".join(names)[:600],
        "author_corresponding": "",
        "author_corresponding_institution": "",
        "date": paper.day.isoformat(),
        "version": str(paper.version),
        "type": "new results",
        "license": "cc_by",
        "category": "cell biology",
        "jatsxml": "",
        "abstract": paper.abstract,
        "published": paper.doi or "NA",
        "server": paper.source,
    } | paper.wire


def details_page(message, rows):
    return json.dumps({"messages": [message], "collection": rows}).replace("/", "\\/") + "\r\n" * 4


def europepmc_result(paper, published_pmid=None):
    authors = [
        {"lastName": s, "firstName": g, "initials": "".join(initials(g))} for g, s in paper.authors
    ]
    own = {"bookOrReportDetails": {"publisher": paper.source.replace("rxiv", "Rxiv")}}
    if paper.source == "europepmc":  # Its `day` is that of indexing.
        own = {
            "abstractText": f"<title>Abstract</title>  <p>{paper.abstract}</p>",
            "firstPublicationDate": str(paper.day - timedelta(2)),
            "bookOrReportDetails": {"publisher": "Pond Square"},
            **paper.wire,
        }
    link = {"source": "MED", "id": published_pmid, "type": "Preprint of"}
    return {
        "source": "PPR",
        "doi": paper.key,
        "title": paper.title,
        "authorList": {"author": authors},
        "abstractText": f"<h4>Background: </h4> {paper.abstract}",
        "firstPublicationDate": paper.day.isoformat(),
        "commentCorrectionList": {"commentCorrection": [link] * bool(published_pmid)},
        "firstIndexDate": paper.day.isoformat(),
        **own,
    }


def _ymd(day):
    return f"<Year>{day.year}</Year><Month>{day.month}</Month><Day>{day.day}</Day>"


def pubmed_article(paper):
    """`paper.wire` may hold "record" (the whole element), or XML for one of the places below."""
    if "record" in paper.wire:
        return paper.wire["record"]
    authors = "".join(
        f"<Author><LastName>{escape(s)}</LastName><ForeName>{g}</ForeName>"
        f"<Initials>{''.join(initials(g))}</Initials></Author>"
        if g
        else f"<Author><CollectiveName>{escape(s)}</CollectiveName></Author>"
        for g, s in paper.authors
    )
    places = {
        "pubdate": _ymd(paper.published or paper.day),
        "title": escape(paper.title),
        "abstract": f"<AbstractText>{escape(paper.abstract)}</AbstractText>",
        "authors": authors,
        "ids": paper.doi and f'<ArticleId IdType="doi">{escape(paper.doi)}</ArticleId>',
        "article": "",
        "citation": paper.keywords
        and f"<KeywordList><Keyword>{paper.keywords}</Keyword></KeywordList>",
        "issue": "",
        "journal": JOURNAL,
        "references": "",
    } | paper.wire
    return (
        '<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article><Journal>'
        "<JournalIssue>{issue}<PubDate>{pubdate}</PubDate></JournalIssue>"
        "<Title>{journal}</Title></Journal><ArticleTitle>{title}</ArticleTitle>"
        "<Abstract>{abstract}</Abstract><AuthorList>{authors}</AuthorList>{article}</Article>"
        "{citation}</MedlineCitation><PubmedData><History>"
        '<PubMedPubDate PubStatus="entrez">{added}</PubMedPubDate></History>'
        "<ArticleIdList>{ids}</ArticleIdList><ReferenceList>{references}</ReferenceList>"
        "</PubmedData></PubmedArticle>"
    ).format(pmid=paper.key, added=_ymd(paper.day), **places)


def pubmed_set(articles):
    return (
        '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" '
        '"https://dtd.example.org/pubmed.dtd">\n'
        f"<PubmedArticleSet>{''.join(articles)}</PubmedArticleSet>"
    )


def arxiv_entry(paper):
    stamp = f"{paper.day}T{paper.time}Z"
    return "".join([
        f"<entry><id>http://arxiv.org/abs/{paper.key}v{paper.version}</id>",
        f"<title>{escape(paper.title)}</title><updated>{stamp}</updated>",
        f"<summary>{escape(paper.abstract)}</summary><published>{stamp}</published>",
        f'<link href="https://arxiv.org/pdf/{paper.key}v1" rel="related" title="pdf"/>',
        f'<arxiv:primary_category term="{paper.categories[0]}"/>',
        *(f'<category term="{code}"/>' for code in paper.categories),
        *(f"<author><name>{g} {escape(s)}</name></author>" for g, s in paper.authors),
        paper.doi and f"<arxiv:doi>{paper.doi}</arxiv:doi>",
        paper.wire.get("entry", ""),
        "</entry>",
    ])  # fmt: skip


def _sanitised(text):
    """DataCite drops a "<" before a letter or a slash as a tag, up to the next ">" or the end."""
    return escape(re.sub(r"<[A-Za-z/][^>]*>?", "", text))


def _deposit(paper):
    creators = "".join(
        f'<creator><creatorName nameType="Personal">{escape(s)}, {g}</creatorName>'
        f"<givenName>{g}</givenName><familyName>{escape(s)}</familyName></creator>"
        for g, s in paper.authors
    )
    xml = (
        '<?xml version="1.0" encoding="UTF-8"?><resource xmlns="http://datacite.org/schema/kernel-4">'
        f'<identifier identifierType="DOI">10.48550/ARXIV.{paper.key}</identifier>'
        f"<creators>{creators}</creators><titles><title>{escape(paper.title)}</title></titles>"
        '<descriptions><description descriptionType="Other">3 pages</description>'
        f'<description descriptionType="Abstract">{escape(paper.abstract)}</description>'
        "</descriptions></resource>"
    )
    return base64.b64encode(xml.encode(errors="replace")).decode()


def datacite_record(paper, fields):
    """`paper.wire` may hold "attributes" to override."""
    creators = [
        {"nameType": "Personal", "givenName": g, "familyName": s, "name": f"{s}, {g}"}
        if g
        else {"nameType": "Organizational", "name": s}
        for g, s in paper.authors
    ]
    attributes = {
        "doi": f"10.48550/arxiv.{paper.key}",
        "identifiers": [{"identifier": paper.key, "identifierType": "arXiv"}],
        "creators": creators,
        "titles": [{"title": _sanitised(paper.title)}],
        "subjects": [
            {"subject": f"A Field ({c})", "subjectScheme": "arXiv"} for c in paper.categories
        ]
        + [{"subject": "FOS: Invented sciences", "subjectScheme": "FOS"}],
        "dates": [
            {"date": f"{paper.day}T{paper.time}Z", "dateType": "Submitted", "dateInformation": "v1"}
        ],
        "descriptions": [
            {"descriptionType": "Abstract", "description": _sanitised(paper.abstract)}
        ],
        "relatedIdentifiers": [{"relationType": "IsVersionOf", "relatedIdentifier": paper.doi}]
        * bool(paper.doi),
        "version": str(paper.version),
        "registered": f"{paper.announced}T02:06:17Z",
        "created": f"{paper.announced}T02:06:16Z",
        "xml": _deposit(paper) if "xml" in fields else None,
    } | paper.wire.get("attributes", {})
    return {"type": "dois", "attributes": {k: v for k, v in attributes.items() if k in fields}}


def arxiv_feed(total, entries):
    return (
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom" '
        'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"><title>arXiv Query</title>'
        f"<opensearch:totalResults>{total}</opensearch:totalResults>{''.join(entries)}</feed>"
    )


ARXIV_ERROR = arxiv_feed(1, [
    "<entry><id>https://arxiv.org/api/errors#bad</id><title>Error</title>"
    "<summary>organoid</summary><author><name>arXiv api core</name></author></entry>"
])  # fmt: skip


def related(kind, pmid="", source="J Invent. 2026"):
    """A PubMed record's link to another, for its "citation"."""
    link = f'<CommentsCorrections RefType="{kind}"><RefSource>{source}</RefSource><PMID>{pmid}</PMID></CommentsCorrections>'
    return f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"


PREPRINT_TYPE = (
    "<PublicationTypeList><PublicationType>Preprint</PublicationType></PublicationTypeList>"
)
