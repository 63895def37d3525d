"""Storing named tuples as JSON arrays, which hold a field's position but not its name.

An array is therefore safe to read only with the very type that wrote it. `fingerprint` tells
types apart, and `from_json` rebuilds a value.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from litcoach._query.matching.blocks import Blocks

T = TypeVar("T")

_Builder = Callable[[Any], Any]


def fingerprint(value_type: type) -> str:
    """Return a short hash that changes with any field's name, type or position, at any depth."""
    return hashlib.sha256(_describe(value_type).encode()).hexdigest()[:8]


def from_json(value_type: type[T], value: Any) -> T:
    """Rebuild a value from its parsed JSON. Named tuples may nest, directly or in any list."""
    build = _builder_for(cast("object", value_type))
    return cast("T", build(value) if build else value)


def _is_named_tuple(hint: object) -> bool:
    return hasattr(hint, "_fields")


def _describe(hint: Any) -> str:
    """Spell a type out, without its module, so that moving a class costs no cached entry."""
    if _is_named_tuple(hint):
        fields = [f"{name}: {_describe(field)}" for name, field in get_type_hints(hint).items()]
        return f"({', '.join(fields)})"
    if get_args(hint):
        return f"[{', '.join(map(_describe, get_args(hint)))}]"
    return str(getattr(hint, "__name__", hint))


@cache
def _builder_for(hint: Any) -> _Builder | None:
    """Return the function that rebuilds a type, or None if JSON gives it back as it was."""
    if _is_named_tuple(hint):
        return _named_tuple_builder(hint)
    if get_origin(hint) is None:
        return None
    inner = [_builder_for(argument) for argument in get_args(hint)]
    if get_origin(hint) is Blocks:
        return lambda parts: Blocks.stored(parts, inner[0])
    if not any(inner):
        return None
    build_item = inner[0]
    if len(inner) > 1 or build_item is None:
        raise NotImplementedError(f"cannot rebuild {hint} from JSON")
    return lambda items: list(map(build_item, items))


def _named_tuple_builder(named_tuple: Any) -> _Builder:
    nested: dict[int, _Builder] = {}
    for position, hint in enumerate(get_type_hints(named_tuple).values()):
        build_field = _builder_for(hint)
        if build_field:
            nested[position] = build_field

    def build(fields: list[Any]) -> Any:
        for position, build_field in nested.items():
            fields[position] = build_field(fields[position])
        return named_tuple(*fields)

    return build if nested else cast("_Builder", named_tuple._make)
