"""Which runner takes which watch."""

from typing import NamedTuple


class Requirements(NamedTuple):
    """What a watch asks of the runner that looks at it."""

    place: str | None
    commands: bool

    @property
    def runner(self) -> str:
        """Such a runner, in words."""
        words = "runner" + (f" of {self.place}" if self.place else "")
        return words + " that runs stored commands" * self.commands


class Group(NamedTuple):
    runner: str | None
    needs: Requirements
    watches: int
