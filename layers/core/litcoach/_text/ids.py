"""Reading a paper's id, in any of the ways that people write one.

An id that has been read holds no quote, backslash or space, so it cannot add to a service's query.
"""

import re
from urllib.parse import unquote

from litcoach._text.plain import plain

_MAX_CHARACTERS = 400
_PAIRS = ('""', "''", "“”", "‘’", "``", "<>", "()", "[]")

_PMID = re.compile(
    r"""(?: (?:pmid|pubmed(?:[ ]id)?) [ ]?[:=#]?[ ]?
          | \S* (?: pubmed\.(?:ncbi\.nlm\.nih\.)?gov | nih\.gov/pubmed
                  | europepmc\.org/(?:article|abstract)/med ) / )?
        0* (?P<number> [1-9][0-9]{0,8} ) /?""",
    re.VERBOSE,
)
_ARXIV_ID = re.compile(
    r"""(?: arxiv [ ]?[:.]?[ ]? | \S*arxiv\.org/[a-z]+/ )?
        (?: (?P<new> [0-9]{2} (?:0[1-9]|1[0-2]) \. [0-9]{4,5} )
          | (?P<archive> [a-z]+(?:-[a-z]+)? ) (?:\.[a-z-]+)? (?P<old> /[0-9]{7} ) )
        (?:v[0-9]+)? (?:\.pdf)? /? (?: [ ]\[[a-z.-]+\] )?""",
    re.VERBOSE,
)
_DOI = re.compile(r"(?:doi[ ]?:?[ ]?)?(?P<doi>10\.[0-9]{4,9}(?:\.[0-9]+)*/[^\s\"\\]+)")
_ARXIV_DOI_PREFIX = "10.48550/"
# 10.1101 is also the prefix of some journals, whose DOIs go on in letters.
_RXIV_DOI = r"10\.(?:1101|64898)/(?:[0-9]{4}\.[0-9]{2}\.[0-9]{2}\.)?[0-9]+"
_DIGITS_ON_MEDRXIV = 8  # at the end of a DOI. bioRxiv's have 6
_RXIV_DOI_AND_PAGE = re.compile(rf"({_RXIV_DOI})(?:v[0-9]+)?(?:[./][a-z][\w.+/-]*)?/?")

_LABEL_BEFORE_AN_ID = re.compile(r"^doi:? ?(?=http)|^arxiv preprint,? ")
_BETWEEN_WORDS = re.compile(r"(?<![:\s])(?<!PMID)\s+")  # "PMID: 1" is one id.
_URL = re.compile(r"(?:https?://|(?:[a-z0-9-]+\.)+[a-z]{2,}/)\S+")
_DOI_IN_URL = re.compile(r"[/=](10\.[0-9]{4,9}/[^?#&]+)")
_PAGE_OF_AN_ARTICLE = re.compile(r"(?:/full|/abstract|/e?pdf|/html|/meta|\.pdf)?/?$")


def read_id(text: str) -> str | None:
    """Return "PMID:1", "arxiv:2606.00001" or a DOI in lower case, or None if the text is no id."""
    if len(text) > _MAX_CHARACTERS:
        return None
    bare = _LABEL_BEFORE_AN_ID.sub("", _without_punctuation(plain(text).lower()))
    if _URL.fullmatch(bare):
        bare = _id_in_url(bare)
    if match := _PMID.fullmatch(bare):
        return f"PMID:{match['number']}"
    if match := _DOI.fullmatch(bare):
        return _read_doi(match["doi"])
    return _read_arxiv_id(bare)


def split_ids(line: str) -> list[str]:
    """Return each id on a line as it is written, and each other thing between its commas."""
    pieces = [piece.strip() for piece in re.split(r"[,;\t]", line) if piece.strip()]
    if read_id(line) and not all(read_id(piece) for piece in pieces):
        return [line.strip()]  # An old DOI may hold a semicolon.
    ids = []
    for piece in pieces:
        words = _BETWEEN_WORDS.split(piece)
        is_list = all(map(read_id, words)) or any(map(looks_like_an_id, words))
        ids += words if is_list and not read_id(piece) else [piece]
    return ids


def looks_like_an_id(text: str) -> bool:
    """Return whether a text is an id, and not a number as short as a year or a count."""
    return read_id(text) is not None and not re.fullmatch(r"\W*[0-9]{1,6}\W*", text)


def rxiv_server_of(doi: str) -> str | None:
    """Return "biorxiv" or "medrxiv" for the DOI of a preprint there, and None for any other id."""
    if not re.fullmatch(_RXIV_DOI, doi):
        return None
    return "medrxiv" if doi[-_DIGITS_ON_MEDRXIV:].isdigit() else "biorxiv"


def is_doi(paper_id: str) -> bool:
    """Return whether an id that has been read is a DOI."""
    return paper_id.startswith("10.")


def _without_punctuation(text: str) -> str:
    """Take off what a sentence or a list leaves around an id."""
    text = text.rstrip(".,; ")
    while len(text) > 1 and text[0] + text[-1] in _PAIRS:
        text = text[1:-1].strip().rstrip(".,; ")
    return text


def _id_in_url(url: str) -> str:
    """Return the DOI in a URL, or else the URL without its query and its fragment."""
    address = unquote(re.split("[?#]", url)[0])
    if "doi.org/" in address:
        return address.partition("doi.org/")[2].removesuffix("/")
    doi = _DOI_IN_URL.search(unquote(url))
    return _PAGE_OF_AN_ARTICLE.sub("", doi[1]) if doi else address


def _read_doi(doi: str) -> str | None:
    if not doi.isprintable():
        return None
    if doi.startswith(_ARXIV_DOI_PREFIX):
        return _read_arxiv_id(doi.removeprefix(_ARXIV_DOI_PREFIX))
    preprint = _RXIV_DOI_AND_PAGE.fullmatch(doi)
    return preprint[1] if preprint else doi


def _read_arxiv_id(text: str) -> str | None:
    """Read an arXiv id. The subject in an old one, as in math.GT/0309136, is no part of it."""
    match = _ARXIV_ID.fullmatch(text)
    if not match:
        return None
    return f"arxiv:{match['new'] or match['archive'] + match['old']}"
