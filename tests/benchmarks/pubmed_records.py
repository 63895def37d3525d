"""Filling invented PubMed records out to a real one's size and shape, so that parsing costs as much.

Recent real records average 19 kB. A little over half is references, and the rest is about 155
elements, which are mostly authors, affiliations, headings and dates.
"""

from functools import cache
from xml.sax.saxutils import escape

from tests.fake.papers import Author

_REFERENCES = 29
_AFFILIATIONS_TO_CHOOSE_FROM = 1000
_REFERENCES_TO_CHOOSE_FROM = 5000
_DISTINCT_RECORDS = 5000  # Later ones share all but their text, which keeps 50,000 in memory.
_SECTIONS = ("BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS")
_DATE = "<Year>2026</Year><Month>05</Month><Day>28</Day>"


def fill_out(paper, number):
    """Give a paper all that its record lacks. `number` chooses what it gets."""
    paper.authors, places = _surroundings(number % _DISTINCT_RECORDS)
    ids = f'<ArticleId IdType="pubmed">{paper.key}</ArticleId>'
    ids += f'<ArticleId IdType="doi">10.5555/invented.{paper.key}</ArticleId>'
    ids += f'<ArticleId IdType="pmc">PMC{paper.key}</ArticleId>'
    paper.wire = places | {"ids": ids}
    if number % 3 == 0:  # A third of real abstracts are in sections.
        paper.wire["abstract"] = _in_sections(paper.abstract)


def _in_sections(abstract):
    sentences = escape(abstract).removesuffix(".").split(". ")
    sections = []
    for index, label in enumerate(_SECTIONS):
        text = ". ".join(sentences[3 * index : 3 * index + 3])
        sections.append(
            f'<AbstractText Label="{label}" NlmCategory="{label}">{text}.</AbstractText>'
        )
    return "".join(sections)


@cache
def _surroundings(number):
    """Return some authors, and XML for the places of `wire.pubmed_article`."""
    writer, affiliations, references = _stock()
    chance = writer.random
    chance.seed(number)
    authors = []
    elements = []
    for surname in chance.sample(writer.surnames, chance.randint(3, 13)):
        given = chance.choice(writer.surnames)
        own = chance.sample(affiliations, chance.choice((1, 1, 1, 1, 2)))
        authors.append((given, surname))
        elements.append(_author(given, surname, own, has_orcid=chance.random() < 0.3))
    places = {
        "authors": "".join(elements),
        "issue": f"<Volume>{number % 90 + 1}</Volume><Issue>{number % 12 + 1}</Issue>",
        "article": _rest_of_article(writer, number),
        "citation": _rest_of_citation(writer),
        "references": "".join(chance.sample(references, _REFERENCES)),
    }
    return authors, places


@cache
def _stock():
    """Return a writer, and the affiliations and references that records choose from."""
    writer = Author(seed=2)
    affiliations = []
    for _ in range(_AFFILIATIONS_TO_CHOOSE_FROM):
        place = ", ".join(writer.text(5).title() for _ in range(4))
        affiliations.append(f"Department of {place}.")
    references = []
    for number in range(_REFERENCES_TO_CHOOSE_FROM):
        references.append(
            f"<Reference><Citation>{writer.text(33).capitalize()}. 2021;12:{number}.</Citation>"
            f'<ArticleIdList><ArticleId IdType="doi">10.5555/cited.{number}</ArticleId>'
            f'<ArticleId IdType="pubmed">{80_000_000 + number}</ArticleId></ArticleIdList></Reference>'
        )
    return writer, affiliations, references


def _author(given, surname, affiliations, *, has_orcid):
    parts = [f"<LastName>{surname}</LastName><ForeName>{given}</ForeName>"]
    parts.append(f"<Initials>{given[0]}</Initials>")
    if has_orcid:
        parts.append('<Identifier Source="ORCID">0000-0000-0000-0000</Identifier>')
    for affiliation in affiliations:
        parts.append(f"<AffiliationInfo><Affiliation>{affiliation}</Affiliation></AffiliationInfo>")
    return f'<Author ValidYN="Y">{"".join(parts)}</Author>'


def _rest_of_article(writer, number):
    grants = ""
    for _ in range(2):
        grants += f"<Grant><GrantID>R01 {number}</GrantID><Agency>{writer.text(5).title()}</Agency>"
        grants += "<Country>Nowhere</Country></Grant>"
    return (
        f"<Pagination><StartPage>{number}</StartPage><MedlinePgn>{number}</MedlinePgn></Pagination>"
        f'<ELocationID EIdType="pii" ValidYN="Y">S0000-0000(26){number:05}-0</ELocationID>'
        f'<Language>eng</Language><GrantList CompleteYN="Y">{grants}</GrantList>'
        '<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType>'
        f'</PublicationTypeList><ArticleDate DateType="Electronic">{_DATE}</ArticleDate>'
    )


def _rest_of_citation(writer):
    headings = ""
    keywords = ""
    for _ in range(5):
        headings += (
            f'<MeshHeading><DescriptorName UI="D000000" MajorTopicYN="N">{writer.text(2).title()}'
            f'</DescriptorName><QualifierName UI="Q000000" MajorTopicYN="N">{writer.text(1)}'
            "</QualifierName></MeshHeading>"
        )
        keywords += f'<Keyword MajorTopicYN="N">{writer.text(3)}</Keyword>'
    # These stand for the dates of a real record's history, for which the wire has no place.
    dates = f"<DateRevised>{_DATE}<Hour>4</Hour><Minute>30</Minute></DateRevised>" * 5
    return (
        f"{dates}<MedlineJournalInfo><Country>Nowhere</Country><MedlineTA>J Invent Res</MedlineTA>"
        "<NlmUniqueID>000000000</NlmUniqueID><ISSNLinking>0000-0000</ISSNLinking>"
        "</MedlineJournalInfo><CitationSubset>IM</CitationSubset>"
        f'<MeshHeadingList>{headings}</MeshHeadingList><KeywordList Owner="NOTNLM">{keywords}'
        f"</KeywordList><CoiStatement>{writer.text(40).capitalize()}.</CoiStatement>"
    )
