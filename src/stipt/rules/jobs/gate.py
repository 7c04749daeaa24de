"""A gate: what a firing waits for, and when that opens it, or ends it."""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from stipt.rules.jobs.firing import ON_TIME
from stipt.rules.jobs.limits import clock_time
from stipt.rules.jobs.standing import BEHIND_A_PAUSE, Standing, Stands
from stipt.timeline.instants import Instant
from stipt.timeline.zones import Zone

LONGEST_STORY = 1500
"""Characters. The story of a longer chain loses its middle, and keeps its first cause."""
_AT_FAULT = (Stands.BROKEN, Stands.UNASKED)


class GateState(StrEnum):
    SHUT = "shut"
    """Its deliveries are `waiting`."""
    EXPIRED = "expired"
    """Its time ran out. It still hears of a mended job, or of a late answer."""
    OVER = "over"
    """It has opened, or there is nothing more for it to hear of."""


class Gate(NamedTuple):
    """One wait of one firing. Going through the gate again makes another."""

    id: str
    job: str
    point: Instant
    revision: int
    """The one whose settings say what it waits for."""
    since: Instant
    until: Instant
    by_hand: bool = False
    """Whether somebody asked for its firing, and so may yet ask for what it needs."""
    state: GateState = GateState.SHUT
    watch: str | None = None
    """Made once the jobs that it waits for are done, so that it sees nothing that they have half made."""
    mended: bool = False
    story: str | None = None
    """What it is waiting for, or how that ended. It follows the job's name."""
    cause: str | None = None
    """The failure that last held it, which its story still tells once that has been mended."""
    renewed: bool = False
    """Whether it has had its time anew after downtime."""


class Answer(NamedTuple):
    """How a gate's probe stands. Until there is a watch, only `subject` is known."""

    subject: str
    """What is looked for, in a few words."""
    state: str | None = None
    """That of the watch."""
    expires_at: Instant = 0
    ended_at: Instant = 0
    reason: str = ""
    came_late: bool = False
    trouble: str | None = None
    """Why its looks keep failing, if they do."""
    unsettled: bool = False
    """Whether a file was there, but still being written."""


class Move(Enum):
    """What is done about a gate."""

    WAIT = auto()
    START_WATCHING = auto()
    OPEN = auto()
    EXPIRE = auto()
    FAIL = auto()
    SKIP = auto()
    REOPEN = auto()
    TELL_OF_LATE_ANSWER = auto()


class Ruling(NamedTuple):
    move: Move
    story: str
    held_by: Standing | None = None
    """The point that keeps it shut."""
    again_at: Instant | None = None
    """When to rule again if no news comes first."""


def rule(gate: Gate, awaited: Sequence[Standing], answer: Answer | None, zone: Zone, now: Instant) -> Ruling:
    """What to do about a gate. `answer` is None for a job without `wait_for`."""
    if gate.state is GateState.EXPIRED:
        return _when_expired(gate, awaited, answer)
    ruling = _when_shut(gate, awaited, answer, zone, now)
    return ruling._replace(story=_shortened(ruling.story))


def after_downtime(gate: Gate, awaited: Sequence[Standing], latest: Instant | None, now: Instant) -> Gate:
    """A gate as it is to be ruled on, given that its time may have run out while no runner was up.

    Then the jobs that it waits for could not run either, so it gets its time anew, once and up to `latest`.
    Where it cannot, it expires, but reopens if they succeed.
    """
    worst = worst_of(awaited)
    if (
        gate.state is not GateState.SHUT
        or now <= gate.until + ON_TIME
        or not worst
        or worst.stands is not Stands.COMING
    ):
        return gate
    if latest is None or gate.renewed or latest <= now:
        return gate._replace(mended=True)
    return gate._replace(until=min(now + gate.until - gate.since, latest), renewed=True)


def with_ruling(gate: Gate, ruling: Ruling) -> Gate:
    """The gate, with what it is to remember of a ruling."""
    held = ruling.held_by
    cause = f"{held.at.job}, which {held.words}" if held and held.stands in _AT_FAULT else gate.cause
    return gate._replace(story=ruling.story, cause=cause and _shortened(cause))


def goes_on_listening(gate: Gate, ruling: Ruling) -> bool:
    """Whether news of the points that it waits for can still change anything."""
    if ruling.move is Move.EXPIRE:
        return ruling.held_by is not None
    gave_up_on_its_probe = gate.state is GateState.EXPIRED and gate.watch is not None
    return ruling.move in (Move.WAIT, Move.START_WATCHING) and not gave_up_on_its_probe


def worst_of(awaited: Sequence[Standing]) -> Standing | None:
    """The point that has most to do with a gate being shut, or None if all are done."""
    undone = (each for each in awaited if each.stands is not Stands.DONE)
    return max(undone, key=lambda each: each.stands.value, default=None)


def _when_shut(
    gate: Gate, awaited: Sequence[Standing], answer: Answer | None, zone: Zone, now: Instant
) -> Ruling:
    def time(instant: Instant) -> str:
        return clock_time(instant, gate.point, zone)

    if worst := worst_of(awaited):
        which = f"{worst.at.job}, which {worst.words}"
        if worst.stands is Stands.PAUSED:
            return Ruling(Move.SKIP, f"waited for {which}: {BEHIND_A_PAUSE}", worst)
        if worst.stands is Stands.NEVER or (worst.stands is Stands.UNASKED and not gate.by_hand):
            return Ruling(Move.EXPIRE, f"could not wait for {which}", worst)
        if now >= gate.until:
            return Ruling(Move.EXPIRE, f"waited until {time(gate.until)} for {_in_the_past(which)}", worst)
        # Only an ending is news, so what is kept must not say how far a point has come.
        lasting = worst.at.job if worst.stands is Stands.COMING else which
        return Ruling(Move.WAIT, f"is waiting for {lasting}", worst, gate.until)

    last = max(awaited, key=lambda each: each.finished_at, default=None)
    first = last and _waited_for(gate, last, time(last.finished_at))
    if answer is None:
        return Ruling(Move.OPEN, first or "had nothing to wait for")
    if answer.state in (None, "waiting"):
        move = Move.WAIT if answer.state else Move.START_WATCHING
        until = max(gate.until, answer.expires_at)
        trouble = f", but cannot look ({answer.trouble})" if answer.trouble else ""
        return Ruling(move, f"is waiting for {answer.subject} until {time(until)}{trouble}")
    if answer.state == "completed":
        then = f"waited for {answer.subject} until {time(answer.ended_at)}"
        return Ruling(Move.OPEN, f"{first}; then {gate.job} {then}" if first else then)
    if answer.state == "expired" and answer.reason.startswith("it did not happen"):
        story = f"waited in vain for {answer.subject} until {time(answer.expires_at)}"
        return Ruling(Move.EXPIRE, story + " (it was there, but still being written)" * answer.unsettled)
    story = f"waited for {answer.subject} until {time(answer.ended_at)} ({answer.reason})"
    return Ruling(Move.FAIL if answer.state == "failed" else Move.EXPIRE, story)


def _when_expired(gate: Gate, awaited: Sequence[Standing], answer: Answer | None) -> Ruling:
    """Reopen an expired gate once all is done and something was mended. What was only slow does not."""
    story = gate.story or ""
    if answer and answer.came_late:
        return Ruling(Move.TELL_OF_LATE_ANSWER, story)
    mended = worst_of(awaited) is None and (gate.mended or any(each.is_mended for each in awaited))
    return Ruling(Move.REOPEN if mended and gate.watch is None else Move.WAIT, story)


def _waited_for(gate: Gate, last: Standing, finished: str) -> str:
    """The story of a wait for jobs that are done, by way of the one that finished last."""
    job, run = last.at.job, last.telling
    if last.finished_at < gate.since and not gate.mended:
        return f"did not have to wait for {job}, which had finished at {finished}"
    own = run.story if run and run.story and not run.story.startswith(("did not", "had nothing")) else None
    if run and run.by_hand and not run.mended:
        if gate.cause and gate.cause.startswith(f"{job}, "):
            return f"waited for {gate.cause}; then {job} was run again by hand, and finished at {finished}"
        return f"waited for {job}, which was run by hand and {own or f'finished at {finished}'}"
    if own:
        return f"waited for {job}, which {own}"
    return f"waited for {job}, which finished at {finished}"


def _in_the_past(words: str) -> str:
    for now, then in _TENSES:
        words = words.replace(f", which {now}", f", which {then}")
    return words


_TENSES = (
    ("is waiting", "was waiting"),
    ("is running", "was still running"),
    ("is to be", "was to be"),
    ("has not", "had not"),
)


def _shortened(story: str) -> str:
    half = LONGEST_STORY // 2
    return story if len(story) <= LONGEST_STORY else f"{story[:half]} … {story[3 - half :]}"
