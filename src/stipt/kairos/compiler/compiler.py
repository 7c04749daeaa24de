"""Giving expressions their meaning: names, calls and pipes."""

from stipt.errors import nearest
from stipt.kairos.compiler import calendars, operations, tables
from stipt.kairos.compiler.context import Context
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
from stipt.kairos.syntax import tree
from stipt.kairos.syntax.source import Place
from stipt.kairos.values.value import Constant


class Compiler(Context):
    """Resolves names, calls and pipes, and hands any other expression to the part that knows it."""

    def __init__(self, data: Data, premises: Premises, vocabulary: set[str], place: Place) -> None:
        super().__init__(data, premises, vocabulary, place)
        self.mentioned: dict[tree.Name, Meaning] = {}
        """What each use of a name turned out to mean."""
        self._resolved: dict[tuple[Scope, str], Meaning] = {}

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

    def word(self, scope: Scope, name: str) -> Meaning:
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
            stage = stage.call(tree.Call(self.place, tree.Name(self.place, stage.name), [], {}), environment)
        if isinstance(stage, Function):
            return self.call(stage, [source])
        hint = "a stage is something like within(month), first or filter(d => …)"
        return self.expect(stage, Transform, "a stage", hint).apply(source)

    def _call(self, call: tree.Call, environment: Environment) -> Meaning:
        callee = self.compile(call.callee, environment)
        if isinstance(callee, Word):
            return callee.call(call, environment)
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
                return Constant("instant", tables.instant_of(value, self.zone(scope), self.place))
            case int() | float():
                return Constant("number", value)
        return self.data.label(str(value))

    def _name(self, name: tree.Name, environment: Environment) -> Meaning:
        scope, word = environment.scope, name.name
        if name.premise:
            scope = self.pinned(name.premise, scope)
        elif word in environment.variables:
            return environment.variables[word]
        if (scope, word) not in self._resolved:
            self._resolved[scope, word] = self._resolve(word, scope)
        return self._resolved[scope, word]

    def _resolve(self, name: str, scope: Scope) -> Meaning:
        found = scope.find(name)
        if derived := calendars.derived(self, name, scope, found):
            return derived
        if found:
            return self._binding(found, scope)
        if name in WORDS:
            return WORDS[name].word(self)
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
