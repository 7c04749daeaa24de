"""Giving expressions their meaning: names, calls and pipes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from stipt.errors import nearest
from stipt.kairos.compiler import calendars, lambdas, operations, tables
from stipt.kairos.compiler.arguments import Arguments
from stipt.kairos.compiler.data import Data
from stipt.kairos.compiler.meanings import (
    Continuum,
    Cycle,
    Environment,
    Flow,
    Function,
    Meaning,
    Transform,
    Word,
    describe,
)
from stipt.kairos.compiler.premises import Found, Premises, Scope
from stipt.kairos.compiler.stages import combine
from stipt.kairos.compiler.words import WORDS, apply_labels
from stipt.kairos.limits import MAX_EXPANSION
from stipt.kairos.syntax import tree
from stipt.kairos.syntax.source import Place, SourceError
from stipt.kairos.values.value import Constant, NeedsValue, Value
from stipt.kairos.work import Work
from stipt.timeline.instants import Instant
from stipt.timeline.zones import Zone

T = TypeVar("T")


class Compiler:
    def __init__(self, data: Data, premises: Premises, vocabulary: set[str], place: Place) -> None:
        self.data, self.premises, self.vocabulary = data, premises, vocabulary
        self.work = Work()
        self.place = place
        """The innermost piece of the user's own text that is being compiled. Errors point there."""
        self.defining: Found | None = None
        self.mentioned: dict[tree.Name, Meaning] = {}
        self.steps = 0
        self.lambdas = 0
        """How many are being compiled, one inside the other."""
        self._under_way: list[tuple[object, str]] = []

    def error(self, problem: str, hint: str) -> SourceError:
        return self.place.error(problem, hint)

    def compile(self, expression: tree.Expression, environment: Environment) -> Meaning:
        outer = self.place
        if expression.place.source.origin is not None:
            self.place = expression.place
        self.count_step()
        try:
            match expression:
                case tree.Name():
                    meaning = self.mentioned[expression] = self._name(expression, environment)
                    return meaning
                case tree.Constant(value=value):
                    return self._literal(value, environment.scope)
                case tree.Operation():
                    return operations.operation(self, expression, environment)
                case tree.Call():
                    return self._call(expression, environment)
                case tree.Pipe():
                    return self.pipe(expression, environment)[-1]
                case tree.Lambda():
                    return Function(expression, environment)
                case tree.Combination():
                    return combine(self, expression, environment)
                case tree.ListOf():
                    return tables.list_or_table(self, expression, environment)
            raise self.error("this only stands inside a table", "write it like [2026-01-01..2026-01-03]")
        finally:
            self.place = outer

    def count_step(self) -> None:
        self.steps += 1
        if self.steps > MAX_EXPANSION:
            hint = "look for functions that each call another more than once"
            raise self.error(f"this takes more than {MAX_EXPANSION:,} steps to expand", hint)

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, self.place if place.source.origin is None else place
        try:
            yield
        finally:
            self.place = outer

    @contextmanager
    def expanding(self, key: object, name: str) -> Iterator[None]:
        """Refuse whatever is defined by way of itself."""
        for position, (other, _) in enumerate(self._under_way):
            if other == key:
                path = " → ".join([*filter(None, (each for _, each in self._under_way[position:])), name])
                what = f"`{name}` is" if name else "this is"
                raise self.error(
                    f"{what} defined by way of itself" + f" ({path})" * bool(name), "break the circle"
                )
        self._under_way.append((key, name))
        try:
            yield
        finally:
            self._under_way.pop()

    def expect(self, meaning: Meaning, kind: type[T], wanted: str, hint: str) -> T:
        if not isinstance(meaning, kind):
            raise self.error(f"expected {wanted}, but this is {describe(meaning)}", hint)
        return meaning

    def flow(self, meaning: Meaning) -> Flow:
        hint = "a stream is something like everyDay, monthEnd or [2026-07-23]"
        if meaning is Continuum.EVERY_INSTANT:
            hint = "follow it directly with a width: everyInstant |> strideBy(1h, from: 2026-01-01)"
        return self.expect(meaning, Flow, "a stream", hint)

    def constant(self, value: Value) -> Constant:
        if value.variable:
            raise NeedsValue(value.variable)
        return lambdas.settle(self, value)

    def member(self, scope: Scope, name: str) -> Meaning | None:
        if name not in scope.members:
            return None
        with self.expanding((scope, name, "member"), name):
            return self.compile(scope.members[name], Environment(scope, {}))

    def zone(self, scope: Scope) -> Zone:
        if "tz" not in scope.members:
            hint = (
                'declare one in the premise, as in tz: "Europe/Amsterdam", or give `tz` beside the expression'
            )
            raise self.error("this needs a time zone, and none is in scope", hint)
        with self.at(scope.members["tz"].place):
            return self.data.zone(self.text(self.member(scope, "tz")), self.place)

    def text(self, meaning: Meaning | None) -> str:
        if not isinstance(meaning, Value) or meaning.kind != "label":
            raise self.error("expected text in double quotes", 'write it like "Europe/Amsterdam"')
        return self.data.text_of(self.constant(meaning))

    def instant(self, stamp: tree.Stamp, scope: Scope) -> Instant:
        return tables.instant_of(stamp, self.zone(scope), self.place)

    def word(self, scope: Scope, name: str) -> Meaning:
        """What a name means in a scope, as if the user had written it here."""
        return self._name(tree.Name(self.place, name), Environment(scope, {}))

    def pipe(self, pipe: tree.Pipe, environment: Environment) -> list[Meaning]:
        """What the head means, and then the pipe up to each of its stages."""
        meanings = [self.compile(pipe.head, environment)]
        for stage in pipe.stages:
            with self.at(stage.place):
                meanings.append(self._feed(meanings[-1], self.compile(stage, environment), environment))
        return meanings

    def _feed(self, source: Meaning, stage: Meaning, environment: Environment) -> Meaning:
        self.count_step()
        if isinstance(source, Transform | Word | Function):
            return Transform(
                lambda given: self._feed(self._feed(given, source, environment), stage, environment)
            )
        if isinstance(stage, Word):
            stage = stage.build(
                Arguments(
                    self, stage, tree.Call(self.place, tree.Name(self.place, stage.name), [], {}), environment
                )
            )
        if isinstance(stage, Function):
            return self.call(stage, [source])
        hint = "a stage is something like within(month), first or filter(d => …)"
        return self.expect(stage, Transform, "a stage", hint).apply(source)

    def call(
        self, function: Function, given: Sequence[Meaning], named: Mapping[str, Meaning] = {}, name: str = ""
    ) -> Meaning:
        definition, (scope, variables) = function.definition, function.environment
        takes = ", ".join([*definition.parameters, *(f"{key}:" for key in definition.named)])
        for key in named.keys() - definition.named.keys():
            raise self.error(
                f"this takes no `{key}:`", nearest(key, definition.named) or f"it takes ({takes})"
            )
        if len(given) != len(definition.parameters) or len(named) != len(definition.named):
            raise self.error(
                f"this takes ({takes}), but gets {len(given) + len(named)} argument(s)", "give each once"
            )
        bound = dict(zip(definition.parameters, given, strict=True))
        bound |= {definition.named[key]: meaning for key, meaning in named.items()}
        with self.expanding(function, name):
            return self.compile(definition.body, Environment(scope, {**variables, **bound}))

    def _call(self, call: tree.Call, environment: Environment) -> Meaning:
        callee = self.compile(call.callee, environment)
        if isinstance(callee, Word):
            return callee.build(Arguments(self, callee, call, environment))
        given = [self.compile(argument, environment) for argument in call.arguments]
        if isinstance(callee, Function):
            named = {key: self.compile(argument, environment) for key, argument in call.named.items()}
            return self.call(
                callee, given, named, call.callee.name if isinstance(call.callee, tree.Name) else ""
            )
        if not isinstance(callee, Flow | Cycle | Transform):
            raise self.error(
                f"{describe(callee)} cannot be called", "only functions, and what has labels, can"
            )
        if len(given) != 1 or call.named:
            raise self.error("this takes exactly one argument", "write it like weekday(d) or year(2026)")
        return (
            callee.apply(given[0]) if isinstance(callee, Transform) else apply_labels(self, callee, given[0])
        )

    def _literal(self, value: object, scope: Scope) -> Meaning:
        match value:
            case tree.Width() | tree.TimeOfDay():
                return value
            case tree.Stamp():
                return Constant("instant", self.instant(value, scope))
            case int() | float():
                return Constant("number", value)
        return self.data.label(str(value))

    def _name(self, name: tree.Name, environment: Environment) -> Meaning:
        scope, word = environment.scope, name.name
        if name.premise:
            scope = self.pinned(name.premise, scope)
        elif word in environment.variables:
            return environment.variables[word]
        if word not in scope.known:
            scope.known[word] = self._resolve(word, scope)
        return scope.known[word]

    def pinned(self, premise_name: str, scope: Scope) -> Scope:
        """The members that a premise declares hold for its words, and the others are those of the user."""
        premise = self.premises.named(premise_name, self.place)
        inherited = {
            key: value for key, value in scope.members.items() if key not in ("calendar-system", "epoch")
        }
        return self.premises.scope(premise, inherited | premise.members, scope.bindings)

    def _resolve(self, name: str, scope: Scope) -> Meaning:
        found = scope.find(name)
        if derived := calendars.derived(self, name, scope, found):
            return derived
        if found:
            return self._binding(found, scope)
        if name in WORDS:
            return WORDS[name]
        if name == "everyDay":
            days = self.flow(self.word(scope, "day"))
            return Flow(days.stream, days.grain)
        if name in ("chronos", "everyInstant"):
            return Continuum(name)
        if name in ("true", "false"):
            return Constant("boolean", name == "true")
        if member := self.member(scope, name) or tables.offered(self, name, scope):
            return member
        if name in self.vocabulary:
            return self.data.label(name)
        if name in self.premises:
            return self.premises.named(name, self.place)
        hints = {"wkst": "declare the first day of the week in the premise: wkst: Mon", **calendars.HINTS}
        known = [
            *scope.names(),
            *WORDS,
            *self.vocabulary,
            *self.data.names(),
            "everyDay",
            "everyInstant",
            "bizDay",
        ]
        hint = hints.get(name) or nearest(name, known) or f'define it, or write "{name}" if it is a label'
        raise self.error(f"`{name}` is not defined", hint)

    def _binding(self, found: Found, scope: Scope) -> Meaning:
        binding = found.binding
        if any(scope.members.get(key) is not value for key, value in found.members.items()):
            scope = self.premises.scope(scope.premises[0], {**scope.members, **found.members}, scope.bindings)
        outer, self.defining = self.defining, found
        try:
            with self.expanding((scope, binding.name), binding.name):
                meaning = self.compile(binding.value, Environment(scope, {}))
            if binding.claim is None:
                return meaning
            with self.at(binding.place):
                return tables.claim(self, self.flow(meaning), binding.claim, scope)
        finally:
            self.defining = outer
