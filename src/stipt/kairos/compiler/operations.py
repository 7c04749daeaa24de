"""Operators on values: their types, and the folding of constants."""

from typing import TYPE_CHECKING

from stipt.kairos.compiler.lambdas import fold
from stipt.kairos.compiler.meanings import EitherList, Environment, Items, Meaning, describe
from stipt.kairos.syntax import tree
from stipt.kairos.values import operators
from stipt.kairos.values.operators import ARITHMETIC, Arithmetic, Choice, Comparison, Connective
from stipt.kairos.values.value import Constant, Failing, Kind, Value

if TYPE_CHECKING:
    from stipt.kairos.compiler.compiler import Compiler


def operation(compiler: "Compiler", expression: tree.Operation, environment: Environment) -> Meaning:
    operator, parts = expression.operator, expression.operands
    if operator == "?":
        return _choice(compiler, parts, environment)
    if operator in ("and", "or"):
        return _connective(compiler, operator, parts, environment)
    if operator == "not":
        return fold(compiler, operators.Not(_operand(compiler, parts[0], environment, "boolean")))
    if operator in ARITHMETIC:
        *left, right = (_operand(compiler, part, environment, "number") for part in parts)
        if operator in ("/", "div", "mod") and isinstance(right, Constant) and right.value == 0:
            return Failing("number", compiler.place, "this divides by zero", "divide by another number")
        return fold(
            compiler, Arithmetic(operator, left[0] if left else Constant("number", 0), right, compiler.place)
        )
    if operator == "[]":
        position = _operand(compiler, parts[1], environment, "number")
        return _item(compiler, compiler.compile(parts[0], environment), position)
    first = _operand(compiler, parts[0], environment, None)
    if operator == "in":
        return _membership(compiler, first, compiler.compile(parts[1], environment))
    return compare(compiler, operator, first, _operand(compiler, parts[1], environment, None))


def compare(compiler: "Compiler", operator: str, left: Value, right: Value) -> Value:
    if left.kind != right.kind:
        raise compiler.error(
            f"this compares {describe(left)} with {describe(right)}", "compare like with like"
        )
    if operator not in ("==", "!=") and left.kind not in ("number", "instant"):
        raise compiler.error("only numbers and instants have an order", "use ==, `in` or labelOrdinal")
    return fold(compiler, Comparison(operator, left, right))


def _operand(
    compiler: "Compiler", part: tree.Expression, environment: Environment, kind: Kind | None
) -> Value:
    meaning = compiler.compile(part, environment)
    if isinstance(meaning, tree.TimeOfDay) and kind is None:
        return Constant("time of day", meaning.time)
    if isinstance(meaning, Value) and kind in (None, meaning.kind):
        return meaning
    with compiler.at(part.place):
        wanted = describe(Constant(kind, 0)) if kind else "a value"
        hint = "values are read from a point, as in dayNo(d). Streams are joined with |, & and \\"
        raise compiler.error(f"expected {wanted}, but this is {describe(meaning)}", hint)


def _connective(
    compiler: "Compiler", operator: str, parts: list[tree.Expression], environment: Environment
) -> Value:
    operands = []
    for part in parts:
        operands.append(operand := _operand(compiler, part, environment, "boolean"))
        if isinstance(operand, Constant) and operand.value == (operator == "or"):
            break
    return fold(compiler, Connective(operator, operands))


def _choice(compiler: "Compiler", parts: list[tree.Expression], environment: Environment) -> Meaning:
    condition = _operand(compiler, parts[0], environment, "boolean")
    if not condition.variable:
        return compiler.compile(parts[1 if compiler.constant(condition).value else 2], environment)
    yes, no = (compiler.compile(part, environment) for part in parts[1:])
    if isinstance(yes, Items | EitherList) and isinstance(no, Items | EitherList):
        return EitherList(condition, yes, no)
    if isinstance(yes, Value) and isinstance(no, Value) and yes.kind == no.kind:
        return Choice(condition, yes, no)
    return compiler.constant(condition)  # Which asks for this to be compiled for one value at a time.


def _item(compiler: "Compiler", container: Meaning, position: Value) -> Meaning:
    compiler.count_step()
    if isinstance(container, EitherList):
        yes, no = (_item(compiler, each, position) for each in (container.yes, container.no))
        if isinstance(yes, Value) and isinstance(no, Value) and yes.kind == no.kind:
            return Choice(container.condition, yes, no)
        return compiler.constant(container.condition)
    items = compiler.expect(container, Items, "a list", "write it like [31, 28, 31][n]").items
    values = [item for item in items if isinstance(item, Value)]
    if len(values) == len(items) and len({value.kind for value in values}) == 1:
        return fold(compiler, operators.Item(values, position, compiler.place))
    number = compiler.constant(position).value
    if number not in range(len(items)):
        raise compiler.error(
            f"a list of {len(items)} has no item at position {number:g}", "positions start at 0"
        )
    return items[int(number)]


def _membership(compiler: "Compiler", value: Value, container: Meaning) -> Value:
    compiler.count_step()
    if isinstance(container, EitherList):
        return Choice(
            container.condition,
            *(_membership(compiler, value, each) for each in (container.yes, container.no)),
        )
    hint = "write it like weekday(d) in [Sat, Sun]. For a table, use coincides"
    items = compiler.expect(container, Items, "a list", hint).items
    values = [compiler.expect(item, Value, "a list of values", hint) for item in items]
    constants = [each.value for each in values if isinstance(each, Constant) and each.kind == value.kind]
    if len(constants) == len(values) > 8:
        return compare(compiler, ">", operators.Position(value, constants), Constant("number", 0))
    tests = [compare(compiler, "==", value, each) for each in values]
    return fold(compiler, Connective("or", tests)) if tests else Constant("boolean", False)
