"""The source files of a user's class."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import naming


def with_imports(file: Path) -> list[Path]:
    """The file, and all that it imports from its own folder, directly or not."""
    found = [file]
    for path in found:
        found += [new for new in _imported(path, file.parent) if new not in found]
    return found


def sources_of(file: Path) -> list[Path]:
    """As ``with_imports``, or else the file alone: one that is never imported may not parse."""
    with suppress(SwarmError):
        return with_imports(file)
    return [file]


@cache
def source_digest(cls: type) -> bytes:
    """As the files were at the first call. Line endings do not count."""
    digest = hashlib.sha256()
    if (file := getattr(sys.modules[cls.__module__], "__file__", "") or "").endswith(".py"):
        for path in filter(Path.is_file, sources_of(Path(file))):
            digest.update(b"\n".join(path.read_bytes().splitlines()))
    return digest.digest()


def _imported(path: Path, folder: Path) -> Iterator[Path]:
    """Those of the folder's modules and whole packages that an import statement names."""
    try:
        with naming(path):
            nodes = list(ast.walk(ast.parse(path.read_bytes(), path)))
    except SyntaxError as error:
        raise SwarmError(f"{path}:{error.lineno}: {error.msg}") from None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    tops = {name.partition(".")[0] for name in names} - {"swarm_spi", *sys.stdlib_module_names}
    for top in sorted(tops):
        yield from folder.glob(f"{top}.py")
        yield from sorted(folder.glob(f"{top}/**/*.py"))
