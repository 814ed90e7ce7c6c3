"""Gazebo's Python bindings, whose packages carry a version in their names before Jetty."""

import importlib
import pkgutil
import re
from typing import Any

import gz


def _package(library: str) -> str:
    names = [module.name for module in pkgutil.iter_modules(gz.__path__)]
    return "gz." + max((n for n in names if re.fullmatch(rf"{library}\d*", n)), default=library)


transport = importlib.import_module(_package("transport"))


def message_type(name: str) -> Any:
    """The class of a type such as ``gz.msgs.LaserScan``."""
    short = name.rpartition(".")[2]
    return getattr(importlib.import_module(f"{_package('msgs')}.{short.lower()}_pb2"), short)
