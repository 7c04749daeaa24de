"""Users' JMESPath expressions: checked for common slips, and evaluated within a limit on their work."""

import json
from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from stipt.errors import StiptError, nearest

LONGEST_EXPRESSION = 1000
MOST_STEPS = 2_000_000
"""The limit on one evaluation. A filter over the largest observation takes well under half of it."""
_CHARACTERS_A_STEP = 16


def evaluate(expression: str, value: object) -> object:
    """What an expression makes of a value.

    Raises `TimeoutError` past the limit, and `JMESPathError` or `TypeError` if the value does not fit.
    """
    return _Bounded().visit(jmespath.compile(expression).parsed, value)


def holds(expression: str, value: object) -> bool:
    """Whether an expression is true of a value, by JMESPath's own idea of truth, in which 0 is true."""
    result = evaluate(expression, value)
    return result is not False and result not in (None, "", [], {})


class _Bounded(TreeInterpreter):
    """An interpreter that counts its steps, and stops at the limit.

    A list or table that the expression builds costs as much as writing it out. That is the only way to
    repeat a value, and so to make one that is far larger than the observation.
    """

    _steps = 0

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        result = super().visit(node, *args, **kwargs)
        parts = [result if node["type"].startswith("multi_select") else None]
        while parts:
            part = parts.pop()
            self._steps += 1 + (len(part) // _CHARACTERS_A_STEP if isinstance(part, str) else 0)
            if self._steps > MOST_STEPS:
                raise TimeoutError
            if isinstance(part, list | dict):
                parts += part.values() if isinstance(part, dict) else part
        return result


def check_expression(expression: str) -> str:
    """Refuse what JMESPath cannot parse, and what it would read otherwise than it was meant."""
    if len(expression) > LONGEST_EXPRESSION:
        raise StiptError(f"an expression is at most {LONGEST_EXPRESSION} characters long")
    try:
        nodes = list(_nodes(jmespath.compile(expression).parsed))
    except (JMESPathError, RecursionError):
        hint = "text goes in single quotes and numbers in backticks: state == 'done' && rows > `0`"
        raise StiptError(f"{expression!r} is not a JMESPath expression", hint) from None
    for node in nodes:
        if node["type"] == "comparator":
            _check_comparison(expression, *node["children"])
        elif node["type"] == "function_expression":
            _check_function(node["value"], len(node["children"]))
    return expression


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _check_comparison(expression: str, left: dict[str, Any], right: dict[str, Any]) -> None:
    for side, other in ((right, left), (left, right)):
        if side["type"] != "field" or other["type"] == "literal":
            continue
        name = side["value"]
        if (quoted := json.dumps(name, ensure_ascii=False)) in expression:
            meant = expression.replace(quoted, f"'{name}'")
            hint = f"text goes in single quotes: {meant}"
            raise StiptError(f"JMESPath reads {quoted} as the name of a field", hint)
        if name in ("true", "false", "null"):
            raise StiptError(
                f"JMESPath reads {name} as the name of a field", f"write it in backticks: `{name}`"
            )


def _check_function(name: str, given: int) -> None:
    known = Functions.FUNCTION_TABLE
    if name not in known:
        raise StiptError(f"JMESPath has no function `{name}`", nearest(name, known))
    wanted = known[name]["signature"]
    if given < len(wanted) or (given > len(wanted) and not wanted[-1].get("variadic")):
        raise StiptError(f"`{name}` takes {len(wanted)} argument(s), not {given}")
