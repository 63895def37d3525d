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
from litcoach._query.categories import canonical_categories
from litcoach._query.parsing.grammar import MAX_CHARACTERS, MAX_TERMS
from litcoach._query.query import read_query
from litcoach._text.plain import excerpt

MAX_QUERIES = 100  # keeps an execution within Step Functions' 25,000 events
_MAX_KEYS = 50


def _read_day(value: object) -> date:
    if isinstance(value, date) and not isinstance(value, datetime):
        return value
    if not isinstance(value, str) or not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        raise ValueError("must be a string in the form YYYY-MM-DD")
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise ValueError(f"{value} is not a real date") from None


_IsoDate = Annotated[date, BeforeValidator(_read_day)]
DedupeMode = Literal["standard", "thorough"]
PubmedDate = Literal["added", "published"]
ArxivDate = Literal["submitted", "announced"]


class Options(BaseModel):
    """All of a request but its query."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    window_from: _IsoDate = Field(description="First day of the window, YYYY-MM-DD, inclusive.")
    window_to: _IsoDate = Field(
        description=f"Last day of the window, inclusive. At most {MAX_DAYS} days in all."
    )
    arxiv_categories: Annotated[list[StrictStr], Field(min_length=1, max_length=200)] | None = (
        Field(
            description="null for all of arXiv, or codes such as cs.LG, q-bio or cs.*. "
            "It narrows arXiv only."
        )
    )
    format: Literal["json", "text"] = Field(
        default="json", description="text gives the bare array of records, then a <warnings> block."
    )
    dedupe: DedupeMode = Field(
        default="standard", description="thorough also merges a paper that was retitled."
    )
    pubmed_date: PubmedDate = Field(
        default="added",
        description="Which PubMed date the window selects on. Use added for recurring scans, "
        "as PubMed indexes many papers late.",
    )
    arxiv_date: ArxivDate = Field(
        default="submitted",
        description="Which arXiv date the window selects on. Use announced for recurring scans, "
        "as moderation holds some papers for weeks.",
    )
    sources: Annotated[list[StrictStr], Field(min_length=1, max_length=50)] | None = Field(
        default=None, description="The sources to search. Leave it out for all of them."
    )
    details: StrictBool = Field(
        default=False,
        description="Add what a citation needs, and the merged versions, to each record.",
    )
    max_inline_bytes: Annotated[StrictInt, Field(ge=0)] | None = Field(
        default=None, description="Write a larger response to S3, and return a pointer to it."
    )

    @field_validator("window_to")
    @classmethod
    def _check_window(cls, last: date, info: ValidationInfo) -> date:
        first = info.data.get("window_from", last)
        if last < first:
            raise ValueError(f"{last} is before window_from, {first}")
        if (days := (last - first).days + 1) > MAX_DAYS:
            raise ValueError(f"the window is {days} days long, and the most is {MAX_DAYS}")
        return last

    @field_validator("arxiv_categories")
    @classmethod
    def _check_categories(cls, codes: list[str] | None) -> list[str] | None:
        return None if codes is None else canonical_categories(codes)

    @field_validator("sources")
    @classmethod
    def _check_sources(cls, names: list[str] | None, info: ValidationInfo) -> list[str] | None:
        known: Collection[str] = info.context or ()
        if unknown := [excerpt(name, 30) for name in names or () if name.lower() not in known]:
            raise ValueError(f"unknown source {unknown[0]!r}; choose from {', '.join(known)}")
        return names and [name.lower() for name in names]

    def covers(self, day: str) -> bool:
        return self.window_from.isoformat() <= day <= self.window_to.isoformat()


class ScanRequest(Options):
    """One keyword query over one date window."""

    model_config = ConfigDict(title="Request")  # its name in the published schemas

    query: StrictStr = Field(
        description=f"Up to {MAX_TERMS} phrases, joined by AND, OR and NOT, with brackets. A "
        "phrase must appear whole in the title or abstract. neuro* is a wildcard, and x[ti], "
        "x[ab] and Smith J[au] are fields.",
        examples=["protein language model OR protein LM"],
        json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS},
    )

    @field_validator("query")
    @classmethod
    def _check_query(cls, query: str) -> str:
        read_query(query)
        return query


class BatchRequest(Options):
    """Many queries over one window. Each is validated apart, so a bad one fails only itself."""

    queries: list[Any] = Field(min_length=1, max_length=MAX_QUERIES)


_Model = TypeVar("_Model", bound=Options)


def validate(model: type[_Model], event: object, sources: Collection[str]) -> _Model:
    """Raises InvalidRequest, naming every bad field. `sources` are the names that exist."""
    if not isinstance(event, Mapping):
        required = [name for name, field in model.model_fields.items() if field.is_required()]
        raise InvalidRequest(f"a request is a JSON object with {', '.join(required)}", required)
    if len(event) > _MAX_KEYS:
        raise InvalidRequest(f"the request has {len(event):,} keys, and the most is {_MAX_KEYS}")
    try:
        fields = {_printable_key(key): value for key, value in event.items()}
        return model.model_validate(fields, context=sources)
    except ValidationError as error:
        faults = dict.fromkeys((str(e["loc"][0]), _explain(e, model)) for e in error.errors())
        message = ". ".join(f"{field}: {fault}" for field, fault in faults)
        raise InvalidRequest(message, (field for field, _ in faults)) from None


def _printable_key(key: object) -> str:
    """An unknown key is echoed in the error, so it must be short and printable."""
    name = str(key)
    return name if name.isprintable() and len(name) <= 60 else excerpt(ascii(name))


def _explain(error: ErrorDetails, model: type[Options]) -> str:
    field = error["loc"][0]
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        return (
            "unknown field; litcoach only searches, and does not rank, filter or summarise "
            f"(its fields are {', '.join(model.model_fields)})"
        )
    if field == "arxiv_categories":
        verb = "is required:" if error["type"] == "missing" else "must be"
        return f'{verb} null for all of arXiv, or a list of 1 to 200 codes such as ["cs.LG"]'
    if error["type"] == "missing":
        return "is required"
    return error["msg"].replace("Input should", "must").replace("List should", "must")
