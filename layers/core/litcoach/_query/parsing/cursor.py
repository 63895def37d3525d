"""The parser's position among the tokens of a query."""

from litcoach._query.errors import error_at
from litcoach._query.parsing.tokens import Token, TokenKind, replace_token, tokenise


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

    def take(self, kind: TokenKind) -> Token | None:
        """Return the next token and move past it, if it is of this kind."""
        if self.next_kind is not kind:
            return None
        token = self.tokens[self.index]
        self.index += 1
        return token


def _pair_brackets(text: str, tokens: list[Token]) -> dict[int, int]:
    """Return the index of each closing round bracket, by the index of its opening one."""
    closing_index = {}
    still_open = []
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.OPEN:
            still_open.append(index)
        elif token.kind is TokenKind.CLOSE:
            if not still_open:
                corrected = replace_token(text, token, "")
                raise error_at(text, token.start, "an unopened bracket", "pair them up", corrected)
            closing_index[still_open.pop()] = index
    if still_open:
        first = tokens[still_open[0]]
        corrected = text + ")" * len(still_open)
        raise error_at(text, first.start, "an unclosed bracket", "pair them up", corrected)
    return closing_index
