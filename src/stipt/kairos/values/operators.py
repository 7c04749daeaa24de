"""Arithmetic, comparison, logic and choice."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stipt.kairos.syntax.source import Place
from stipt.kairos.values.value import Constant, Lanes, Value, Values
from stipt.kairos.work import Fault

LARGEST = 2**53
"""Up to here every whole number is exact."""

COMPARISONS: dict[str, Callable[[Any, Any], Values]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
ARITHMETIC: dict[str, Callable[[Any, Any], Values]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "div": np.floor_divide,
    "mod": np.mod,
}


class Comparison(Value):
    def __init__(self, operator: str, left: Value, right: Value) -> None:
        super().__init__("boolean", left, right)
        self.operator, self.left, self.right = operator, left, right

    def _evaluate(self, lanes: Lanes) -> Values:
        return COMPARISONS[self.operator](lanes.of(self.left), lanes.operand(self.right))


class Arithmetic(Value):
    def __init__(self, operator: str, left: Value, right: Value, place: Place) -> None:
        self._divides = operator in ("/", "div", "mod")
        tame = self._divides and isinstance(right, Constant) and abs(right.value) >= 1
        super().__init__("number", left, right, safe=tame)
        self._operator, self._left, self._right, self._place, self._tame = operator, left, right, place, tame

    def _evaluate(self, lanes: Lanes) -> Values:
        left, right = lanes.of(self._left), lanes.operand(self._right)
        if self._tame:
            return ARITHMETIC[self._operator](left, right)
        if self._divides and not np.all(right):
            raise Fault(self._place, "this divides by zero", "guard it, as in n == 0 ? 0 : x div n")
        with np.errstate(over="ignore"):
            result = ARITHMETIC[self._operator](left, right)
        size = np.multiply(left, right, dtype=np.float64) if self._operator == "*" else result
        if abs(size).max() > LARGEST:
            raise Fault(self._place, "this number is too large to be exact", "keep numbers below 2^53")
        return result


class Not(Value):
    def __init__(self, operand: Value) -> None:
        super().__init__("boolean", operand)
        self._operand = operand

    def _evaluate(self, lanes: Lanes) -> Values:
        return ~lanes.of(self._operand)


class Connective(Value):
    """`and` or `or`. An operand is evaluated only in the lanes that are still undecided."""

    def __init__(self, operator: str, operands: Sequence[Value]) -> None:
        super().__init__("boolean", *operands)
        self._all, self._operands = operator == "and", operands

    def _evaluate(self, lanes: Lanes) -> Values:
        result = lanes.of(self._operands[0])
        for operand in self._operands[1:]:
            if operand.safe:
                result = result & lanes.of(operand) if self._all else result | lanes.of(operand)
            else:
                undecided, result = result if self._all else ~result, result.copy()
                result[undecided] = lanes.where(undecided, operand)
        return result


class Choice(Value):
    def __init__(self, condition: Value, yes: Value, no: Value) -> None:
        super().__init__(yes.kind, condition, yes, no)
        self._condition, self._yes, self._no = condition, yes, no

    def _evaluate(self, lanes: Lanes) -> Values:
        holds = lanes.of(self._condition)
        yes, no = lanes.where(holds, self._yes), lanes.where(~holds, self._no)
        result = np.empty(len(holds), np.result_type(yes, no))
        result[holds], result[~holds] = yes, no
        return result


class Item(Value):
    """One of a list's items, by its position from 0."""

    def __init__(self, items: Sequence[Value], position: Value, place: Place) -> None:
        super().__init__(items[0].kind, *items, position, safe=False)
        self._items, self._position, self._place = items, position, place
        constants = [item.value for item in items if isinstance(item, Constant)]
        self._table = np.array(constants) if len(constants) == len(items) else None

    def _evaluate(self, lanes: Lanes) -> Values:
        given = lanes.of(self._position)
        positions = given.astype(np.int64)
        if len(wrong := given[(positions != given) | (given < 0) | (given >= len(self._items))]):
            problem = f"a list of {len(self._items)} has no item at position {wrong[0]:g}"
            raise Fault(self._place, problem, "positions are whole numbers that start at 0")
        if self._table is not None:
            return self._table[positions]
        picks = [(positions == position, self._items[position]) for position in np.unique(positions)]
        parts = [lanes.where(mask, item) for mask, item in picks]
        result = np.empty(len(positions), np.result_type(*{part.dtype for part in parts}))
        for (mask, _), part in zip(picks, parts, strict=True):
            result[mask] = part
        return result


class Position(Value):
    """Where a value stands in a list of constants, from 1. It is 0 if it is not there."""

    def __init__(self, operand: Value, items: Sequence[int | float]) -> None:
        super().__init__("number", operand)
        self._operand = operand
        self._sorted, first = np.unique(items, return_index=True)
        self._positions = first + 1

    def _evaluate(self, lanes: Lanes) -> Values:
        values = lanes.of(self._operand)
        at = self._sorted.searchsorted(values).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[at] == values, self._positions[at], 0)
