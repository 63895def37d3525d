"""Likely mistakes in a query, each with an error that holds the query corrected.

A `check_` function raises QueryError if it finds its mistake. The others return the error for a
mistake that the parser has found.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from litcoach._query.errors import Correction, QueryError, error_at
from litcoach._query.parsing.cursor import TokenCursor
from litcoach._query.parsing.fields import TAGS, advice_on_tag, is_date_tag
from litcoach._query.parsing.tokens import Token, TokenKind, replace_token
from litcoach._query.variants.keywords import MINUS, MINUS_SIGNS, YEAR
from litcoach._query.variants.runs import MIN_PREFIX_LENGTH, wildcards_in
from litcoach._text.plain import excerpt

_OPERATORS = (TokenKind.OR, TokenKind.AND, TokenKind.NOT)
_AND_OR_NOT = (TokenKind.AND, TokenKind.NOT)
_ENDS_AN_OPERAND = (TokenKind.QUOTED, TokenKind.LABEL, TokenKind.CLOSE)
_STARTS_AN_OPERAND = (TokenKind.QUOTED, TokenKind.OPEN, TokenKind.PREFIX)
_LIST_MARKS = (",", ";", "/")
_OPERATOR_MEANT = {"or": "OR", "and": "AND", "not": "NOT"} | dict.fromkeys(MINUS_SIGNS, "NOT")
_MIN_TAG_SIMILARITY = 0.85

_LIST_SEPARATOR = re.compile(r"[,;] (?:(?:and|or) )?")
_SEMICOLON = re.compile("; ")
_KIND = re.compile(r"(?i:class|grade|phase|stage|type) (?:\d+|[IVX]+|[A-Z])\b")
_TITLE_CASE = re.compile(r"(?:(?:[A-Z]-)?[A-Z][a-z]++[ -]?)++")
_MEANT_AS_WILDCARD = re.compile(r"\*|\?(?=\w)")
_STAR_IN_A_NAME = re.compile(r"\*(?=\d)|(?<=\b[A-Z])\*(?!\w)")  # HLA-B*57, Sgr A*


def check_no_stray_operator(cursor: TokenCursor, words: list[Token]) -> None:
    """Refuse the bare words at the cursor if the first or last was meant as an operator.

    In `"a" or b` and `"a" -b`, the bare words would be quietly misread as a term.
    """
    suspects = []
    if cursor.kind_at(cursor.index - 1) in _ENDS_AN_OPERAND:
        suspects.append(words[0])
    if cursor.kind_at(cursor.index + len(words)) in _STARTS_AN_OPERAND:
        suspects.append(words[-1])
    for word in suspects:
        is_list_mark = word.text in _LIST_MARKS and (word.text != "/" or len(words) == 1)
        operator = "OR" if is_list_mark else _OPERATOR_MEANT.get(word.text.lower())
        if operator:
            fault = f"{word.text!r} between terms"
            advice = "terms are joined by AND, OR or NOT, in capitals"
            corrected = replace_token(cursor.text, word, f" {operator} ")
            if word is words[0] and word.text in MINUS_SIGNS:
                corrected = _with_nots(cursor.text, words)
            # `x AND "a", "b"` does not mean what `x AND "a" OR "b"` does.
            operators_before = _operators_in_group(cursor, cursor.index, step=-1)
            follows_and = any(token.kind in _AND_OR_NOT for token in operators_before)
            correction = Correction(corrected, keeps_meaning=not (is_list_mark and follows_and))
            raise error_at(cursor.text, word.start, fault, advice, correction)


def check_no_minus(cursor: TokenCursor, words: list[Token]) -> None:
    """Refuse `gut AND -mouse`, which as text would find only what it was meant to leave out.

    Among ORs, as in `α-synuclein OR -synuclein`, a hyphen is text. So is that of `-80 °C`.
    """
    if words[0].text not in MINUS_SIGNS or cursor.text[words[0].end :][:1].isdigit():
        return
    before = cursor.kind_beyond_brackets(cursor.index - 1, step=-1)
    after = cursor.kind_beyond_brackets(cursor.index + len(words), step=1)
    follows_and = before is TokenKind.AND
    starts_a_list = cursor.kind_at(cursor.index - 1) is TokenKind.OPEN and after is TokenKind.OR
    if (follows_and and not starts_a_list) or (before is None and after is TokenKind.AND):
        fault = f"{words[0].text!r} before a term"
        advice = "NOT leaves a term out, and quotes make the sign text"
        correction = Correction(_with_nots(cursor.text, words))
        raise error_at(cursor.text, words[0].start, fault, advice, correction)


def _with_nots(text: str, words: list[Token]) -> str:
    """Return the query with NOT for the sign that some bare words start with, and for the rest."""
    rest = MINUS.sub("NOT ", text[words[0].end : words[-1].end])
    return f"{text[: words[0].start]} NOT {rest}{text[words[-1].end :]}"


def check_not_a_list(text: str, start: int, end: int, *, may_have_commas: bool) -> None:
    """Refuse the bare term at `text[start:end]` if it looks like a list, as `a, b` does."""
    separators = _SEMICOLON if may_have_commas else _LIST_SEPARATOR
    separator = separators.search(text, start, end)
    if not separator:
        return
    items = separators.split(text[start:end])
    items = [item for item in items if not YEAR.fullmatch(item)] or items  # `ferns, 2026`
    operator = _operator_for(items)
    alternatives = f" {operator or 'OR'} ".join(items)
    if (start, end) != (0, len(text)):
        alternatives = f"({alternatives})"
    advice = "join terms with OR or AND, or quote the phrase"
    corrected = text[:start] + alternatives + text[end:]
    correction = Correction(corrected, keeps_meaning=operator is not None)
    raise error_at(text, separator.start(), "a comma or semicolon", advice, correction)


def _operator_for(items: list[str]) -> str | None:
    """Return the operator that the commas between some items stand for, or None if it is unclear.

    A MeSH heading is one name with its parts turned round, as in `Diabetes Mellitus, Type 2`.
    """
    *others, last = items
    if not others:
        return "OR"
    if " and " in last or " or " in last:
        return None  # The items of `breast, ovarian and lung cancer` cannot be told apart.
    if any(_KIND.fullmatch(item) for item in items[1:]):
        return "AND" if len(others) == 1 and not _KIND.search(others[0]) else None
    is_like_a_heading = all(_TITLE_CASE.fullmatch(item) for item in items)
    is_plural = last.endswith("s") and not last.endswith("ous")
    return None if is_like_a_heading and not is_plural else "OR"


def check_wildcards(text: str, start: int, end: int) -> None:
    """Refuse the bare term at `text[start:end]` if it has a * or ? that cannot be a wildcard."""
    term = text[start:end]
    wildcards = set(wildcards_in(term))
    marks = [mark.start() for mark in _MEANT_AS_WILDCARD.finditer(term)]
    misplaced = [position for position in marks if position not in wildcards]
    if not misplaced:
        return
    advice = (
        f"a * ends a word of {MIN_PREFIX_LENGTH} or more characters, as in neuro*, "
        "and in quotes any other * or ? is text"
    )
    # In quotes, wom?n would run, but find neither woman nor women.
    is_text = all(_STAR_IN_A_NAME.match(term, position) for position in misplaced)
    correction = Correction(f'{text[:start]}"{term}"{text[end:]}', keeps_meaning=is_text)
    fault = f"a misplaced wildcard in {excerpt(term)}"
    raise error_at(text, start + misplaced[0], fault, advice, correction)


def missing_term(cursor: TokenCursor) -> QueryError:
    """Return the error for an operand that should be at the cursor and is not."""
    before = cursor.kind_at(cursor.index - 1)
    after = cursor.next_kind
    correction = None
    if before in _OPERATORS:
        corrected = replace_token(cursor.text, cursor.tokens[cursor.index - 1], "")
        # Of `a AND OR b`, there is no telling which was meant.
        correction = Correction(corrected, keeps_meaning=after in (before, None, TokenKind.CLOSE))
    elif after in _OPERATORS:
        corrected = replace_token(cursor.text, cursor.tokens[cursor.index], "")
        correction = Correction(corrected, keeps_meaning=False)  # It may be a word: OR gate.
    advice = "AND, OR and NOT need a term on each side, and quotes make them words"
    return error_at(cursor.text, cursor.position, "a term is missing", advice, correction)


def mixed_operators(cursor: TokenCursor) -> QueryError:
    """Return the error for `a OR b AND c`, where the cursor is just after the list of ORs.

    One reading has brackets around each list of ORs in the group, and the other around the rest.
    """
    text = cursor.text
    if cursor.next_kind in _AND_OR_NOT:
        first_index = min(cursor.walk_group(cursor.index - 1, -1))
        operators = _operators_in_group(cursor, first_index, step=1)
        readings = [_bracketed(cursor, operators, kinds) for kinds in ([TokenKind.OR], _AND_OR_NOT)]
        if operators[0].kind is not TokenKind.OR:
            readings.reverse()  # `a AND b OR c AND d` is most likely two pairs.
        correction = Correction(readings[0], other_reading=readings[1])
    else:  # The AND was left out, as in `"a" OR "b" "c"`.
        correction = Correction(f"{text[: cursor.position]} AND {text[cursor.position :]}")
    advice = "tools differ on which comes first, so add brackets"
    return error_at(text, cursor.position, "AND or NOT after OR", advice, correction)


def _bracketed(cursor: TokenCursor, operators: list[Token], kinds: Sequence[TokenKind]) -> str:
    """Return the query with brackets around each run of those operators that are of these kinds."""
    text = cursor.text
    start, end = cursor.extent_of_group()
    corrected = text[:start]
    needs_brackets = False
    for operator in (*operators, Token(TokenKind.TEXT, "", end)):
        if operator.kind in kinds:
            needs_brackets = True
            continue
        operands = text[start : operator.start].strip()
        corrected += f"({operands})" if needs_brackets else operands
        corrected += f" {operator.text} " if operator.text else text[end:]
        start = operator.end
        needs_brackets = False
    return corrected


def _operators_in_group(cursor: TokenCursor, index: int, *, step: int) -> list[Token]:
    """Return the operators from an index to one end of its group, but for those in inner groups."""
    tokens = [cursor.tokens[each] for each in cursor.walk_group(index, step)]
    return [token for token in tokens if token.kind in _OPERATORS]


def or_not(text: str, or_token: Token) -> QueryError:
    """Return the error for `a OR NOT b`."""
    correction = Correction(replace_token(text, or_token, ""), keeps_meaning=False)
    advice = "it would find nearly all, so leave out the OR or the whole exclusion"
    return error_at(text, or_token.start, "OR NOT", advice, correction)


def only_exclusions(text: str) -> QueryError:
    """Return the error for a query such as `NOT a`, which does not say what to find."""
    position = max(text.find("NOT"), 0)
    advice = "say what to find before NOT, as in: microglia NOT mouse"
    return error_at(text, position, "only exclusions", advice)


def unsearched_prefix(text: str, prefix: Token) -> QueryError:
    """Return the error for a prefix such as `doi:`, whose field is not searched."""
    advice = "the prefixes are all:, ti:, abs:, au:, jr: and cat:"
    correction = Correction(replace_token(text, prefix, ""), keeps_meaning=False)
    return error_at(text, prefix.start, "a field that is not searched", advice, correction)


def unknown_tag(cursor: TokenCursor, index: int) -> QueryError:
    """Return the error for the tag at an index, such as `[dp]`, whose name is no field's."""
    text = cursor.text
    tag = cursor.tokens[index]
    name = tag.tag_name
    field_name, is_proximity, _distance = name.partition(":~")
    phrase = cursor.tokens[index - 1]
    close = get_close_matches(name, TAGS, n=1, cutoff=_MIN_TAG_SIMILARITY)

    correction = Correction(replace_token(text, tag, " "), keeps_meaning=False)
    if is_proximity and field_name in TAGS and phrase.kind is TokenKind.QUOTED:
        words = " AND ".join(f'"{word}"' for word in phrase.text[1:-1].split())
        corrected = f"{text[: phrase.start]}({words})[{field_name}]{text[tag.end :]}"
        # AND finds more than nearness does, so in an exclusion it would lose papers.
        correction = Correction(corrected, keeps_meaning=not _is_excluded(cursor, index))
    elif name.endswith(":exp") and name.removesuffix(":exp") in TAGS:
        # Narrower headings count already, and the closest name, with ":noexp", is the opposite.
        correction = Correction(replace_token(text, tag, f"[{name.removesuffix(':exp')}]"))
    elif close and not is_proximity and not is_date_tag(name):
        correction = Correction(replace_token(text, tag, f"[{close[0]}]"))
    fault = "a date" if is_date_tag(name) else f"the unknown tag {excerpt(tag.text)}"
    return error_at(text, tag.start, fault, advice_on_tag(name), correction)


def _is_excluded(cursor: TokenCursor, index: int) -> bool:
    """Return whether a NOT covers the token at an index, or any group that holds it."""
    while index >= 0:
        operators = _operators_in_group(cursor, index, step=-1)
        if operators and operators[0].kind is TokenKind.NOT:
            return True
        index = min(cursor.walk_group(index, -1), default=index + 1) - 2  # before the group opens
    return False
