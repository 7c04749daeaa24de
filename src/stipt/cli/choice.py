"""The schedule that a command line names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stipt.config.files import find_config, read_text
from stipt.errors import ScheduleError, StiptError, nearest
from stipt.plans.build import build_plan
from stipt.plans.plan import Plan
from stipt.plans.snapshot import Definition, Language, OnClosed
from stipt.timeline.instants import Instant
from stipt.timeline.zones import Zone, load_zone

if TYPE_CHECKING:
    from stipt.tables.catalog import Catalog


def usage(message: str, hint: str | None = None) -> ScheduleError:
    return ScheduleError(message, hint, "usage")


class Chosen(NamedTuple):
    plan: Plan
    zone: Zone
    """The zone of the window and the output."""
    title: str
    remarks: list[str]
    label_of: Callable[[Instant], str | None] | None = None
    """For a job: the label that its firing at a point would carry."""
    holds_uncovered: bool = False
    """For a job: whether it skips the points that its tables do not cover."""
    starts_at: date | None = None
    ends_at: date | None = None


@dataclass(frozen=True)
class Choice:
    """The options as they were given. What reads the config is imported only where one is needed."""

    file: Path | None = None
    expression: str | None = None
    cron: str | None = None
    rrule: str | None = None
    at: str | None = None
    every: str | None = None
    job: str | None = None
    calendar: tuple[str, ...] = ()
    on_closed: OnClosed | None = None
    exclude: tuple[str, ...] = ()
    supply: Path | None = None
    tz: str | None = None
    config: Path | None = None

    def load(self) -> Chosen:
        self._check()
        zone = self._zone()
        chosen = self._written() if self.job is None else self._of_job(self.job)
        return chosen._replace(zone=zone or chosen.zone)

    def _check(self) -> None:
        ways = {
            "FILE": self.file,
            "-e": self.expression,
            "--cron": self.cron,
            "--rrule": self.rrule,
            "--at": self.at,
            "--every": self.every,
            "--job": self.job,
        }
        given = [way for way, value in ways.items() if value is not None]
        if not given:
            raise usage(
                "no schedule was given",
                "name a .kairos file, or use -e, --cron, --rrule, --at, --every or --job",
            )
        if len(given) > 1:
            raise usage(f"{given[0]} and {given[1]} both give a schedule", "keep one, and put it in quotes")
        for key in ("calendar", "on_closed", "exclude") if given[0] == "--job" else ():
            if getattr(self, key):
                flag = f"--{key.replace('_', '-')}"
                raise usage(f"{flag} does not go with --job", f"a job has its own `{key}` in the config")
        if self.supply and given[0] in ("--cron", "--rrule", "--at", "--every"):
            raise usage(f"--supply does not go with {given[0]}, which reads no tables")
        if re.search("[\ud800-\udfff]", str(ways[given[0]])):
            raise usage(f"the text of {given[0]} is not UTF-8")

    def _zone(self) -> Zone | None:
        try:
            return None if self.tz is None else load_zone(self.tz)
        except StiptError as error:
            raise ScheduleError(f"--tz: {error.message}", error.hint) from None

    def _written(self) -> Chosen:
        language, text = self._text()
        origin = str(self.file or Definition.origin)
        definition = Definition(language, text, self.tz or "UTC", origin, self.on_closed)
        if language == "kairos" or self.calendar or self.exclude:
            catalog = self._supplied(self._catalog()).beside(Path(origin))
            days = catalog.calendar(self.calendar), catalog.excluded(self.exclude)
            plan = build_plan(definition, catalog, *days)
        else:
            plan = build_plan(definition)
        names_its_zone = plan.zone.name != "UTC" or re.search(r"UTC|[0-9]Z", text)
        remarks = [] if self.tz or names_its_zone else ["times are in UTC; --tz sets another zone"]
        comment = re.search(r"^[ \t]*#+[ \t]*(\S.*)", text, re.MULTILINE) if language == "kairos" else None
        name = self.file.stem if self.file else plan.describe() or " ".join(text.split())
        return Chosen(plan, plan.zone, comment[1].strip() if comment else name, remarks)

    def _text(self) -> tuple[Language, str]:
        texts: dict[Language, str | None] = {
            "cron": self.cron,
            "rrule": self.rrule,
            "at": self.at,
            "every": self.every,
        }
        for language, text in texts.items():
            if text is not None:
                return language, text
        return "kairos", read_text(self.file) if self.file else self.expression or ""

    def _of_job(self, name: str) -> Chosen:
        from stipt.config.load import load_config
        from stipt.config.schedules import catalog_of, plan_of_job

        if (path := find_config(self.config)) is None:
            raise usage("--job needs a config, and there is no stipt.toml here", "name one with --config")
        config = load_config(path)
        if (job := config.jobs.get(name)) is None:
            hint = (
                "--job reads only the config; `stipt jobs` also has a program's jobs, with their next firings"
            )
            raise usage(f"{path} has no job `{name}`", nearest(name, config.jobs) or hint)
        plan = plan_of_job(name, job, path.parent, self._supplied(catalog_of(config, path.parent)))
        edges = {"before": job.starts_at, "from": job.ends_at}
        remarks = [f"the job does not fire {word} {edge.isoformat()}" for word, edge in edges.items() if edge]
        holds = job.on_uncovered == "hold"
        of_a_job = (holds, job.starts_at, job.ends_at)
        return Chosen(
            plan, plan.zone, name, remarks, lambda at: plan.event(at, job.label_from).label, *of_a_job
        )

    def _catalog(self) -> "Catalog":
        path = find_config(self.config)
        # Checking a config takes as long as all the rest of the command, so one without data is not read.
        if path is None or not re.search("tables|calendars", read_text(path)):
            from stipt.tables.catalog import Catalog

            return Catalog()
        from stipt.config.load import load_config
        from stipt.config.schedules import catalog_of

        return catalog_of(load_config(path), path.parent)

    def _supplied(self, catalog: "Catalog") -> "Catalog":
        from stipt.tables.supply import read_supply

        return catalog.supplying(read_supply(self.supply)) if self.supply else catalog
