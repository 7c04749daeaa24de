"""How a built-in word declares its parameters, and reads its arguments."""

from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

from stipt.errors import nearest
from stipt.kairos.compiler.context import Context
from stipt.kairos.compiler.meanings import Environment, Flow, Frame, Function, Meaning, Word, describe
from stipt.kairos.syntax import tree
from stipt.kairos.syntax.source import SourceError
from stipt.kairos.values.value import Value
from stipt.timeline.instants import Instant

T = TypeVar("T")


class Arguments:
    """The arguments of one use of a built-in word, each compiled and checked when it is asked for."""

    def __init__(self, context: Context, word: "BuiltIn", call: tree.Call, environment: Environment) -> None:
        self.context, self.call, self.environment = context, call, environment
        self.scope, self.place, self.work = environment.scope, context.place, context.work
        self._word = word
        self._positional, self._named = (part.split() for part in word.parameters.split("|"))
        self.given = dict(zip(self._positional, call.arguments, strict=False)) | call.named
        for key, argument in call.named.items():
            if key not in self._named:
                with context.at(argument.place):
                    raise context.error(
                        f"`{word.name}` takes no `{key}:`", nearest(key, self._named) or self._usage
                    )
        if len(call.arguments) > len(self._positional):
            raise self.error(f"`{word.name}` gets too many arguments")

    @property
    def _usage(self) -> str:
        parameters = [*self._positional, *(f"{key}: …" for key in self._named)]
        return f"it reads {self._word.name}({', '.join(parameters)})"

    def error(self, problem: str, hint: str | None = None, key: str | None = None) -> SourceError:
        place = self.given[key].place if key in self.given else self.place
        return (place if place.source.origin else self.place).error(problem, hint or self._usage)

    def __contains__(self, key: str) -> bool:
        return key in self.given

    def or_member(self, key: str, member: str) -> str:
        """Let a member of the scope stand in for an argument that is left out."""
        if key not in self.given and member in self.scope.members:
            self.given[key] = self.scope.members[member]
        return key

    def written(self, key: str) -> tree.Expression:
        if key not in self.given:
            raise self.error(
                f"`{self._word.name}` needs " + (f"`{key}:`" if key in self._named else f"its {key}")
            )
        return self.given[key]

    def __getitem__(self, key: str) -> Meaning:
        with self.context.at(self.place):
            return self.context.compile(self.written(key), self.environment)

    def of_type(self, key: str, kind: type[T], wanted: str, hint: str | None = None) -> T:
        if not isinstance(meaning := self[key], kind):
            raise self.error(f"expected {wanted}, but this is {describe(meaning)}", hint, key)
        return meaning

    def flow(self, key: str) -> Flow:
        return self.of_type(key, Flow, "a stream")

    def window(self, key: str) -> Flow:
        flow = self.of_type(key, Flow, "a window, such as month")
        if not flow.frames:
            raise self.error(
                "expected a window, such as month, but this is a stream", "cut one with segmentBy", key
            )
        return flow

    def frame(self, key: str) -> Frame:
        return self.window(key).frames[-1]

    def function(self, key: str) -> Function:
        return self.of_type(key, Function, "a function, such as d => …")

    def value(self, key: str, kind: str, wanted: str) -> Value:
        if (value := self.of_type(key, Value, wanted)).kind != kind:
            raise self.error(f"expected {wanted}, but this is {describe(value)}", None, key)
        return value

    def point(self, key: str) -> Value:
        return self.value(key, "instant", "an instant, such as 2026-07-23 or 2026-07-23T09:00")

    def instant(self, key: str) -> Instant:
        return int(self.context.constant(self.point(key)).value)

    def integer(self, key: str, *, positive: bool = False) -> int:
        wanted = "a whole number" + " of 1 or more" * positive
        number = self.context.constant(self.value(key, "number", wanted)).value
        if number != int(number) or (positive and number < 1):
            raise self.error(f"expected {wanted}, but this is {number:g}", None, key)
        return int(number)

    def choice(self, key: str, choices: Collection[str]) -> str:
        given = self.given.get(key)
        if (
            isinstance(given, tree.Name)
            and given.name not in self.environment.variables
            and (given.name in choices or not self.scope.find(given.name))
        ):
            text = given.name
        else:
            text = self.context.text(self.value(key, "label", f"one of {', '.join(choices)}"))
        if text not in choices:
            raise self.error(f"expected one of {', '.join(choices)}", nearest(text, choices), key)
        return text


class BuiltIn(NamedTuple):
    """The definition of a built-in word: its parameters, and how its meaning is built from a call."""

    name: str
    parameters: str
    """The positional ones, and then `|` and the named ones."""
    build: Callable[[Arguments], Meaning]

    def word(self, context: Context) -> Word:
        """What its name means in one compilation."""
        return Word(
            self.name, lambda call, environment: self.build(Arguments(context, self, call, environment))
        )
