"""The request: its one definition, and its validation."""

import re
from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from litcoach._model.days import MAX_DAYS
from litcoach._model.errors import InvalidRequest
from litcoach._model.field_names import describe_unknown_field
from litcoach._query.categories import canonical_categories
from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import MAX_CHARACTERS, MAX_TERMS
from litcoach._query.parsing.synonyms import query_text, synonyms_in
from litcoach._query.query import parse_or_suggest, read_query
from litcoach._query.suggesting.suggestion import Suggestion
from litcoach._text.plain import excerpt

MAX_QUERIES = 100  # keeps an execution within Step Functions' 25,000 events
MAX_KEYS = 50
_MAX_KEY_CHARACTERS = 60
_MAX_QUOTED_SOURCE_CHARACTERS = 30
_MAX_CATEGORIES = 200
_MAX_SOURCES = 50


def read_day(value: object) -> date:
    """Accept a date, or parse YYYY-MM-DD and none of the other forms that pydantic would take."""
    if isinstance(value, date) and not isinstance(value, datetime):
        return value
    if not isinstance(value, str) or not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        raise ValueError("must be a string in the form YYYY-MM-DD")
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise ValueError(f"{value} is not a real date") from None


def _read_query(value: object) -> str:
    """Return the text of a query that is a string or a list. Refuse a list within a string."""
    if isinstance(value, str) and synonyms_in(value) is not None:
        parse_or_suggest(value)
    return query_text(value)


_IsoDate = Annotated[date, BeforeValidator(read_day)]
_Categories = Annotated[list[StrictStr], Field(min_length=1, max_length=_MAX_CATEGORIES)]
_SourceNames = Annotated[list[StrictStr], Field(min_length=1, max_length=_MAX_SOURCES)]
_QueryString = Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
_Synonyms = Annotated[list[_QueryString], Field(min_length=1, max_length=MAX_TERMS)]
_QueryText = Annotated[
    StrictStr, BeforeValidator(_read_query, json_schema_input_type=_QueryString | _Synonyms)
]
_Seconds = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
DedupeMode = Literal["standard", "thorough"]
PubmedDate = Literal["added", "published"]
ArxivDate = Literal["announced", "submitted"]


class Options(BaseModel):
    """All of a request but its query."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    window_from: _IsoDate = Field(description="First day of the window, YYYY-MM-DD, inclusive.")
    window_to: _IsoDate = Field(
        description=f"Last day of the window, inclusive. At most {MAX_DAYS} days in all."
    )
    arxiv_categories: _Categories | None = Field(
        description='null for all of arXiv, or ["all"], or codes such as cs.LG, q-bio or cs.*. '
        "It narrows arXiv only."
    )
    format: Literal["json", "text"] = Field(
        default="json", description="text gives the bare array of records, then a <warnings> block."
    )
    dedupe: DedupeMode = Field(
        default="standard", description="thorough also merges a paper that was retitled."
    )
    pubmed_date: PubmedDate = Field(
        default="added",
        description="Which PubMed date the window selects on. A recent window by published "
        "lacks the many papers that PubMed adds late.",
    )
    arxiv_date: ArxivDate = Field(
        default="announced",
        description="Which arXiv date the window selects on. A recent window by submitted lacks "
        "the papers that are not public yet.",
    )
    sources: _SourceNames | None = Field(
        default=None,
        description='The sources to search, or ["all"]. Leave it out for the usual four. '
        "europepmc is the other preprint servers, such as Research Square.",
    )
    details: StrictBool = Field(
        default=False,
        description="Add what a citation needs, and the merged versions, to each record.",
    )
    keep_incomplete: StrictBool = Field(
        default=False,
        description="Return a match that lacks only its abstract or its authors, with that field "
        "empty, rather than drop it with a warning.",
    )
    deadline_seconds: _Seconds | None = Field(
        default=None,
        description="Answer within this time, with what was found by then. It can only shorten "
        "the usual deadline.",
    )
    max_inline_bytes: Annotated[StrictInt, Field(ge=0)] | None = Field(
        default=None, description="Write a larger response to a file or S3, and return a pointer."
    )

    @field_validator("window_to")
    @classmethod
    def _check_window(cls, last: date, info: ValidationInfo) -> date:
        """Refuse a window that ends before it starts, or is too long."""
        first = info.data.get("window_from", last)  # it is absent if it was itself refused
        if last < first:
            raise ValueError(f"{last} is before window_from, {first}")
        days = (last - first).days + 1
        if days > MAX_DAYS:
            raise ValueError(f"the window is {days} days long, and the most is {MAX_DAYS}")
        return last

    @field_validator("arxiv_categories")
    @classmethod
    def _check_categories(cls, codes: list[str] | None) -> list[str] | None:
        """Return the codes as arXiv writes them, and refuse one that it does not have.

        "all" takes in any codes beside it, and becomes None, so that all of arXiv has one form.
        """
        if codes is None:
            return None
        named = [code for code in codes if code.strip().lower() != "all"]
        canonical = canonical_categories(named)
        if len(named) < len(codes):
            return None
        return canonical

    @field_validator("sources")
    @classmethod
    def _check_sources(cls, names: list[str] | None, info: ValidationInfo) -> list[str] | None:
        """Return the names in lower case, and refuse one that `validate` was not told of."""
        if names is None:
            return None
        known: Collection[str] = info.context or ()
        for name in names:
            if name.lower() not in (*known, "all"):
                quoted = excerpt(name, _MAX_QUOTED_SOURCE_CHARACTERS)
                raise ValueError(f"unknown source {quoted!r}; choose from {', '.join(known)}")
        names = [name.lower() for name in names]
        return list(known) if "all" in names else names

    def covers(self, day: str) -> bool:
        """Tell whether a day, given as YYYY-MM-DD, is in the window."""
        return self.window_from.isoformat() <= day <= self.window_to.isoformat()


class ScanRequest(Options):
    """One keyword query over one date window."""

    model_config = ConfigDict(title="Request")  # its name in the published schemas

    query: _QueryText = Field(
        description=f"Up to {MAX_TERMS} terms, joined by AND, OR and NOT, with brackets. A term "
        "must appear whole in the title or abstract, but four or more unquoted keywords may each "
        "stand anywhere. neuro* is a wildcard, and x[ti], "
        "x[ab] and Smith J[au] are fields. Or a list of synonyms, each taken as one quoted "
        'phrase: ["Sgr A*", "galactic centre"].',
        examples=["protein language model OR protein LM"],
    )

    @field_validator("query")
    @classmethod
    def _check_query(cls, query: str) -> str:
        """Refuse a query that cannot be parsed."""
        read_query(query)
        return query


class BatchRequest(Options):
    """Many queries over one window. Each is validated apart, so a bad one fails only itself."""

    queries: list[Any] = Field(min_length=1, max_length=MAX_QUERIES)


def first_day_of(request: object) -> str | None:
    """Return the `window_from` of a request that may be bad, or None if it has no such day."""
    if isinstance(request, Options):
        return str(request.window_from)
    try:
        return str(read_day(request.get("window_from"))) if isinstance(request, Mapping) else None
    except ValueError:
        return None


_Model = TypeVar("_Model", bound=Options)


def validate(model: type[_Model], event: object, sources: Collection[str]) -> _Model:
    """Check an event, and return it as a request of the given model.

    `sources` are the names that exist. Raises InvalidRequest, naming every bad field.
    """
    if not isinstance(event, Mapping):
        required = [name for name, field in model.model_fields.items() if field.is_required()]
        raise InvalidRequest(f"a request is a JSON object with {', '.join(required)}", required)
    if len(event) > MAX_KEYS:
        raise InvalidRequest(f"the request has {len(event):,} keys, and the most is {MAX_KEYS}")
    fields = {printable_key(key): value for key, value in event.items()}
    try:
        return model.model_validate(fields, context=sources)
    except ValidationError as error:
        raise _as_invalid_request(error, model) from None


def _as_invalid_request(error: ValidationError, model: type[Options]) -> InvalidRequest:
    """Turn pydantic's error into ours, which tells each fault of each field once."""
    fields, faults = [], []
    suggestions: list[Suggestion] = []
    for details in error.errors():
        field = str(details["loc"][0])
        fields.append(field)
        faults.append(f"{field}: {_explain(details, model)}")
        cause = details.get("ctx", {}).get("error")
        if isinstance(cause, QueryError):
            suggestions += cause.suggestions
    message = ". ".join(dict.fromkeys(faults))
    return InvalidRequest(message, fields, suggestions)


def printable_key(key: object) -> str:
    """Return a key in a short and printable form, since an unknown one is echoed in the error."""
    name = str(key)
    if name.isprintable() and len(name) <= _MAX_KEY_CHARACTERS:
        return name
    return excerpt(ascii(name), _MAX_KEY_CHARACTERS)


def _explain(error: ErrorDetails, model: type[Options]) -> str:
    """Say what is wrong with one field, in words that follow its name."""
    field = error["loc"][0]
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        return describe_unknown_field(str(field), model.model_fields)
    if field == "arxiv_categories":
        verb = "is required:" if error["type"] == "missing" else "must be"
        codes = f'a list of 1 to {_MAX_CATEGORIES} codes such as ["cs.LG"]'
        return f'{verb} null for all of arXiv, or ["all"], or {codes}'
    if error["type"] == "missing":
        return "is required"
    return error["msg"].replace("Input should", "must").replace("List should", "must")
