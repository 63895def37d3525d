"""A query that is offered in place of the one given."""

from dataclasses import dataclass

from litcoach._text.plain import count_noun

_MAX_QUOTED_CHARACTERS = 1000  # A longer query is not cut, since a part of it would not run.


@dataclass(frozen=True)
class Suggestion:
    """A query that runs as it stands, and why it is offered."""

    query: str
    reason: str
    count: int | None = None  # what it finds among the records at hand, if there are any

    def offer(self, missing: int = 0) -> str:
        """Return the words that end an error's message or a warning, and give the query.

        `missing` is how many more papers it is known to find than the query that was run.
        """
        shown = self.query
        if len(shown) > _MAX_QUOTED_CHARACTERS:
            shown = "the query in `suggestions` of the JSON format"
        if missing <= 0:
            return f"try: {shown}"
        return (
            f"at least {count_noun(missing, 'paper')} that this query misses would match: {shown}"
        )
