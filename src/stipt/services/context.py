"""What an app's loops and operations share."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import cached_property
from os import PathLike, environ
from pathlib import Path
from typing import TYPE_CHECKING

from stipt.calls.call import Destination
from stipt.clock import Clock
from stipt.config.environment import expand
from stipt.config.files import at_home
from stipt.config.jobs import FiringSettings
from stipt.config.load import database_url, find_config, load_config
from stipt.config.schedules import catalog_of
from stipt.config.secrets import secrets_of
from stipt.config.settings import Config
from stipt.errors import ScheduleError, StiptError
from stipt.ledger import apps
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.jobs.snapshots import Plans
from stipt.rules.redaction import Redactor
from stipt.timeline.instants import Instant

if TYPE_CHECKING:
    from stipt.ledger.jobs.chain import Chain
    from stipt.ledger.jobs.publishing import Declared
    from stipt.rules.jobs.revision import Policy


@dataclass
class Context:
    """An app's ledger, config, and what its program has declared.

    `config` and `catalog` are replaced together on a reload, so read them when they are needed.
    """

    ledger: Ledger
    config: Config
    config_path: Path | None = None
    code_jobs: dict[str, "Declared"] | None = None
    """The jobs that decorators declare. None on the command line, which cannot know of them."""
    code_destinations: dict[str, Destination] = field(default_factory=dict)
    """Destinations made in Python. They win over the config's."""
    code_followers: dict[str, FiringSettings] = field(default_factory=dict)
    """The jobs that decorators declare with no schedule, until the job that has it is declared too."""
    declared_probes: dict[str, Mapping[str, str]] = field(default_factory=dict)
    """The `wait_for` of each job that this process has declared, with the headers that are not stored."""
    simulated: bool = False

    def __post_init__(self) -> None:
        self.folder = self.config_path.parent if self.config_path else Path.cwd()
        self.catalog = catalog_of(self.config, self.folder)
        self.plans = Plans(self.ledger)

    @cached_property
    def redact(self) -> Redactor:
        """Blanks out every secret that the config knows, or knew before a reload."""
        return Redactor(self._secrets(self.config))

    def learn_secrets(self, config: Config) -> None:
        self.redact = self.redact.plus(self._secrets(config))

    def _secrets(self, config: Config) -> set[str]:
        return secrets_of(config, self.ledger.url.render_as_string(hide_password=False))

    def close(self) -> None:
        """Let go of the ledger's connections."""
        self.ledger.close()

    def chain(self, tx: Transaction) -> "Chain":
        from stipt.ledger.jobs.chain import Chain

        return Chain(tx, self.plans, self.simulated)

    def zone_of(self, tx: Transaction, job: str) -> tzinfo:
        """The zone of a job's latest revision, or UTC if it has none that can be read."""
        from stipt.ledger.jobs import revisions

        with suppress(KeyError, ScheduleError, TypeError, ValueError):  # The revision may have been altered.
            return self.plans.get(revisions.latest(tx, [job])[job].fingerprint).zone.tzinfo
        return UTC

    def now(self) -> Instant:
        """The time by the ledger's clock."""
        return self.ledger.now()

    @property
    def ledger_name(self) -> str:
        """Where the ledger is, without its password."""
        return self.ledger.name

    @property
    def public_url(self) -> str | None:
        """The config's `public_url`. None if it has none, or that is in a variable that is not set."""
        with suppress(StiptError):
            return expand(self.config.public_url or "").rstrip("/") or None
        return None

    @property
    def log_folder(self) -> Path | None:
        """Where this app's calls leave their whole output. Raises `StiptError`."""
        folder = self.config.log_dir
        return self.folder / at_home(expand(folder)) / self.ledger.app if folder else None

    @property
    def runs_stored_commands(self) -> bool:
        return self.ledger.is_sqlite or self.config.run_stored_commands

    def declares(self, job: str) -> bool:
        """Whether the config or a decorator declares a job, whatever the ledger holds."""
        return job in self.config.jobs or job in (self.code_jobs or ())

    def declared_settings(self) -> dict[str, "FiringSettings | Policy"]:
        """The settings of each job that the config or a decorator declares."""
        return {**self.config.jobs, **{name: job.policy for name, job in (self.code_jobs or {}).items()}}

    def destination_names(self) -> Collection[str]:
        return self.config.destinations.keys() | self.code_destinations.keys()

    def has_destination(self, name: str) -> bool:
        return name in self.code_destinations or name in self.config.destinations


def make_context(
    config: Config, path: Path | None, database: str | PathLike[str] | None, clock: Clock | None = None
) -> Context:
    path = path and path.absolute()
    url = database_url(
        str(database) if database else environ.get("STIPT_DATABASE"), config, path and path.parent
    )
    return Context(Ledger(url, config.app, clock), config, path)


def open_context(config_path: Path | None, database: str | None, clock: Clock | None = None) -> Context:
    """The context that a command's options name: the config's, or else the only one in the named ledger."""
    path = find_config(config_path)
    # The defaults need no check, and so a command with no config builds no validator for one.
    context = make_context(load_config(path) if path else Config.model_construct(), path, database, clock)
    if path is None and database:
        with context.ledger.read() as tx:
            names = apps.names(tx)
        if len(names) == 1:
            context.ledger.close()
            context = make_context(Config(app=names[0]), None, database, clock)
    return context
