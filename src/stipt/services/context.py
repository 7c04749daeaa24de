"""What an app's loops and operations share."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stipt.calls.call import Destination
from stipt.config.schedules import catalog_of
from stipt.config.secrets import secrets_of
from stipt.config.settings import Config
from stipt.ledger.db.database import Ledger
from stipt.ledger.jobs.publishing import Declared
from stipt.ledger.jobs.snapshots import Plans
from stipt.rules.redaction import Redactor


@dataclass
class Context:
    """`config` and `catalog` are replaced together on a reload, so read them when they are needed."""

    ledger: Ledger
    config: Config
    config_path: Path | None = None
    code_jobs: dict[str, Declared] | None = None
    """The jobs that decorators declare. None on the command line, which cannot know of them."""
    code_destinations: dict[str, Destination] = field(default_factory=dict)
    """Destinations made in Python. They win over the config's."""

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

    @property
    def runs_stored_commands(self) -> bool:
        return self.ledger.is_sqlite or self.config.run_stored_commands

    def destination_names(self) -> Collection[str]:
        return self.config.destinations.keys() | self.code_destinations.keys()

    def has_destination(self, name: str) -> bool:
        return name in self.code_destinations or name in self.config.destinations
