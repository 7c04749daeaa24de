"""The shape of a parsed definition."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from stipt.kairos.syntax.source import Place
from stipt.timeline.instants import Day


class Stamp(NamedTuple):
    """A date literal. It becomes an instant only in some zone."""

    day: Day
    time: int | None = None


class TimeOfDay(NamedTuple):
    time: int


class Width(NamedTuple):
    """A number of civil days, or of elapsed milliseconds."""

    steps: int
    civil: bool


class Stretch(NamedTuple):
    """One range of a `covering:`, with both ends included. An open end is None."""

    first: Stamp | None
    last: Stamp | None


@dataclass(eq=False, repr=False)
class Expression:
    place: Place


@dataclass(eq=False, repr=False)
class Constant(Expression):
    value: int | float | str | Stamp | TimeOfDay | Width


@dataclass(eq=False, repr=False)
class Name(Expression):
    name: str
    premise: str | None = None


@dataclass(eq=False, repr=False)
class DateRange(Expression):
    first: Stamp
    last: Stamp


@dataclass(eq=False, repr=False)
class ListOf(Expression):
    """A list of values or, when they are instants, a table."""

    items: list[Expression]
    covering: tuple[Stretch, ...] | None = None
    labels: Expression | None = None


@dataclass(eq=False, repr=False)
class Operation(Expression):
    """An operator on values, among them `?` and `[]`. `and` and `or` take any number of operands."""

    operator: str
    operands: list[Expression]


@dataclass(eq=False, repr=False)
class Call(Expression):
    callee: Expression
    arguments: list[Expression]
    named: dict[str, Expression]


@dataclass(eq=False, repr=False)
class Generation(Call):
    """`day span f phase: 3`: the callee is the word, and the arguments stand on either side of it."""


@dataclass(eq=False, repr=False)
class CycleLabels(Expression):
    labels: Expression
    anchor: Expression


@dataclass(eq=False, repr=False)
class Lambda(Expression):
    parameters: list[str]
    named: dict[str, str]
    """The variable for each named parameter."""
    body: Expression


@dataclass(eq=False, repr=False)
class Pipe(Expression):
    head: Expression
    stages: list[Expression]


@dataclass(eq=False, repr=False)
class Combination(Expression):
    """Streams joined from left to right, each after the first with the place of its operator."""

    head: Expression
    rest: list[tuple[Place, Expression]]


class Binding(NamedTuple):
    place: Place
    name: str
    value: Expression
    claim: tuple[Stretch, ...] | None = None


class Block(NamedTuple):
    members: dict[str, Expression]
    bindings: dict[str, Binding]


class PremiseDefinition(NamedTuple):
    place: Place
    name: str
    base: Name | None
    block: Block
    stages: list[Expression]


class Preamble(NamedTuple):
    """Premises that govern their own statements or, if they have none, all that follow."""

    place: Place
    premise: Name | None
    block: Block
    statements: "list[Statement] | None" = None


Statement: TypeAlias = PremiseDefinition | Preamble | Binding | Expression
