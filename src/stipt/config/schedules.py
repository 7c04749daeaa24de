"""From a config's settings to its tables and its jobs' plans."""

from pathlib import Path

from stipt.config.environment import expand
from stipt.config.files import read_text
from stipt.config.jobs import JobSettings
from stipt.config.settings import Config
from stipt.errors import StiptError
from stipt.plans.build import build_plan
from stipt.plans.plan import Plan
from stipt.plans.snapshot import Definition
from stipt.tables.calendars import NamedCalendar
from stipt.tables.catalog import Catalog


def catalog_of(config: Config, folder: Path) -> Catalog:
    """The config's tables and calendars. None is read until a schedule uses it."""
    return Catalog(
        folder,
        {name: table.to_source() for name, table in config.tables.items()},
        {
            name: NamedCalendar(each.closed, each.open, each.weekdays)
            for name, each in config.calendars.items()
        },
        expand,
    )


def plan_of_job(name: str, job: JobSettings, folder: Path, catalog: Catalog) -> Plan:
    """Compile a job's schedule. Errors name the job. `TableUnreadable` means that just data is at fault."""
    try:
        calendar = catalog.calendar(job.calendar)
        if job.file is None:
            definition = _inline_definition(name, job)
        else:
            path = folder / job.file
            catalog.depend_on(path)
            definition = Definition("kairos", read_text(path), job.tz, job.file)
            catalog = catalog.beside(path)
        plan = build_plan(definition, catalog, calendar)
        plan.check_label_from(job.label_from)
    except StiptError as error:
        error.message = f"job `{name}`: {error.message}"
        raise
    return plan


def _inline_definition(name: str, job: JobSettings) -> Definition:
    origin = f"jobs.{name}"
    if job.cron is not None:
        return Definition("cron", job.cron, job.tz, origin)
    if job.rrule is not None:
        return Definition("rrule", job.rrule, job.tz, origin)
    return Definition("kairos", job.kairos or "", job.tz, origin)
