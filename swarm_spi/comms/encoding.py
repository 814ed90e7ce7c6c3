"""Users' values and services' messages as MessagePack. Unpacking builds only plain data."""

import dataclasses
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgpack
import numpy as np

T = TypeVar("T")

#: In a service's message, ``int`` is an unsigned number of 32 bits. This is one of 64.
UInt64 = Annotated[int, 2**64]
#: Bytes of one packed value. With its channel or key, it fits a packet.
LARGEST_VALUE = 800


def pack_value(value: object) -> bytes:
    """Raises ``TypeError`` or ``ValueError`` if the value cannot travel."""
    packed: bytes = msgpack.packb(value, default=plain_data)
    if len(packed) > LARGEST_VALUE:
        raise ValueError(f"the value takes {len(packed):,} bytes; the limit is {LARGEST_VALUE}")
    try:
        unpack_value(packed)
    except ValueError:
        raise TypeError("the keys of a value's dicts must be text or numbers") from None
    return packed


def unpack_value(packed: bytes, *, lists: bool = True) -> Any:
    """Raises ``ValueError`` if the bytes are damaged. Without ``lists``, it makes tuples."""
    try:
        return msgpack.unpackb(
            packed, use_list=lists, strict_map_key=False, max_ext_len=0, ext_hook=_refuse_extension
        )
    except (TypeError, msgpack.UnpackException) as error:
        raise ValueError(f"damaged value: {error}") from None


def plain_data(value: object) -> object:
    """NumPy's numbers and arrays as Python's. Any other unknown type is refused."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, int):
        raise ValueError("a whole number must fit in 64 bits")
    if isinstance(value, complex):
        raise TypeError("a value cannot be complex; write a place as [z.real, z.imag]")
    raise TypeError(
        f"a value is a number, text, bytes, or lists and dicts of those, not {type(value).__name__}"
    )


def pack_message(message: object) -> bytes:
    packed: bytes = msgpack.packb(message, default=_field_values)
    return packed


def unpack_message(kind: type[T], packed: bytes) -> T:
    """Raises ``ValueError`` unless every field has its declared type."""
    cls: type = kind
    message: T = _reader(cls)(unpack_value(packed, lists=False))
    return message


def _refuse_extension(code: int, _: bytes) -> None:
    raise ValueError(f"extension type {code} is not plain data")


def _field_values(message: Any) -> list[object]:
    return [getattr(message, field.name) for field in dataclasses.fields(message)]


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """A function that checks unpacked data against a type, and returns it as that type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind, include_extras=True)
        readers = [_reader(hints[field.name]) for field in dataclasses.fields(kind)]
        return lambda data: kind(
            *[read(item) for read, item in zip(readers, _exactly(tuple, data), strict=True)]
        )
    if origin is tuple:
        each = _reader(arguments[0])
        return lambda data: tuple(map(each, _exactly(tuple, data)))
    if origin is UnionType:
        present = _reader(arguments[0])
        return lambda data: None if data is None else present(data)
    if kind is int or origin is Annotated:
        bound = arguments[1] if arguments else 2**32
        return lambda data: _below(bound, _exactly(int, data))
    if kind is float:
        return lambda data: float(data) if type(data) is int else _exactly(float, data)
    return lambda data: _exactly(kind, data)


def _exactly(kind: type[T], data: object) -> T:
    if not isinstance(data, kind):
        raise ValueError(f"expected {kind.__name__}, not {type(data).__name__}")
    return data


def _below(bound: int, number: int) -> int:
    if not 0 <= number < bound:
        raise ValueError(f"{number} is out of range")
    return number
