"""What went wrong in a user's code, and where."""

import inspect
import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from traceback import FrameSummary

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import plain

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_STANDARD_LIBRARY = str(Path(os.__file__).parent)


@dataclass(frozen=True)
class Failure:
    #: Such as ``raised KeyError: 'food'``.
    cause: str
    #: Such as ``gather.py:12``.
    place: str
    #: The calls that led there, from where ours called the user's, as Python prints them.
    calls: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, ControllerError):
            return error.failure
        cause = f"raised {type(error).__name__}: {error}".removesuffix(": ")
        return cls.at(cause, traceback.extract_tb(error.__traceback__))

    @classmethod
    def in_function(cls, cause: str, function: Callable[..., object]) -> "Failure":
        code = inspect.unwrap(function).__code__
        return cls.at(
            cause,
            [
                FrameSummary(__file__, 0, ""),
                FrameSummary(code.co_filename, code.co_firstlineno, code.co_name),
            ],
        )

    @classmethod
    def at(cls, cause: str, stack: Sequence[FrameSummary]) -> "Failure":
        """The place is the innermost call in the user's code, and not in a library that it uses."""
        after_ours = dropwhile(lambda call: not _is_ours(call), stack)
        calls = list(dropwhile(lambda call: not _is_foreign(call), after_ours))
        if not calls:
            return cls(cause, "")
        # The user's class may itself be in an installed package.
        folder = Path(calls[0].filename).parent
        *_, last = (
            call
            for call in filter(_is_foreign, calls)
            if "-packages" not in call.filename or Path(call.filename).is_relative_to(folder)
        )
        calls = [call for call in calls if not _is_ours(call)]
        place = f"{Path(last.filename).name}:{last.lineno}"
        return cls(cause, place, "".join(traceback.StackSummary.from_list(calls).format()))

    def __str__(self) -> str:
        """The place comes first, since a status cuts long text short."""
        return plain(f"{self.place} {self.cause}".strip())


class ControllerError(SwarmError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


@contextmanager
def user_code() -> Iterator[None]:
    """An exception that passes through a user's code becomes one line that names the place."""
    try:
        yield
    except SwarmError:
        raise
    except Exception as error:
        if (failure := Failure.of(error)).place:
            raise ControllerError(failure) from error
        raise


def _is_ours(call: FrameSummary) -> bool:
    return call.filename.startswith(_PACKAGE)


def _is_foreign(call: FrameSummary) -> bool:
    """Whether it is neither ours, nor Python's own, nor in a library's compiled code."""
    is_pythons = call.filename.startswith(_STANDARD_LIBRARY) and "-packages" not in call.filename
    has_source = not (call.filename.startswith("<") or call.filename.endswith(".pyx"))
    return has_source and not (_is_ours(call) or is_pythons)
