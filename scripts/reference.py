"""Writes the scenario's JSON Schema from the settings' declarations, and both reference pages."""

import json
import runpy
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, asdict, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from swarm_spi.learning.learner import NoSettings
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.controllers import BUNDLED, LEARNER, ControllerChoice, bundled_class
from swarm_spi.scenario.map import MapSettings
from swarm_spi.scenario.parsing import DEFAULT_LEARNER, DEFAULT_TASK, LEARNER_SETTINGS, SHARE_HELP
from swarm_spi.scenario.tasks import BUNDLED_TASKS
from swarm_spi.settings.schema import LIMITS, alternatives, declared, is_required
from swarm_spi.stations import Stations
from swarm_spi.stations.scenario import StationScenario

ROOT = Path(__file__).resolve().parent.parent
Schema = dict[str, Any]

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
OWN_NAME = {"type": "string", "pattern": ":"}
OWN_CLASS = [OWN_NAME, {"type": "object", "properties": {"name": OWN_NAME}, "required": ["name"]}]
PREAMBLE = """\
# Scenario reference

Every key of a [scenario](scenarios.md). `python scripts/reference.py` writes this page and
`config/scenario.schema.json`.
"""


def schema_of(kind: Any, limits: Mapping[str, Any]) -> Schema:
    def bounded(group: str) -> Schema:
        return {word: limits[word] for word in LIMITS.get(group, ()) if word in limits}

    origin, arguments = get_origin(kind), get_args(kind)
    if len(options := alternatives(kind)) > 1:
        return {"anyOf": [schema_of(option, limits) for option in options]}
    if kind is ControllerChoice:
        bundled = {name: bundled_class(name) for name in BUNDLED}
        return choice({LEARNER.name: NoSettings, **bundled}, LEARNER.name, "")
    if kind is MapSettings:
        return {"anyOf": [{"type": "string"}, section(kind)]}
    if kind in TYPES:
        return {"type": TYPES[kind], **bounded("number" if kind is int else TYPES[kind])}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        size = {} if ... in arguments else dict.fromkeys(("minItems", "maxItems"), len(arguments))
        items = schema_of(arguments[0], limits)
        return {"type": "array", "items": items, **bounded("array"), **size}
    if origin in (Mapping, dict):
        values = schema_of(arguments[1], limits)
        return {"type": "object", "additionalProperties": values, **bounded("object")}
    return section(kind) if is_dataclass(kind) else {}


def section(cls: type, **given: Schema) -> Schema:
    properties, required = dict(given), []
    for key, (kind, field) in declared(cls).items():
        if key in given:
            continue
        properties[key] = schema_of(kind, field.metadata)
        properties[key]["description"] = field.metadata["description"]
        if is_required(field):
            required.append(key)
        elif field.default is not MISSING and not is_dataclass(field.default):
            properties[key]["default"] = json.loads(json.dumps(field.default, default=asdict))
    closed = {"type": "object", "properties": properties, "additionalProperties": False}
    return closed | ({"required": required} if required else {})


def choice(classes: Mapping[str, type], default: str, about: str, **common: Schema) -> Schema:
    """A section whose ``name`` decides its other keys. The name alone may stand for it."""
    options = []
    for name, cls in classes.items():
        option = section(cls, name={"const": name}, **common)
        required = [*(["name"] if name != default else []), *option.get("required", [])]
        options.append(option | {"title": name} | ({"required": required} if required else {}))
    options = [{"enum": list(classes)}, *options, *OWN_CLASS]
    return {"anyOf": options, "description": about, "default": default}


def scenario_schema() -> Schema:
    task = choice(
        {**BUNDLED_TASKS, "stations": Stations},
        DEFAULT_TASK,
        "The job: a bundled one, file.py:Class or package.module:Class.",
    )
    share = {"type": "boolean", "default": True, "description": SHARE_HELP}
    learner = choice(
        LEARNER_SETTINGS,
        DEFAULT_LEARNER,
        "How each robot learns: a bundled learner, or your own class.",
        share=share,
    )
    scenario = section(Scenario, task=task, learner=learner)
    runs = section(StationScenario, task=task, learner=learner)["properties"]["runs"]
    scenario["properties"]["runs"] = runs | {"description": "Stations only: how often they run."}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "swarm_spi scenario",
        **scenario,
    }


def values(schema: Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(map(values, schema["anyOf"])))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("type") == "array":
        return f"list of {values(schema['items'])}"
    bounds = (f"{sign} {schema[word]:,}" for word, sign in BOUNDS.items() if word in schema)
    kind = schema.get("type", "any").replace("object", "mapping")
    return f"{kind} {', '.join(bounds)}".strip()


def tables(schema: Schema, path: str, shown: set[str]) -> Iterator[str]:
    """A table for each mapping under this schema. A key is described where it first appears."""
    for option in schema.get("anyOf", []):
        yield from tables(option, path, shown)
    if isinstance(inner := schema.get("items"), dict):
        yield from tables(inner, f"{path}.N", shown)
    if isinstance(inner := schema.get("additionalProperties"), dict):
        yield from tables(inner, f"{path}.NAME", shown)
    keys = {k: v for k, v in schema.get("properties", {}).items() if "description" in v}
    rows = {f"{path}.{key}".strip("."): row(key, entry) for key, entry in keys.items()}
    fresh = [line for key, line in rows.items() if key + line not in shown]
    shown.update(key + line for key, line in rows.items())
    if fresh:
        heading = f"`{path}`" + (f" named `{schema['title']}`" if "title" in schema else "")
        yield f"\n## {heading if path else 'Top level'}\n"
        if repeated := [f"`{key}`" for key in keys if row(key, keys[key]) not in fresh]:
            yield f"Also {', '.join(repeated)}, as above.\n"
        yield from ["| Key | Values | Default | Meaning |", "|---|---|---|---|", *fresh]
    for key, entry in keys.items():
        yield from tables(entry, f"{path}.{key}".strip("."), shown)


def row(key: str, entry: Schema) -> str:
    default = f"`{json.dumps(entry['default'])}`".replace('"', "") if "default" in entry else ""
    default = default.replace("``", '`""`')
    return f"| `{key}` | {values(entry)} | {default} | {entry['description']} |"


def generated() -> dict[Path, str]:
    schema = scenario_schema()
    python_reference = runpy.run_path(str(ROOT / "scripts/python_reference.py"))
    page = PREAMBLE + "\n".join(tables(schema, "", set()))
    return {
        ROOT / "config/scenario.schema.json": json.dumps(schema, indent=1) + "\n",
        ROOT / "docs/reference.md": page + "\n",
        ROOT / "docs/python.md": python_reference["page"](),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
