"""Records as JSON Lines, CSV, RIS and BibTeX."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from litcoach._model.response import Record
from litcoach._output.delivery import to_json
from litcoach._text.folding import folded_words
from litcoach._text.names import split_name
from litcoach._text.plain import plain

Rows = Sequence[tuple[str | None, Record]]  # each with its query, in a batch

_COLUMNS = (
    "id title authors abstract date source url doi pdf_url matched_keywords also_versions".split()
)
_DETAIL_COLUMNS = "journal publication_date version categories withdrawn retracted merged".split()
_SERVERS = {"biorxiv": "bioRxiv", "medrxiv": "medRxiv", "arxiv": "arXiv"}
_TEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    # BibTeX counts a brace even behind a backslash.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


def _jsonl(rows: Rows, is_batch: bool) -> str:
    lines = ({"query": query, **record} if is_batch else record for query, record in rows)
    return "".join(f"{to_json(line)}\n" for line in lines)


def _csv(rows: Rows, is_batch: bool) -> str:
    has_details = any("details" in record for _, record in rows)
    columns = ["query"] * is_batch + _COLUMNS + _DETAIL_COLUMNS * has_details
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # some spreadsheets also split at ";"
    writer.writerow(columns)
    for query, record in rows:
        fields: dict[str, object] = {"query": query, **record, **record.get("details", {})}
        fields["also_versions"] = [version["url"] for version in record["also_versions"]]
        if "details" in record:
            fields["merged"] = [f"{m['id']} ({m['rule']})" for m in record["details"]["merged"]]
        writer.writerow(_cell(fields[column]) for column in columns)
    return text.getvalue()


def _cell(value: object) -> str:
    text = "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # not a formula


def _ris(rows: Rows, _: bool) -> str:
    lines = (
        f"{tag}  - {plain(value)}\r\n" if tag != "ER" else "ER  - \r\n\r\n"
        for query, record in rows
        for tag, value in _ris_fields(query, record)
        if value is not None
    )
    return "".join(lines)


def _ris_fields(query: str | None, record: Record) -> Iterator[tuple[str, str | None]]:
    yield "TY", "UNPB" if record["source"] in _SERVERS else "JOUR"
    yield "TI", record["title"]
    for author in record["authors"]:
        surname, initials, suffix = split_name(author)
        yield "AU", ", ".join(filter(None, (surname, _dotted(initials), suffix)))
    yield "AB", record["abstract"]
    yield "T2", _venue(record)
    yield "PY", _published(record)[:4]
    yield "DA", _published(record).replace("-", "/")
    yield "DO", record["doi"]
    yield "UR", record["url"]
    yield "L1", record["pdf_url"]
    yield "AN", record["id"]
    yield from (("KW", keyword) for keyword in record["matched_keywords"])
    yield "N1", _note(query, record)
    yield "ER", ""


def _bibtex(rows: Rows, _: bool) -> str:
    uses: Counter[str] = Counter()
    entries = []
    for query, record in rows:
        surname = "".join(folded_words(split_name(record["authors"][0])[0]))[:20]
        key = re.sub(r"[^A-Za-z0-9.:]+", "", f"{surname}:{record['id']}")
        uses[key] += 1  # a batch may hold one paper under several queries
        key += f"-{uses[key]}" if uses[key] > 1 else ""
        fields = "".join(
            f"  {name} = {{{value}}},\n" for name, value in _bibtex_fields(query, record) if value
        )
        entries.append(
            f"@{'misc' if record['source'] in _SERVERS else 'article'}{{{key},\n{fields}}}\n"
        )
    return "\n".join(entries)


def _bibtex_fields(query: str | None, record: Record) -> Iterator[tuple[str, str | None]]:
    as_tex = _kept_tex if record["source"] == "arxiv" else _escaped
    yield "title", f"{{{as_tex(record['title'])}}}"  # the inner braces keep "RNA" in capitals
    yield "author", " and ".join(map(_bibtex_name, record["authors"]))
    yield "howpublished" if record["source"] in _SERVERS else "journal", _escaped(_venue(record))
    yield "year", _published(record)[:4]
    yield "date", _published(record)
    for name, address in (("doi", record["doi"]), ("url", record["url"])):
        yield name, address and re.sub(r"[{}\\]", lambda m: f"%{ord(m[0]):X}", address)
    yield "abstract", as_tex(record["abstract"])
    yield "keywords", _escaped(", ".join(record["matched_keywords"]))
    yield "annote", _escaped(_note(query, record))


def _bibtex_name(author: str) -> str:
    surname, initials, suffix = map(_escaped, split_name(author))
    if not initials or re.search(r",|\band\b", surname, re.IGNORECASE):
        return f"{{{_escaped(author)}}}"  # or "Genes and Health Team" would become two people
    return ", ".join(filter(None, (surname, suffix, _dotted(initials))))


def _escaped(text: str | None) -> str:
    return plain(text or "").translate(_TEX_ESCAPES)


def _kept_tex(text: str) -> str:
    """arXiv's text is TeX already. It stays so, unless it would break the file."""
    for braces in (text, re.sub(r"\\.", "", text)):  # parsers differ on whether \{ counts
        depths = [0, *accumulate((c == "{") - (c == "}") for c in braces)]
        if min(depths) < 0 or depths[-1] or text.endswith("\\"):
            return _escaped(text)
    return re.sub(r"(\\.|\$[^$]+\$)|[&%#_$]", lambda m: m[1] or f"\\{m[0]}", text)


def _dotted(initials: str) -> str:
    return " ".join(f"{letter}." for letter in initials)


def _venue(record: Record) -> str | None:
    journal = record["details"]["journal"] if "details" in record else None
    return _SERVERS.get(record["source"], journal)


def _published(record: Record) -> str:
    return (record["details"]["publication_date"] if "details" in record else None) or record[
        "date"
    ]


def _note(query: str | None, record: Record) -> str | None:
    notes = [f"Also at {version['url']}" for version in record["also_versions"]]
    return "; ".join([f"Query: {query}", *notes] if query else notes) or None


WRITERS: dict[str, Callable[[Rows, bool], str]] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "ris": _ris,
    "bibtex": _bibtex,
}
