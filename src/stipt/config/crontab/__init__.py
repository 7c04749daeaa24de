"""From a crontab to jobs that behave as it did."""

import json
import pwd
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from stipt.config.crontab.commands import DEFAULT_SHELL, as_run, before_input, name_of
from stipt.config.environment import is_literal
from stipt.config.files import MAX_BYTES
from stipt.errors import StiptError
from stipt.plans.cron.dialects import read_expression
from stipt.plans.cron.expression import NeverFires
from stipt.plans.cron.steps import step_warnings
from stipt.plans.cron.words import in_words
from stipt.timeline.zones import load_zone

LOOKBACK = "2m"
LONGEST_FOR_CRON = 998
LONGEST_LINE = 131_072
"""The longest argument that Linux hands to a shell."""

_ASSIGNMENT = re.compile(r"""("[^"]+"|'[^']+'|[^\s=]+)\s*=\s*(.*)""")
_ENTRY = re.compile(r"-?(@\S+|(?:\S+\s+){4}\S+)\s*(.*)")
_OPTIONS = re.compile(r"((?:-[nqs]+\s+)*)(.*)")
"""Those of cronie and the BSDs. `-s` forbids overlap, and the others are about mail and the log."""
_NO_MAIL = "output is kept for `stipt logs`, not mailed; to hear of failures, set `alerts`"
_NOT_CARRIED_OVER = {
    "MAILTO": _NO_MAIL,
    "MAILFROM": _NO_MAIL,
    "RANDOM_DELAY": "give the jobs a `jitter` instead",
}
_HEADER = """\
# Imported from a crontab. As under cron, runs may overlap, their standard input is empty, and one
# that was missed is not made up later. Unlike under cron, a run is stopped after 24 hours, what it
# leaves in the background is stopped with it, an exit code other than 0 is a failure, and it has
# the runner's environment, with its PATH and its locale."""
_CHECKIN_HEADER = """\
# Imported from a crontab, which goes on running these jobs. Put the line that stands above each job
# in place of its own there. Stipt then alerts a run that fails, is late or never comes.
# To hear of that, add a destination and name it in `alerts`."""


class Account(NamedTuple):
    """The user who will run the jobs."""

    name: str
    home: str


class Wrapper(NamedTuple):
    """Where cron finds Stipt and its config."""

    stipt: Sequence[str]
    config: str


class Flag(NamedTuple):
    """Something on a line that does not carry over."""

    line: int
    text: str


@dataclass
class Import:
    jobs: dict[str, dict[str, object]] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    wrapped: dict[str, str] = field(default_factory=dict)
    """For each check-in job, the line that takes the place of its own in the crontab."""

    @property
    def toml(self) -> str:
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self.lines)).rstrip() + "\n"


def import_crontab(
    text: str,
    origin: str,
    tz: str | None,
    account: Account,
    *,
    system: bool = False,
    wrapper: Wrapper | None = None,
) -> Import:
    """Convert a crontab. In a `system` one, each command is preceded by its user.

    With a `wrapper` the jobs are check-in jobs, which cron goes on running.
    """
    reader = _Reader(tz, account, system, wrapper)
    for number, line in enumerate(text.split("\n"), 1):
        try:
            reader.read(number, line.strip())
        except StiptError as error:
            raise StiptError(f"{origin}:{number}: {error.message}", error.hint) from None
    return reader.result


class _Reader:
    def __init__(self, tz: str | None, account: Account, system: bool, wrapper: Wrapper | None) -> None:
        self.result, self._wrapper = Import(lines=[_CHECKIN_HEADER if wrapper else _HEADER, ""]), wrapper
        self._tz, self._account, self._system = tz, account, system
        self._variables: dict[str, str] = {}
        self._number = 0
        self._copies = Counter[str]()
        self._written = 0

    def read(self, number: int, line: str) -> None:
        self._number = number
        if "\0" in line:
            raise StiptError("the line has a NUL character", "save the file as UTF-8")
        if len(line) > LONGEST_LINE and not line.startswith("#"):
            raise StiptError(f"the line is longer than {LONGEST_LINE:,} characters")
        if not line:
            self.result.lines.append("")
        elif line.startswith("#"):
            self._comment(line[1:].removeprefix(" "))
        elif assignment := _ASSIGNMENT.fullmatch(line):
            self._assign(_unquoted(assignment[1]), _unquoted(assignment[2]))
        elif (entry := _ENTRY.fullmatch(line)) and entry[2]:
            self._entry(" ".join(entry[1].split()), entry[2])
        else:
            raise StiptError("this is neither NAME=value, nor five time fields and a command")

    def _assign(self, name: str, value: str) -> None:
        if name == "CRON_TZ" and value:
            self._check_zone(load_zone(value).name)
        if name in _NOT_CARRIED_OVER and not self._wrapper:
            self._flag(f"{name}={value} has no effect: {_NOT_CARRIED_OVER[name]}")
        self._variables[name] = value

    def _check_zone(self, zone: str) -> None:
        if zone != self._tz:
            host = f"ran them in {self._tz}" if self._tz else "ran them in the host's zone"
            self._flag(
                f"CRON_TZ puts the jobs below it in {zone}, as it does in cronie. Debian's and Ubuntu's cron "
                f"ignore it, and {host}: if this crontab is theirs, take the line out and import it again"
            )

    def _entry(self, schedule: str, command: str) -> None:
        if schedule.lower() == "@reboot":
            remedy = "keep its line as it is" if self._wrapper else "start it from your service manager"
            self._flag(f"@reboot is no schedule, so this is left out; {remedy}: {command}")
            return
        try:
            meaning = in_words(read_expression(schedule))
        except NeverFires as error:
            self._flag(f"`{schedule} {command}` is left out, as {error.message}")
            return
        if not (tz := self._variables.get("CRON_TZ") or self._tz):
            raise StiptError("a crontab does not say in which zone it runs", "give the host's zone with --tz")
        for warning in step_warnings(schedule):
            self._flag(f"as under cron, {warning}")
        if self._wrapper:
            self._checkin(schedule, tz, command, meaning, self._wrapper)
            return
        home, command = self._user_of(command)
        options, command = self._options_of(command)
        env = {name: value for name, value in self._variables.items() if name != "CRON_TZ"}
        # Cron takes a value literally, so one that the config would fill in is set by the command instead.
        verbatim = {name: env.pop(name) for name in list(env) if not is_literal(env[name])}
        run, differences = as_run(command, self._variables.get("SHELL") or DEFAULT_SHELL, verbatim)
        for difference in differences:
            self._flag(difference)
        job: dict[str, object] = {
            "cron": schedule,
            "tz": tz,
            "run": run,
            "cwd": env.get("HOME") or home,
            **({"env": env} if env else {}),
            "overlap": "skip" if "s" in options else "allow",
            "lookback": LOOKBACK,
        }
        self._add(self._free_name(name_of(command)), job, meaning)

    def _checkin(self, schedule: str, tz: str, text: str, meaning: str, wrapper: Wrapper) -> None:
        """A check-in job and its line, in which cron reads `%` and backslashes as it did before."""
        user, text = _split_user(text) if self._system else ("", text)
        if re.search(r"\bstipt exec ", text):
            self._flag("it checks in already, so it is left out; keep its line and its job as they are")
            return
        if user and user != self._account.name:
            self._flag(f"{user} has to be able to write to the ledger, or else give this line --url")
        options, text = self._options_of(text)
        command = before_input(text)
        name, shell = self._free_name(name_of(command)), self._variables.get("SHELL") or DEFAULT_SHELL
        call = shlex.join([*wrapper.stipt, "exec", name, "--config", wrapper.config, "--", shell, "-c"])
        escaped = call.replace("%", "\\%")
        line = (
            " ".join(filter(None, (schedule, user, options, escaped, shlex.quote(command.rstrip()))))
            + text[len(command) :]
        )
        if len(line) > LONGEST_FOR_CRON:
            self._flag(f"its new line is over {LONGEST_FOR_CRON} characters long, which Debian's cron cuts")
        self.result.wrapped[name] = line
        self._comment(line)
        self._add(name, {"cron": schedule, "tz": tz, "checkin": True}, meaning)

    def _free_name(self, stem: str) -> str:
        """The name itself or, if a job has that, the same with the lowest number that none has."""
        name = stem
        while name in self.result.jobs:
            self._copies[stem] += 1
            name = f"{stem}-{self._copies[stem] + 1}"
        return name

    def _add(self, name: str, job: dict[str, object], meaning: str) -> None:
        lines = [f"[jobs.{name}]  # {meaning}", *_pairs(job), ""]
        self._written += len("\n".join(lines).encode())
        if self._written > MAX_BYTES:
            raise StiptError(
                f"the jobs up to here make a config of more than {MAX_BYTES // 1_000_000} MB",
                "each job gets all the variables above it: remove those that it does not need",
            )
        self.result.jobs[name] = job
        self.result.lines += lines

    def _user_of(self, text: str) -> tuple[str, str]:
        """The home folder of the entry's user, and its command."""
        if not self._system:
            if text.split(None, 1)[0] == "root":
                self._flag("the command begins with `root`; if that is its user, import with --system")
            return self._account.home, text
        user, command = _split_user(text)
        if user != self._account.name:
            self._flag(
                f"cron ran this as {user}, but Stipt runs it as the user of `stipt run`; "
                f"move it to a runner of {user}'s own, or use sudo -u"
            )
            with suppress(KeyError):
                return pwd.getpwnam(user).pw_dir, command
        return self._account.home, command

    def _options_of(self, text: str) -> tuple[str, str]:
        """Cron's own options for an entry, and its command."""
        options, command = _OPTIONS.findall(text)[0]
        if re.match(r"[*?](\s|/[0-9])", command):
            self._flag("the command begins like a sixth time field, but a crontab has only five")
        return options.strip(), command

    def _flag(self, text: str) -> None:
        self.result.flags.append(Flag(self._number, text))
        self._comment(f"ATTENTION, line {self._number}: {text}")

    def _comment(self, text: str) -> None:
        self.result.lines.append(re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", " ", f"# {text}").rstrip())


def _split_user(text: str) -> tuple[str, str]:
    """The user and the command of an entry in a system crontab."""
    user, *command = text.split(None, 1)
    if not command:
        raise StiptError(
            "a system crontab has a user and then a command", "for a user's crontab, omit --system"
        )
    return user, command[0]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _pairs(table: dict[str, object]) -> list[str]:
    return [
        f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value)}"
        for key, value in table.items()
    ]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    text = str(value)
    if re.search(r'["\\]', text) and "'" not in text and text.isprintable():
        return f"'{text}'"
    return re.sub(r"[\x7f-\x9f]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(text, ensure_ascii=False))
