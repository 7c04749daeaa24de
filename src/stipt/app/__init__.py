"""`App`: every operation once, for Python, the command line, HTTP and MCP alike."""

from collections.abc import Sequence
from os import PathLike, environ
from pathlib import Path
from typing import Self

from stipt.app.controls import Controls
from stipt.app.proving import Proving
from stipt.app.running import Running
from stipt.app.waiting import Waiting
from stipt.clock import Clock
from stipt.config.load import database_url, find_config, load_config
from stipt.config.settings import Config, validate
from stipt.ledger import apps
from stipt.ledger.db.database import Ledger
from stipt.services.context import Context


class App(Controls, Proving, Waiting, Running):
    """Jobs and watches that share a name in a ledger, which is opened on first use.

    It may be shared between threads. Its methods raise `StiptError`, and wait for the ledger: where even
    milliseconds matter, async code calls them through `asyncio.to_thread`.
    """

    def __init__(
        self,
        name: str,
        *,
        database: str | PathLike[str] | None = None,
        alerts: Sequence[str] = (),
        heartbeat: str | None = None,
        concurrency: int = Config.model_fields["concurrency"].default,
    ) -> None:
        """The arguments are those of `stipt.toml`. `alerts` may name destinations that are added later."""
        config = validate(Config, {"app": name, "heartbeat": heartbeat, "concurrency": concurrency}, "App")
        config = config.model_copy(update={"alerts": (alerts,) if isinstance(alerts, str) else tuple(alerts)})
        self._context = make_context(config, None, database)
        self._context.code_jobs = {}

    @classmethod
    def from_file(
        cls, path: str | PathLike[str] = "stipt.toml", *, database: str | PathLike[str] | None = None
    ) -> Self:
        """The app of a config file. While it runs, it follows changes to the file."""
        file = Path(path)
        context = make_context(load_config(file), file, database)
        context.code_jobs = {}
        return cls._of(context)

    @classmethod
    def _of(cls, context: Context) -> Self:
        app = cls.__new__(cls)
        app._context = context
        return app

    def close(self) -> None:
        """Let go of the ledger's connections."""
        self._context.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def make_context(
    config: Config, path: Path | None, database: str | PathLike[str] | None, clock: Clock | None = None
) -> Context:
    path = path and path.absolute()
    url = database_url(
        str(database) if database else environ.get("STIPT_DATABASE"), config, path and path.parent
    )
    return Context(Ledger(url, config.app, clock), config, path)


def open_app(config_path: Path | None, database: str | None, clock: Clock | None = None) -> App:
    """The app that a command's options name: the config's, or else the only one in the named ledger."""
    path = find_config(config_path)
    context = make_context(load_config(path) if path else Config(), path, database, clock)
    if path is None and database:
        with context.ledger.read() as tx:
            names = apps.names(tx)
        if len(names) == 1:
            context.ledger.close()
            context = make_context(Config(app=names[0]), None, database, clock)
    return App._of(context)
