"""A reply's schema in the one form that every OpenAI-compatible server takes, and the way back from it.

OpenAI's strict mode wants every field required and no others allowed. LM Studio's MLX engine refuses a list
of types, Anthropic limits their number, and Ollama fails on a field that has no type.
"""

from __future__ import annotations

import json
from typing import Any

from uptake.models.backend import Request

Schema = dict[str, Any]

_NO_VALUE = ("", "null")  # a model that may not send null sometimes spells it out


def strict(schema: Schema) -> Schema:
    return _simple(schema, closed=True)


def system_prompt(request: Request) -> str:
    """Local servers never show the schema to the model, and plain JSON mode needs the word "json"."""
    shown = json.dumps(_simple(request.schema, closed=False), separators=(",", ":"), ensure_ascii=False)
    return (
        f"{request.role}\n\nReply with one json object that has every field of this schema. "
        f'In place of null, write "", 0, false or [].\n{shown}'
    )


def with_nulls(data: object, schema: Schema) -> object:
    """The reply as the request's own schema has it. What does not match is left for the caller to judge."""
    if isinstance(data, dict) and "properties" in schema:
        fields = schema["properties"]
        return {name: with_nulls(value, fields.get(name, {})) for name, value in data.items()}
    if isinstance(data, list) and "items" in schema:
        return [with_nulls(item, schema["items"]) for item in data]
    if isinstance(data, str) and "null" in _types(schema) and data.strip() in _NO_VALUE:
        return None
    return data


def _simple(schema: Schema, closed: bool) -> Schema:
    simple: Schema = {"type": next(name for name in _types(schema) if name != "null")}
    if "description" in schema:
        simple["description"] = schema["description"]
    if "items" in schema:
        simple["items"] = _simple(schema["items"], closed)
    if "properties" in schema:
        simple["properties"] = {name: _simple(field, closed) for name, field in schema["properties"].items()}
        if closed:
            simple |= {"required": list(schema["properties"]), "additionalProperties": False}
    return simple


def _types(schema: Schema) -> list[str]:
    """Ours leave the type out only of a line number, so that a client does not refuse a reply over it."""
    named = schema.get("type", "integer")
    return [named] if isinstance(named, str) else list(named)
