"""The JSON Schema that gives editors completion and checks for task files.

After a change to the models or the built-in quantifiers, rewrite the published copy:

    python -m guha.task.json_schema docs/task.schema.json
"""

import json
import sys
from pathlib import Path
from typing import Any, get_args

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from guha.plugins.registry import Registry
from guha.task.attributes import AttributeSpec
from guha.task.axes import AxisSpec
from guha.task.cedents import CedentSpec, LiteralSpec, PartSpec
from guha.task.changes import ChangeLiteralSpec, ChangeSpec
from guha.task.common import Limits, Task
from guha.task.confirm import Confirm
from guha.task.data import DataSpec
from guha.task.fields import SCALAR
from guha.task.schema import DEFAULT_PROCEDURE, NOT_WITH_TARGET, TASKS, RulesTask
from guha.task.searches import TargetTask

_NOTHING = {"type": "null"}
_NAMES = [SCALAR, {"type": "array", "items": SCALAR}]

# What may stand in place of a section's mapping.
_SHORTHANDS: dict[type, list[Any]] = {
    DataSpec: [{"type": "string"}],
    AttributeSpec: [_NOTHING],
    LiteralSpec: [_NOTHING],
    Limits: [_NOTHING],
    PartSpec: _NAMES,
    CedentSpec: _NAMES,
    AxisSpec: _NAMES,
    ChangeSpec: _NAMES,
    ChangeLiteralSpec: [_NOTHING],
    Confirm: [{"enum": list(get_args(Confirm.model_fields["method"].annotation))}],
}


class _AsWritten(GenerateJsonSchema):
    """Describes a task as people write it, before its shorthands are expanded."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        mapping = super().model_schema(schema)
        if schema["cls"] not in _SHORTHANDS:
            return mapping
        return {"anyOf": [mapping, *_SHORTHANDS[schema["cls"]]]}

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        """One label or number stands for a list of one, and a length n for [1, n]."""
        array = super().tuple_schema(schema)
        if "prefixItems" in array:
            array["items"] = array.pop("prefixItems")[0]
        item = array["items"]
        return {"anyOf": [array, item]} if item.get("type") not in (None, "array") else array

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        mapping = super().dict_schema(schema)
        mapping.pop("propertyNames", None)  # any scalar is read as a name
        values = mapping.get("additionalProperties")
        section = values.get("$ref", "") if isinstance(values, dict) else ""
        if LiteralSpec.__name__ in section:
            return {"anyOf": [mapping, *_NAMES]}
        return {"anyOf": [mapping, _NOTHING]} if AttributeSpec.__name__ in section else mapping

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        # Editors read YAML 1.2, in which these are text.
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Editors insert a key's default as they complete it, so an empty one is left out."""
        described = super().default_schema(schema)
        if described.get("default") in (None, [], {}):
            described.pop("default", None)
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _offer_quantifiers(definitions: dict[str, Any]) -> None:
    """Name the built-in quantifiers for completion. Other names stay valid, since plugins add their own."""
    for entry in Registry().listing().quantifiers:
        if entry.source == "guha" and entry.kind in TASKS:
            section = definitions[TASKS[entry.kind].__name__]["properties"]["quantifiers"]
            parameters = f" Parameters: {'; '.join(entry.parameters)}." if entry.parameters else ""
            section.setdefault("properties", {})[entry.name] = {"description": entry.summary + parameters}


def task_json_schema() -> dict[str, Any]:
    """A schema (draft 7, which editors know best) for the tasks of every procedure."""
    models: list[type[Task]] = [*TASKS.values(), TargetTask, RulesTask]
    references, definitions = models_json_schema(
        [(model, "validation") for model in models],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    _offer_quantifiers(definitions["$defs"])
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "guha task",
        "type": "object",
        "properties": {"procedure": {"enum": list(TASKS), "default": DEFAULT_PROCEDURE}},
        "if": {"required": ["target"], "not": {"anyOf": [{"required": [key]} for key in NOT_WITH_TARGET]}},
        "then": references[TargetTask, "validation"],
        "else": {
            "if": {"required": ["rules"]},
            "then": references[RulesTask, "validation"],
            "allOf": [
                {
                    "if": {
                        "properties": {"procedure": {"const": name}},
                        "required": [] if name == DEFAULT_PROCEDURE else ["procedure"],
                        "not": {"required": ["rules"]},
                    },
                    "then": references[model, "validation"],
                }
                for name, model in TASKS.items()
            ],
        },
        "definitions": definitions["$defs"],
    }


if __name__ == "__main__":
    text = json.dumps(task_json_schema(), indent=2, ensure_ascii=False)
    Path(sys.argv[1]).write_text(f"{text}\n", encoding="utf-8")
