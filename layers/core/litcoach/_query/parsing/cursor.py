"""The parser's position among the tokens of a query."""

from collections.abc import Iterator

from litcoach._query.errors import Correction, error_at
from litcoach._query.parsing.tokens import Token, TokenKind, tokenise

_DEPTH_CHANGES = {TokenKind.OPEN: 1, TokenKind.CLOSE: -1}


class TokenCursor:
    """A query's tokens, and how far they have been read.

    An index counts tokens, and a position counts characters. Making a cursor raises QueryError if
    the round brackets do not pair up.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenise(text)
        self.index = 0  # This is the next token to read.
        self.closing_index = _pair_brackets(text, self.tokens)

    @property
    def position(self) -> int:
        """Return where the next token starts, or the length of the text if none is left."""
        if self.index < len(self.tokens):
            return self.tokens[self.index].start
        return len(self.text)

    @property
    def next_kind(self) -> TokenKind | None:
        """Return the kind of the next token, or None if none is left."""
        return self.kind_at(self.index)

    def kind_at(self, index: int) -> TokenKind | None:
        """Return the kind of the token at an index, or None beyond either end of the query."""
        if 0 <= index < len(self.tokens):
            return self.tokens[index].kind
        return None

    def kind_beyond_brackets(self, index: int, *, step: int) -> TokenKind | None:
        """Return the kind of the first token from an index on that is no round bracket."""
        while self.kind_at(index) in _DEPTH_CHANGES:
            index += step
        return self.kind_at(index)

    def take(self, kind: TokenKind) -> Token | None:
        """Return the next token and move past it, if it is of this kind."""
        if self.next_kind is not kind:
            return None
        token = self.tokens[self.index]
        self.index += 1
        return token

    def walk_group(self, index: int, step: int) -> Iterator[int]:
        """Yield the indexes from this one to an end of its group, but for those of inner groups.

        `step` is 1 to go forwards, and -1 to go back.
        """
        depth = 0
        while kind := self.kind_at(index):
            depth += step * _DEPTH_CHANGES.get(kind, 0)
            if depth < 0:
                return
            if depth == 0:
                yield index
            index += step

    def extent_of_group(self) -> tuple[int, int]:
        """Return where the contents of the group around the cursor start and end."""
        first = min(self.walk_group(self.index - 1, -1))
        last = max(self.walk_group(self.index, 1))
        return self.tokens[first].start, self.tokens[last].end


def _with_opening(text: str, before: list[Token], closing_index: dict[int, int]) -> Correction:
    """Open a bracket after the last AND or NOT that is in no other, as in `x AND (a OR b)`."""
    position = 0
    index = 0
    while index < len(before):
        if before[index].kind in (TokenKind.AND, TokenKind.NOT):
            position = before[index].end
        index = closing_index.get(index, index) + 1
    return Correction(f"{text[:position]} ({text[position:].lstrip()}")


def _pair_brackets(text: str, tokens: list[Token]) -> dict[int, int]:
    """Return the index of each closing round bracket, by the index of its opening one."""
    closing_index: dict[int, int] = {}
    still_open = []
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.OPEN:
            still_open.append(index)
        elif token.kind is TokenKind.CLOSE:
            if not still_open:
                corrected = _with_opening(text, tokens[:index], closing_index)
                raise error_at(text, token.start, "an unopened bracket", "pair them up", corrected)
            closing_index[still_open.pop()] = index
    if still_open:
        first = tokens[still_open[0]]
        corrected = Correction(text + ")" * len(still_open))
        raise error_at(text, first.start, "an unclosed bracket", "pair them up", corrected)
    return closing_index
