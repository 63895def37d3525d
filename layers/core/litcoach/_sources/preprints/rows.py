"""Reading a page of the /details feed: https://api.biorxiv.org/details/medrxiv/help"""

from datetime import date
from typing import NamedTuple

from litcoach._io.parsing import check_count, list_at, parse_json, text_at, value_at, whole_number
from litcoach._model.days import day_in
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.checks import check_page
from litcoach._sources.hits import Candidate
from litcoach._sources.preprints.text import clean_abstract, clean_title
from litcoach._text.folding import searchable
from litcoach._text.names import Person, read_given_first, read_surname_first, split_name
from litcoach._text.plain import identifier, plain
from litcoach._text.standing import standing

_MAX_AUTHORS_CHARACTERS = 600  # The feed cuts a list of authors off at this length.


class RowPage(NamedTuple):
    """A page of the feed, and the day's total. Each row is one version of a preprint."""

    total: int
    rows: list[Candidate]


def read_page(body: bytes, server: str, day: date, cursor: int) -> RowPage:
    """Parse the page of a day's feed that starts at row `cursor`.

    Raise UpstreamError if it is not a page, and DoubtfulReply if it contradicts itself or the
    request.
    """
    document = parse_json(body)
    messages = list_at(document, "messages")
    message = messages[0] if messages else None
    total = _total(message)
    collection = document.get("collection")
    if total is None or not isinstance(collection, list):
        raise UpstreamError("an error or an unknown reply in place of the feed (HTTP 200)")

    if not collection and (cursor or total):
        raise DoubtfulReply("a page was empty although the total promised more")
    is_last = cursor + len(collection) == total
    stated_count = whole_number(value_at(message, "count"))
    if not is_last and stated_count not in (None, len(collection)):
        raise DoubtfulReply("a page held fewer rows than it said")
    stated_cursor = whole_number(value_at(message, "cursor"))
    if stated_cursor not in (None, cursor):
        raise DoubtfulReply("another page than the one asked for")

    check_count(collection)
    rows = [read_row(row, server, day) for row in collection]
    check_page([row.paper for row in rows], total, cursor, day, day)
    return RowPage(total, rows)


def read_versions(body: bytes, server: str) -> list[Paper]:
    """Parse the reply for one DOI into its versions, of which an unknown DOI has none."""
    document = parse_json(body)
    statuses = [text_at(message, "status") for message in list_at(document, "messages")]
    if statuses == ["no posts found"]:
        return []
    rows = list_at(document, "collection")
    if statuses != ["ok"] or not rows:
        raise UpstreamError("an error or an unknown reply in place of the paper (HTTP 200)")
    check_count(rows)
    return [read_row(row, server, None).paper for row in rows]


def _total(message: object) -> int | None:
    """Return how many rows a page's message says that the day has, or None for an error."""
    status = text_at(message, "status")
    if status == "no posts found":
        return 0
    if status == "ok":
        return whole_number(value_at(message, "total"))
    return None


def read_row(row: object, server: str, day: date | None) -> Candidate:
    """Read one row into a paper and its searchable text.

    The text is None if the title or the abstract cannot be read. `day` stands in for a bad date.
    """
    paper = preprint(
        server,
        doi=text_at(row, "doi"),
        version=whole_number(value_at(row, "version")),
        title=text_at(row, "title"),
        abstract=text_at(row, "abstract"),
        day=day_in(text_at(row, "date")) or str(day or ""),
    )
    category = plain(text_at(row, "category"))
    corresponding_author = read_given_first(clean_title(text_at(row, "author_corresponding")))
    paper = _with_authors(paper, text_at(row, "authors"))
    paper = _with_corresponding_author(paper, corresponding_author)
    journal_dois = find_dois(text_at(row, "published"))
    paper = paper._replace(
        links=journal_dois,
        published_as=journal_dois[0] if journal_dois else None,
        categories=[category] if category else [],
        withdrawn=paper.withdrawn or text_at(row, "type").lower() == "withdrawn",
    )
    for key in ("title", "abstract"):
        if value_at(row, key) != text_at(row, key):  # It is missing, too long or not a string.
            return Candidate(paper, None)
    return Candidate(paper, searchable(paper.title, paper.abstract, alphas_lost=True))


def preprint(
    server: str, *, doi: str, version: int | None, title: str, abstract: str, day: str
) -> Paper:
    """Build a bioRxiv or medRxiv paper, without authors, from the fields as they were sent.

    The DOI is used as sent, since both 10.1101 and 10.64898 occur on both servers:
    https://github.com/sciety/sciety/issues/4112
    """
    doi = identifier(doi)
    title = clean_title(title)
    abstract = clean_abstract(abstract)
    version_suffix = f"v{version}" if version else ""
    url = f"https://www.{server}.org/content/{doi}{version_suffix}" if doi else ""
    withdrawn, retracted = standing(title, abstract)
    return Paper(
        source=server,
        id=doi,
        title=title,
        authors=(),
        abstract=abstract,
        date=day,
        url=url,
        doi=doi,
        pdf_url=f"{url}.full.pdf",
        version=version,
        withdrawn=withdrawn,
        retracted=retracted,
    )


def _with_authors(paper: Paper, text: str) -> Paper:
    """Return the paper with the authors of a list such as "Smith, J. A.; Jones, B."."""
    entries = clean_title(text).split(";")
    is_cut_off = _is_cut_off(text)
    if is_cut_off and len(entries) > 1:
        entries.pop()  # Half a name would pass for somebody else's.

    authors = []
    given_names = []
    groups = {}  # by entry, so that a group that is listed twice counts once
    for entry in entries:
        # Old rows have "Given Surname;Given Surname".
        name, given = read_surname_first(entry) if "," in entry else read_given_first(entry)
        if not name:
            continue
        authors.append(name)
        given_names.append("" if given.isupper() else given)  # The name has the initials.
        if entry.rstrip().endswith(","):  # A group is a surname with nothing after it.
            groups[entry] = name
    return paper._replace(
        authors=authors,
        given_names=given_names,
        group_authors=list(groups.values()),
        authors_truncated=is_cut_off,
    )


def _with_corresponding_author(paper: Paper, person: Person) -> Paper:
    """Return the paper with its corresponding author, whose given names the list lacks.

    If only one name in the list can be that person's, it gets those given names too.
    """
    surname, letters, _ = split_name(person.name)
    places = []
    for place, name in enumerate(paper.authors):
        if name.startswith(f"{surname} {letters[:1]}"):
            places.append(place)
    given_names = list(paper.given_names)
    if len(places) == 1 and not given_names[places[0]]:
        given_names[places[0]] = person.given
    return paper._replace(
        corresponding_author=person.name,
        corresponding_given_names=person.given,
        given_names=given_names,
    )


def _is_cut_off(authors: str) -> bool:
    """Return whether a list of authors ends at the feed's limit, or at a separator just short."""
    if len(authors) == _MAX_AUTHORS_CHARACTERS:
        return True
    return len(authors) == _MAX_AUTHORS_CHARACTERS - 1 and authors.endswith((",", ";"))
