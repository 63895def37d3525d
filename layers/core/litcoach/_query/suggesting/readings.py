"""Other ways to read a valid query. Where there is none, a function returns the same tree."""

import re
from collections.abc import Callable
from dataclasses import replace

from litcoach._query.parsing.fields import TAGS
from litcoach._query.suggesting.foreign import GAP, without_gaps
from litcoach._query.suggesting.mending import mend
from litcoach._query.tree import (
    IN_THE_TEXT,
    JUDGED_BY_PUBMED,
    And,
    Field,
    Node,
    Not,
    Or,
    Term,
    terms_of,
)
from litcoach._query.variants import lexicon
from litcoach._query.variants.keywords import MINUS, YEAR, count_keywords, is_list_of_keywords

_MAX_KEYWORDS = 20  # More words than this are not taken for a list of keywords.
_PREPRINT = Term("preprint", Field.TYPE)
_SUBHEADINGS = (TAGS["sh"], TAGS["sh:noexp"])

_LOWER_CASE_OPERATOR = re.compile(r"(?<= )(?i:and|or|not)(?= )")
_PLUS = re.compile(r" (?:[+&] |\+(?=\w))")
_NAME_PART = r"[^\W\d_a-z][^\W\d_]*(?:['’-][^\W\d_]+)*\.?"
_NAME = re.compile(rf"{_NAME_PART}(?: (?:{_NAME_PART}|van|von|de|der|den|del|da|di|la)){{1,3}}")
_WITH_INITIALS = re.compile(rf"(?P<surname>{_NAME_PART}) [A-Z]{{1,2}}")
_VOWEL = re.compile("(?i)[aeiouy]")  # A gene's symbol often has none.
_ET_AL = re.compile(rf"(?P<name>{_NAME_PART}(?: [A-Z]{{1,2}})?) et al\b\.?(?P<rest>.*)")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|\w*ber)?"
_YEARS = re.compile(
    rf"""(?<!\S) (?<!disease[ ])  # coronavirus disease 2019
         (?: (?i:in|since|from|after|of) [ ] )? (?: {_MONTH} [ ] )?
         \(? {YEAR.pattern} (?: [ ]?(?:[-–/]|to|or|and)[ ]? {YEAR.pattern} )* \)? \?? (?!\S)""",
    re.VERBOSE,
)
# Headings that say whom or how a paper studied, which an abstract seldom spells out. Any other
# heading is a topic, and the preprints that lack its words are not wanted.
_HEADING_THAT_FILTERS = re.compile(
    r"""humans? | animals? | mice | rats | (?:fe)?male | infant(?:,[ ]newborn)? | adolescent
      | child(?:,[ ]preschool)? | (?:young[ ])?adult | (?:middle[ ])?aged | aged,[ ]80[ ]and[ ]over
      | .+[ ]studies | .+[ ]as[ ]topic | .+[ ]method | random[ ]allocation""",
    re.VERBOSE | re.IGNORECASE,
)


def without_brackets(tree: Node) -> Node:
    """Take off the brackets that a term keeps in a plain list, such as `(a b) OR (c d)`."""
    return change_terms(
        tree, lambda term: replace(term, text=term.unbracketed) if is_bare(term) else term
    )


def without_years(tree: Node) -> Node:
    """Leave out the years, which a search engine takes for dates and litcoach for words."""

    def without_year(term: Term) -> Node:
        rest = " ".join(_YEARS.sub("", term.text).split())
        if not is_bare(term) or rest == term.text:
            return term
        if not count_keywords(rest):
            return GAP
        shorter = replace(term, text=rest, is_keyword_list=False)
        if not term.is_keyword_list or _ET_AL.fullmatch(rest):
            return shorter
        # What is left of a list is no phrase, however few its keywords are.
        return shorter.as_bare_words() if is_list_of_keywords(rest) else as_keywords(shorter)

    return without_gaps(change_terms(tree, without_year, excluded_too=False)) or tree


def with_operators(tree: Node) -> Node:
    """Read `a or b`, `a / b` and `a -b` in an unquoted term as operators."""

    def split(term: Term) -> Node:
        text = _LOWER_CASE_OPERATOR.sub(lambda word: word[0].upper(), term.text)
        text = MINUS.sub("NOT ", text)
        text = _PLUS.sub(" AND ", text).replace(" / ", " OR ")
        meant = mend(text).query if text != term.text else None
        if meant is None:
            return term
        return change_terms(meant.tree, lambda part: replace(part, field=term.field))

    return change_terms(tree, lambda term: split(term) if is_bare(term) else term)


def with_authors(tree: Node) -> Node:
    """Read the terms that are plainly people's names as authors, or else all that may be."""
    names = plain_names(tree)
    if not names:
        names = [term for term in terms_of(tree) if _NAME.fullmatch(term.text)]

    def as_author(term: Term) -> Node:
        if term.field is not Field.TEXT or term not in names:
            return term
        cited = _ET_AL.fullmatch(term.text)
        if cited is None:
            return Term(term.text, Field.AUTHOR, is_quoted=term.is_quoted)
        author = Term(cited["name"], Field.AUTHOR)
        keywords = Term(cited["rest"]).keywords
        return And((author, *keywords)) if keywords else author

    return change_terms(tree, as_author, excluded_too=False)


def plain_names(tree: Node) -> list[Term]:
    """Return the terms that can only be names: `Okafor NE` or `Smith et al.`, not `Vitamin D`."""
    names = []
    for term in terms_of(tree, excluded_too=False):
        surname = surname_before_initials(term)
        is_no_word = surname and _VOWEL.search(surname) and not lexicon.is_word(surname.lower())
        if is_no_word or (term.field is Field.TEXT and _ET_AL.fullmatch(term.text)):
            names.append(term)
    return names


def surname_before_initials(term: Term) -> str | None:
    """Return the surname if a term of the text is written as PubMed writes a name."""
    match = _WITH_INITIALS.fullmatch(term.text)
    return match["surname"] if match and term.field is Field.TEXT else None


def with_keywords(tree: Node, phrases: list[Term]) -> Node:
    """Read each of these phrases as its words, joined by AND."""
    return change_terms(
        tree, lambda term: as_keywords(term) if term in phrases else term, excluded_too=False
    )


def phrases_of_keywords(tree: Node, *, min_keywords: int) -> list[Term]:
    """Return the wanted terms that are read as phrases, and may have been meant as keywords."""
    phrases = []
    for term in terms_of(tree, excluded_too=False):
        is_plain = is_bare(term) and not term.is_keyword_list and with_operators(term) == term
        if is_plain and min_keywords <= count_keywords(term.text) <= _MAX_KEYWORDS:
            phrases.append(term)
    return phrases


def as_keywords(phrase: Term) -> Node:
    """Return the tree that requires each keyword of a phrase, or of a form of its abbreviation."""
    choices: list[Node] = []
    for form in phrase.phrases[1:] or [phrase]:
        choices.append(And(form.keywords) if len(form.keywords) > 1 else form)
    return Or(tuple(choices)) if len(choices) > 1 else choices[0]


def keeping_preprints(node: Node) -> Node:
    """Let preprints pass each filter that only PubMed's papers can, if the rest names a topic."""
    if isinstance(node, Term | Not):
        return node
    has_topic = isinstance(node, And) and any(_names_a_topic(part) for part in node.parts)
    parts: list[Node] = []
    for part in node.parts:
        if has_topic and _keeps_out_preprints(part):
            alternatives = part.parts if isinstance(part, Or) else (part,)
            parts.append(Or((*alternatives, _PREPRINT)))
        else:
            parts.append(keeping_preprints(part))
    return replace(node, parts=tuple(parts))


def _is_filter(term: Term) -> bool:
    """Return whether a term is one that PubMed judges, and is no topic."""
    if term.field not in IN_THE_TEXT or term.field in _SUBHEADINGS:
        return term.field in JUDGED_BY_PUBMED
    return term.field in JUDGED_BY_PUBMED and bool(_HEADING_THAT_FILTERS.fullmatch(term.text))


def _names_a_topic(node: Node) -> bool:
    return not all(_is_filter(term) for term in terms_of(node, excluded_too=False))


def _keeps_out_preprints(node: Node) -> bool:
    """Return whether a part of a query is made of filters, and no preprint can pass them."""
    if isinstance(node, Term):
        return _is_filter(node) and not node.holds_for_every_preprint
    if isinstance(node, Not) or _names_a_topic(node):
        return False
    verdicts = [_keeps_out_preprints(part) for part in node.parts]
    return any(verdicts) if isinstance(node, And) else all(verdicts)


def is_bare(term: Term) -> bool:
    """Return whether a term is words of the text, with no quotes around them."""
    return not term.is_quoted and term.field in IN_THE_TEXT and term.field not in JUDGED_BY_PUBMED


def change_terms(node: Node, change: Callable[[Term], Node], *, excluded_too: bool = True) -> Node:
    """Return a tree with each term changed. A group that lands in one of its kind joins it."""
    if isinstance(node, Term):
        return change(node)
    if isinstance(node, Not):
        return Not(change_terms(node.part, change)) if excluded_too else node
    parts: list[Node] = []
    for part in node.parts:
        changed = change_terms(part, change, excluded_too=excluded_too)
        if isinstance(part, Term) and isinstance(changed, type(node)):
            parts += changed.parts
        else:
            parts.append(changed)
    return replace(node, parts=tuple(parts))
