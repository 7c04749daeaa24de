"""The tables that a config uses, and how each stands."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stipt.config.schedules import plan_of_job
from stipt.config.settings import Config
from stipt.errors import StiptError
from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.calendars import is_dates, is_name
from stipt.tables.catalog import Catalog


class Stock(NamedTuple):
    """A table under the name that the config knows it by, or why it cannot be read."""

    name: str
    table: Table | StiptError


def stock_of(name: str, catalog: Catalog) -> Stock:
    try:
        return Stock(name, catalog.table(name))
    except StiptError as error:
        return Stock(name, error)


def inventory(config: Config, folder: Path, catalog: Catalog) -> list[Stock]:
    """The named tables, then the sources that calendars and jobs name in place, then those of externals."""
    entries = [
        entry for calendar in config.calendars.values() for entry in (*calendar.closed, *calendar.open)
    ]
    entries += [entry for job in config.jobs.values() for entry in job.calendar]
    sources = (entry for entry in entries if not is_name(entry) and not is_dates(entry))
    stocks = [stock_of(name, catalog) for name in dict.fromkeys((*config.tables, *sources))]
    listed = {_identity(stock) for stock in stocks}
    for stock in _externals(config, folder, catalog):
        if _identity(stock) not in listed:
            listed.add(_identity(stock))
            stocks.append(stock)
    return stocks


def _identity(stock: Stock) -> str:
    return stock.table.digest if isinstance(stock.table, Table) else stock.table.message


def _externals(config: Config, folder: Path, catalog: Catalog) -> Iterator[Stock]:
    for name, job in config.jobs.items():
        if job.file or "external" in (job.kairos or ""):
            try:
                tables = plan_of_job(name, job, folder, catalog).snapshot.tables
            except StiptError as error:
                if isinstance(error, TableUnreadable):
                    error.message = error.message.removeprefix(f"job `{name}`: ")
                yield Stock(f"jobs.{name}", error)
            else:
                yield from (Stock(*each) for each in tables.items())
