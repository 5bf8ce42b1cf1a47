"""Read a function's parameters the same way in every language."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.code.languages import types
from uptake.code.outline import declared_name
from uptake.code.syntax import parts, text_of
from uptake.questions.builtin.expressions import descendants
from uptake.questions.builtin.flow import Flow

if TYPE_CHECKING:
    from tree_sitter import Node

VARIABLES = types(
    "identifier variable_name shorthand_property_identifier_pattern shorthand_property_identifier"
)
_NO_PARAMETER = types("self_parameter positional_separator attribute_item receiver_parameter")
_VARIADIC = re.compile(r"splat|rest_pattern|variadic|spread|block_parameter|forward")


@dataclass(frozen=True)
class Parameter:
    name: str
    node: Node
    default: Node | None
    is_optional: bool
    is_positional: bool


def parameters_of(flow: Flow) -> dict[str, Parameter]:
    holder: Node | None = flow.root
    while holder and not (
        holder.child_by_field_name("parameters") or holder.child_by_field_name("parameter")
    ):
        inner = parts(holder)[-1:] if holder.type == "reference_declarator" else []
        holder = holder.child_by_field_name("declarator") or next(iter(inner), None)
    if holder is None:
        return {}
    listed = holder.child_by_field_name("parameters")
    pending = [
        (node, True) for node in (parts(listed) if listed else holder.children_by_field_name("parameter"))
    ]
    found: dict[str, Parameter] = {}
    by_position = True
    while pending:
        node, is_outer = pending.pop(0)
        field = node.child_by_field_name
        target = (
            field("name") or field("pattern") or field("left") or declared_name(field("declarator")) or node
        )
        if target.type == "object_pattern":  # an options object: its keys act as named parameters
            pending[:0] = [(part, False) for part in parts(target)]
            continue
        is_variadic = bool(_VARIADIC.search(node.type + target.type)) or text_of(node).startswith("*")
        default = (
            field("default_value")
            or field("right")
            or (None if node.type == "pair_pattern" else field("value"))
        )
        # Go declares `a, b int` as one.
        for each in node.children_by_field_name("name") or [target]:
            name = next((text_of(part) for part in descendants(each) if part.type in VARIABLES), "")
            if name and name not in ("self", "cls") and node.type not in _NO_PARAMETER:
                is_optional = (
                    bool(default) or is_variadic or node.type == "optional_parameter" or not is_outer
                )
                is_positional = (
                    by_position and is_outer and not is_variadic and node.type != "keyword_parameter"
                )
                found[name] = Parameter(name, node, default, is_optional, is_positional)
        by_position = by_position and not (is_variadic and is_outer)
    return found
