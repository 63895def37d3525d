"""The warnings that a query earns whatever it finds."""

import re
from collections.abc import Iterator

from litcoach._query.tree import MESH_FIELDS, SET_BY_INDEXING, And, Field, Node, Not, Term, terms_of
from litcoach._text.ids import looks_like_an_id
from litcoach._text.plain import excerpt

_NUMBERED = re.compile(
    r"""^ \#? \d{1,3} [.):] (?:\s|$)                      # 3. hornwort
      | (?: ^ | \b(?:OR|AND|NOT)\s | \( ) \#\d{1,3} \b    # #1 AND #2
      | ^ \(* \d{1,3} (?: \)* \s (?:OR|AND|NOT) \s \(* \d{1,3} )+ \)* $  # 1 OR 2
      | ^ (?:OR|AND) / \d                                 # or/1-3""",
    re.VERBOSE | re.IGNORECASE,
)
# A new record has these from its publisher, and needs no indexer for them.
_KNOWN_AT_ONCE = {"journal article", "hasabstract", "full text", "free full text", "publisher"}


def notes_on(text: str, tree: Node) -> list[str]:
    """Return the warnings for a query, given as its text and its tree."""
    notes = []
    wanted = [term for term in terms_of(tree, excluded_too=False) if term.field is Field.TEXT]
    ids = [term.text for term in wanted if looks_like_an_id(term.text)]
    if ids:
        notes.append(
            f"`{excerpt(ids[0])}` is an id, but was searched as text; to fetch a paper by its id, "
            "use `litcoach get`, `litcoach.get` or the tool get_papers"
        )
    if has_line_numbers(text):
        notes.append(
            "a line's number, and a reference to one such as #1, are searched as text; "
            "leave the numbers out, and write each line that is referred to in its place"
        )
    if _needs_indexing(tree):
        if any(term.field in MESH_FIELDS for term in terms_of(tree, excluded_too=False)):
            notes.append(
                "new PubMed records have no MeSH headings yet, so a heading misses them; "
                "also give its words, as in: x[mh] OR x[tiab]"
            )
        else:
            notes.append(
                "new PubMed records have no study types or subsets yet, so one of those misses "
                "them; also give its words, as in: x[pt] OR x[tiab]"
            )
    if any(_excludes_by_indexing(part, tree) for part in _exclusions_in(tree)):
        notes.append(
            "new PubMed records have no MeSH headings or study types yet, so excluding one lets "
            "them through; also exclude its words, as in: NOT x[tiab]"
        )
    return notes


def has_line_numbers(text: str) -> bool:
    """Return whether a query is a numbered line of a search strategy, or refers to one."""
    return _NUMBERED.search(text.strip()) is not None


def comes_with_indexing(term: Term) -> bool:
    """Return whether PubMed may give a record this term only when it indexes it."""
    is_known_at_once = term.holds_for_every_preprint or term.text.lower() in _KNOWN_AT_ONCE
    return term.field in SET_BY_INDEXING and not is_known_at_once


def _needs_indexing(node: Node) -> bool:
    """Return whether a journal article can match only once PubMed has indexed it."""
    if isinstance(node, Not):
        return False
    if isinstance(node, Term):
        return comes_with_indexing(node)
    if isinstance(node, And):
        return any(_needs_indexing(part) for part in node.parts)
    ways_in = [part for part in node.parts if not _is_only_for_preprints(part)]
    return bool(ways_in) and all(_needs_indexing(part) for part in ways_in)


def _exclusions_in(node: Node) -> Iterator[Node]:
    """Yield what each outermost NOT of a tree excludes."""
    if isinstance(node, Not):
        yield node.part
    elif not isinstance(node, Term):
        for part in node.parts:
            yield from _exclusions_in(part)


def _excludes_by_indexing(excluded: Node, tree: Node) -> bool:
    """Return whether an exclusion waits for indexing, and no other has the same words as text."""
    as_text = set()
    for other in _exclusions_in(tree):
        as_text |= {term.text.lower() for term in terms_of(other) if not comes_with_indexing(term)}
    words = {term.text.lower() for term in terms_of(excluded, excluded_too=False)}
    return _needs_indexing(excluded) and not words <= as_text


def _is_only_for_preprints(node: Node) -> bool:
    return isinstance(node, Term) and node.field is Field.TYPE and node.holds_for_every_preprint
