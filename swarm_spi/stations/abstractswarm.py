"""Reads AbstractSwarm's XML files into the plain data that stands under ``task`` in a scenario."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import located
from swarm_spi.settings.document import LARGEST_FILE

_COMMON = ("time", "frequency", "necessity")
_SECTIONS = {"agentType": "agents", "stationType": "stations"}
_ATTRIBUTES = {
    "agentType": (*_COMMON, "size", "speed", "priority"),
    "stationType": (*_COMMON, "space"),
}


def is_xml(content: bytes) -> bool:
    """Whether a file begins as XML does, in any encoding, and so cannot be a YAML scenario."""
    return re.match(rb"[\xef\xbb\xbf\xfe\xff\0\s]*<\0?[?!A-Za-z]", content) is not None


def read_abstractswarm(content: bytes, source: str) -> dict[str, Any]:
    """The file's ``task`` mapping, not yet validated. Raises ``SwarmError`` naming the cause."""
    with located(source):
        return _Graph(_parse(content)).task


def _parse(content: bytes) -> Element:
    if len(content) > LARGEST_FILE:
        raise SwarmError(f"is over the limit of {LARGEST_FILE // 2**20} MiB")
    try:
        root: Element = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException as error:
        raise SwarmError("not supported: DOCTYPE and entity declarations") from error
    except (ParseError, LookupError, ValueError) as error:
        raise SwarmError(f"not valid XML: {error}") from error
    if root.tag != "logisticsGraph":
        raise SwarmError(f"not an AbstractSwarm file: <{root.tag}> should be <logisticsGraph>")
    return root


class _Graph:
    def __init__(self, root: Element) -> None:
        self.task: dict[str, Any] = {
            "name": "stations",
            "agents": {},
            "stations": {},
            "roads": [],
            "ties": [],
            "releases": [],
        }
        self._names: dict[str, str] = {}
        self._unsupported: list[str] = []
        self._add_types([each for view in root.findall("perspective") for each in view])
        edges = {"visitEdge": self._visit, "placeEdge": self._place, "timeEdge": self._time}
        for element in root:
            if element.tag in edges:
                edges[element.tag](element, *self._ends(element))
            elif element.tag != "perspective":
                self._unsupported.append(f"<{element.tag}>")
        if self._unsupported:
            raise SwarmError(f"not supported: {'; '.join(dict.fromkeys(self._unsupported))}")

    def _add_types(self, elements: list[Element]) -> None:
        uses = Counter(element.get("name") for element in elements)
        for element in elements:
            if element.tag not in _SECTIONS:
                self._unsupported.append(f"<{element.tag}> in a perspective")
                continue
            identity, name = _text(element, "id"), _text(element, "name")
            if uses[name] > 1 or not name:
                name = f"{name}#{identity}"
            section = self.task[_SECTIONS[element.tag]]
            if identity in self._names or name in section:
                raise SwarmError(f"{_describe(element)} is there twice")
            self._names[identity] = name
            section[name] = self._attributes(element, name)

    def _attributes(self, element: Element, name: str) -> dict[str, int]:
        attributes = {"count": _number(element, "count")}
        for child in element:
            if child.tag not in _ATTRIBUTES[element.tag]:
                self._unsupported.append(f"<{child.tag}> in {element.tag} {name!r}")
            elif child.tag in attributes:
                raise SwarmError(f"{_describe(element)} has <{child.tag}> twice")
            else:
                attributes[child.tag] = _number(child, "value", owner=element)
                # In a scenario, 0 says that the attribute is absent.
                if attributes[child.tag] == 0 and child.tag != "priority":
                    self._unsupported.append(f"a {child.tag} of 0 in {element.tag} {name!r}")
        return attributes

    def _ends(self, edge: Element) -> list[str]:
        ends = [_text(edge, "connectedIdRef1"), _text(edge, "connectedIdRef2")]
        for end in ends:
            if end not in self._names:
                raise SwarmError(f"{_describe(edge)}: no agent or station has the id {end!r}")
        return [self._names[end] for end in ends]

    def _visit(self, edge: Element, first: str, second: str) -> None:
        agents = self.task["agents"]
        if (first in agents) == (second in agents):
            raise SwarmError(f"{_describe(edge)} must join an agent and a station")
        agent, station = (first, second) if first in agents else (second, first)
        agents[agent].setdefault("visits", []).append(station)
        if _flag(edge, "bold"):
            agents[agent].setdefault("starts", []).append(station)

    def _place(self, edge: Element, first: str, second: str) -> None:
        length, ordered = _number(edge, "value"), _flag(edge, "directed")
        self.task["roads"].append(
            {"between": [first, second], "length": length, "ordered": ordered}
        )

    def _time(self, edge: Element, first: str, second: str) -> None:
        delay = _number(edge, "value")
        to_first, to_second = _flag(edge, "andConnected1"), _flag(edge, "andConnected2")
        if _flag(edge, "directed"):
            release = {"source": first, "target": second, "delay": delay, "essential": to_second}
            self.task["releases"].append(release)
        elif delay:
            self._unsupported.append(f"a value on the undirected {_describe(edge)}")
        else:
            essential_to = [first] * to_first + [second] * to_second
            self.task["ties"].append({"between": [first, second], "essential_to": essential_to})


def _describe(element: Element) -> str:
    return f"{element.tag} {element.get('id')!r}" if "id" in element.attrib else f"<{element.tag}>"


def _text(element: Element, key: str) -> str:
    if key not in element.attrib:
        raise SwarmError(f"{_describe(element)} has no {key}")
    return element.attrib[key]


def _number(element: Element, key: str, owner: Element | None = None) -> int:
    text = element.get(key, "")
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        place = _describe(element) + ("" if owner is None else f" in {_describe(owner)}")
        raise SwarmError(f"{place}: {key} must be a whole number from 0, not {text[:20]!r}")
    return int(text)


def _flag(element: Element, key: str) -> bool:
    text = element.get(key, "no")
    if text not in ("yes", "no"):
        raise SwarmError(f"{_describe(element)}: {key} must be yes or no, not {text[:20]!r}")
    return text == "yes"
