"""Plain data to checked settings, led by the dataclasses' own declarations (see ``settings``).

The declared type decides how a value is read, so ``5`` serves for ``5.0`` and ``off`` for
``false``, while a name such as ``no`` stays text.
"""

import dataclasses
import difflib
import math
import operator
import re
import reprlib
import sys
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from swarm_spi.common.errors import SettingError

T = TypeVar("T")
Limits = Mapping[str, Any]

_WHOLE = re.compile(r"[-+]?[0-9](_?[0-9]){0,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS_FOR_BOOL = {"yes": True, "on": True, "no": False, "off": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
#: For each kind of value, the JSON Schema keywords that apply, their tests and their wording.
LIMITS: dict[str, dict[str, tuple[Callable[[Any, Any], object], str]]] = {
    "number": {
        "minimum": (operator.ge, "be at least {}"),
        "maximum": (operator.le, "be at most {}"),
        "exclusiveMinimum": (operator.gt, "be more than {}"),
        "exclusiveMaximum": (operator.lt, "be less than {}"),
    },
    "string": {
        "minLength": (lambda text, least: len(text) >= least, "have at least {} characters"),
        "maxLength": (lambda text, most: len(text) <= most, "have at most {} characters"),
        "pattern": (lambda text, pattern: re.search(pattern, text), "match {}"),
    },
    "array": {
        "minItems": (lambda items, least: len(items) >= least, "have at least {} entries"),
        "maxItems": (lambda items, most: len(items) <= most, "have at most {} entries"),
    },
    "object": {
        "minProperties": (lambda items, least: len(items) >= least, "have at least {} entries"),
        "maxProperties": (lambda items, most: len(items) <= most, "have at most {} entries"),
    },
}


@dataclasses.dataclass(frozen=True)
class Unquoted:
    """A word such as ``007``: its ``meaning`` where the type allows, and else the text as typed."""

    text: str
    meaning: bool | int | float

    def __repr__(self) -> str:
        return self.text


def read_word(text: str) -> object:
    """What a word means that is written with no quotes."""
    if _WHOLE.fullmatch(text):
        return Unquoted(text, int(text))
    if _DECIMAL.fullmatch(text):
        return Unquoted(text, float(text))
    if (word := text.lower()) in ("true", "false"):
        return Unquoted(text, word == "true")
    return None if word in ("", "~", "null") else text


def json_default(value: Any) -> object:
    """For ``json.dumps``: a user's settings may default to values of any type."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.tolist() if hasattr(value, "tolist") else str(value)


def build(cls: type[T], data: object, *at: str | int) -> T:
    """Make ``cls`` from data, or raise ``SettingError`` with a key that starts with ``at``."""
    built: T = _under(at, cls, data, {})
    return built


@cache
def declared(cls: Any) -> dict[str, tuple[Any, "dataclasses.Field[Any]"]]:
    """Each key of a settings dataclass with its type and its field."""
    keys = (f for f in dataclasses.fields(cls) if f.init and "supplied" not in f.metadata)
    return {f.name: (_type_of(f, cls), f) for f in keys}


def _type_of(field: "dataclasses.Field[Any]", cls: Any) -> Any:
    """``Any`` if it is named only for a type checker."""
    owner = next(
        base
        for base in reversed(cls.__mro__)
        if vars(base).get("__dataclass_fields__", {}).get(field.name) is field
    )
    alone = types.SimpleNamespace(__annotations__={"type": field.type})
    try:
        return get_type_hints(alone, dict(vars(owner)), vars(sys.modules[owner.__module__]))["type"]
    except NameError:
        return Any


def is_required(field: "dataclasses.Field[Any]") -> bool:
    return field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING


def alternatives(kind: Any) -> tuple[Any, ...]:
    """The members of a union, or the one type that is not a union."""
    return get_args(kind) if get_origin(kind) in (Union, types.UnionType) else (kind,)


def suggest(word: object, known: Iterable[str]) -> str:
    """What to say after refusing ``word``."""
    known = list(known)
    lowered = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(str(word).lower(), lowered, n=1):
        return f"did you mean {lowered[near[0]]}?"
    return f"choose from {', '.join(known)}" if known else "there are none to choose from"


def _suggest_key(key: object, cls: Any) -> str:
    """The key may be right, but belong to one of the sections of that dataclass."""
    for section, (kind, _) in declared(cls).items():
        inner: Any = kind
        if dataclasses.is_dataclass(kind) and key in declared(inner):
            return f"did you mean {section}.{key}?"
    return suggest(key, declared(cls))


def describe(kind: Any) -> str:
    """A type in a user's words."""
    if len(options := alternatives(kind)) > 1:
        return " or ".join(map(describe, options))
    if get_origin(kind) is Literal:
        return " or ".join(map(str, get_args(kind)))
    if get_origin(kind) is tuple:
        return "a list" if ... in get_args(kind) else f"a list of {len(get_args(kind))}"
    if (get_origin(kind) or kind) in (list, tuple, Sequence):
        return "a list"
    if (get_origin(kind) or kind) in (Mapping, dict) or dataclasses.is_dataclass(kind):
        return "a mapping"
    other = f"of the type {getattr(kind, '__name__', kind)} (which no scenario can give)"
    return "null" if kind is type(None) else _KINDS.get(kind, other)


def _under(key: tuple[str | int, ...], kind: Any, value: Any, limits: Limits) -> Any:
    try:
        return _convert(kind, value, limits)
    except SettingError as error:
        raise error.under(*key) from None


def _convert(kind: Any, value: Any, limits: Limits) -> Any:
    if kind is Any:
        return untyped(value)
    kind, value = _reading(kind, value)
    arguments = get_args(kind)
    if kind is bool:
        return _WORDS_FOR_BOOL.get(str(value).lower(), value)
    if kind in (int, float, str):
        return _within("string" if kind is str else "number", kind(value), limits)
    if get_origin(kind) is tuple:
        kinds = arguments[:1] * len(value) if ... in arguments else arguments
        entries = enumerate(zip(kinds, _within("array", value, limits), strict=True))
        return tuple(_under((i,), *entry, limits) for i, entry in entries)
    if get_origin(kind) in (list, Sequence):
        return list(_convert(tuple[arguments[0], ...], value, limits))  # type: ignore[valid-type]
    if kind is tuple:
        return tuple(untyped(value))
    if (get_origin(kind) or kind) in (Mapping, dict):
        items = _within("object", value, limits).items()
        keys, values = arguments or (Any, Any)
        return {_key(keys, k): _under((str(k),), values, v, limits) for k, v in items}
    is_section = dataclasses.is_dataclass(kind) and isinstance(value, Mapping)
    return _section(kind, value) if is_section else untyped(value)


def _key(kind: Any, key: object) -> Any:
    """A file's keys come as text. Where no type is given, ``3`` is a number, as in all YAML."""
    text = str(key)
    if kind is str or (kind is Any and not re.fullmatch("0|-?[1-9][0-9]{0,30}", text)):
        return text
    return _under((text,), kind, read_word(text), {})


def _reading(kind: Any, value: Any) -> tuple[Any, Any]:
    """The member of a union that the value is meant as, and the value as that member takes it."""
    options = alternatives(kind)
    readings = [(option, value) for option in options]
    if isinstance(value, Unquoted):
        readings = [(option, value.meaning) for option in options if option is not str]
        readings += [(option, value.text) for option in options]
    if not (fitting := [reading for reading in readings if _fits(*reading)]):
        found = "empty" if value is None else reprlib.repr(value)
        raise SettingError((), f"must be {describe(kind)}, not {found}")
    exact = type(fitting[0][1])
    return next((reading for reading in fitting if reading[0] is exact), fitting[0])


def untyped(value: Any) -> Any:
    """With each unquoted word as what it means."""
    if isinstance(value, dict):
        return {key: untyped(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(untyped, value))
    return value.meaning if isinstance(value, Unquoted) else value


def _fits(kind: Any, value: Any) -> bool:
    """Whether the value has the outward shape of the type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is bool:
        return isinstance(value, bool) or str(value).lower() in _WORDS_FOR_BOOL
    if kind in (int, float):
        finite = type(value) in (int, float) and abs(value) < 1e300
        return finite and (kind is float or value == math.floor(value))
    if kind is str:
        return type(value) in (str, int)
    if origin is Literal:
        return value in arguments
    if origin is tuple:
        listed = isinstance(value, list | tuple)
        return listed and (... in arguments or len(value) == len(arguments))
    if origin in (list, Sequence) or kind is tuple:
        return isinstance(value, list | tuple)
    if origin in (Mapping, dict):
        return isinstance(value, Mapping)
    is_instance = isinstance(cls := origin or kind, type) and isinstance(value, cls)
    return is_instance or (dataclasses.is_dataclass(kind) and isinstance(value, dict))


def _within(kind: str, value: T, limits: Limits) -> T:
    for keyword, (holds, wording) in LIMITS[kind].items():
        if keyword in limits and not holds(value, limits[keyword]):
            found = f", not {reprlib.repr(value)}" if kind in ("number", "string") else ""
            raise SettingError((), f"must {wording.format(limits[keyword])}{found}")
    return value


def _section(cls: Any, data: Mapping[Any, Any]) -> Any:
    return cls(**checked_fields(cls, data))


def checked_fields(cls: Any, data: Mapping[Any, Any]) -> dict[str, Any]:
    """The values that ``build`` would give to a dataclass's constructor."""
    fields = declared(cls)
    for key in data:
        if key not in fields:
            raise SettingError((str(key),), f"unknown key; {_suggest_key(key, cls)}")
    values = {}
    for key, (kind, field) in fields.items():
        if key in data:
            values[key] = _under((key,), kind, data[key], field.metadata)
        elif is_required(field):
            raise SettingError((key,), f"is missing; give {describe(kind)}")
    return values
