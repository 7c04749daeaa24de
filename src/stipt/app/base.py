"""What `App` and `AsyncApp` share: all that waits for no ledger."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, Unpack

from stipt.app.serving import Asgi, mountable
from stipt.config.jobs import JobKeywords, ScheduleKeywords, ScheduleRequest
from stipt.config.load import load_config
from stipt.config.schedules import plan_of_keys
from stipt.config.settings import Config, SealKeywords, SealSettings, validate
from stipt.models.messages import Firing
from stipt.rules.history.events import Act
from stipt.runner.runner import Runner
from stipt.schedule import Schedule, warned
from stipt.services.acts import act_of
from stipt.services.context import Context, make_context
from stipt.services.jobs import programs
from stipt.services.process import this_user

JobFunction = TypeVar("JobFunction", bound=Callable[[Firing], object])
Receiver = TypeVar("Receiver", bound=Callable[[Any], object])


class AppBase:
    """An app's name and ledger, and the jobs and destinations that its program declares."""

    _actor: str | None = None
    """In whose name it acts, if not in that of the system's user."""
    _is_a_programs = True
    """Whether a program made it for its own use. If a command or a server did, that words the hints."""

    def __init__(
        self,
        name: str,
        *,
        database: str | PathLike[str] | None = None,
        alerts: Sequence[str] = (),
        heartbeat: str | None = None,
        concurrency: int = Config.model_fields["concurrency"].default,
        seal: SealKeywords | None = None,
        heartbeat_when: Literal["ok", "alive"] = "ok",
        drain: str | timedelta = "30s",
        log_dir: str | PathLike[str] | None = None,
        public_url: str | None = None,
    ) -> None:
        """The arguments are keys of `stipt.toml`, and may name destinations that are added later.

        For the config's other keys, such as tokens and calendars, use `from_file`.

        :param database: The path of a SQLite file, or a database's URL. It is opened on first use.
        :param seal: A dict with the keys of `[seal]`.
        """
        keys: dict[str, object] = {
            "app": name,
            "heartbeat": heartbeat,
            "heartbeat_when": heartbeat_when,
            "drain": drain,
            "log_dir": log_dir and fspath(log_dir),
            "public_url": public_url,
            "concurrency": concurrency,
        }
        config = validate(Config, keys, "App")
        sealing = None if seal is None else validate(SealSettings, seal, "App: seal")
        alert_to = (alerts,) if isinstance(alerts, str) else tuple(alerts)
        config = config.model_copy(update={"alerts": alert_to, "seal": sealing})
        self._context = make_context(config, None, database)
        self._context.code_jobs = {}

    @classmethod
    def from_file(
        cls, path: str | PathLike[str] = "stipt.toml", *, database: str | PathLike[str] | None = None
    ) -> Self:
        """Make the app of a config file. While it runs, it follows changes to the file.

        :returns: The app, to which decorators can add more jobs.
        :raises StiptError: If the file cannot be read or is not valid.

        >>> from pathlib import Path
        >>> _ = Path("stipt.toml").write_text('app = "billing"')
        >>> App.from_file("stipt.toml", database="stipt.db").name
        'billing'
        """
        file = Path(path)
        context = make_context(load_config(file), file, database)
        context.code_jobs = {}
        app = cls._of(context)
        app._is_a_programs = True
        return app

    @classmethod
    def _of(cls, context: Context, actor: str | None = None) -> Self:
        app = cls.__new__(cls)
        app._context, app._actor, app._is_a_programs = context, actor, False
        return app

    def _act(self, reason: str | None) -> Act:
        return act_of(self._context, self._actor or this_user(), reason)

    @property
    def name(self) -> str:
        """The name under which the ledger keeps this app's jobs and watches apart from those of others.

        >>> app.name
        'shop'
        """
        return self._context.ledger.app

    def schedule(self, **keys: Unpack[ScheduleKeywords]) -> Schedule:
        """Make a schedule from a job's keys, which may name the config's tables and calendars.

        :returns: The schedule that a job with these keys would have.
        :raises StiptError: If the keys give no valid schedule, or a table cannot be read.

        >>> app.schedule(cron="0 9 25 * *", tz="Europe/London") == monthly
        True
        """
        asked = validate(ScheduleRequest, keys, "the schedule")
        return Schedule(warned(plan_of_keys(asked, self._context.folder, self._context.catalog), 3))

    def job(
        self,
        schedule: Schedule | None = None,
        *,
        name: str | None = None,
        idempotent: bool = False,
        **settings: Unpack[JobKeywords],
    ) -> Callable[[JobFunction], JobFunction]:
        """Call the decorated function, plain or `async`, with a `Firing` at each point. To fail, it raises.

        The job is published when the app starts running, and removed once the code no longer declares it. The
        settings are a job's, as `stipt.toml` has them, with `wait_for` and `retry` as dicts. With `after` it
        needs no schedule, and takes that of the first job named there.

        :param name: The job's name, if not the function's.
        :param idempotent: Whether a call that may have taken effect can safely be repeated.
        :returns: A decorator, which leaves the function as it is.
        :raises StiptError: If the name is taken, or a setting is not valid.

        >>> @app.job(after=["pay"], finish_by="12:00")
        ... def report(firing):
        ...     print("reporting")
        >>> _ = app.trigger("pay", downstream=True)
        >>> app.run(once=True)
        paying
        reporting
        """

        def register(function: JobFunction) -> JobFunction:
            job = name or function.__name__
            programs.add_job(self._context, job, schedule, function, settings, idempotent=idempotent)
            return function

        return register

    def destination(
        self, name: str, *, idempotent: bool = False, timeout: str | timedelta | None = None
    ) -> Callable[[Receiver], Receiver]:
        """Make the decorated function a destination, which jobs, reports and alerts can be sent to.

        The function gets a `Message`. To fail, it raises.

        :param idempotent: Whether a call that may have taken effect can safely be repeated.
        :returns: A decorator, which leaves the function as it is.
        :raises StiptError: If a job or a destination already has that name.

        >>> @app.destination("chat")
        ... def chat(message):
        ...     print(message.type, message.text)
        >>> app.put_job("nudge", monthly, to="chat", message="Send in your hours")
        >>> _ = app.trigger("nudge")
        >>> app.run(once=True)
        firing Send in your hours
        """

        def register(function: Receiver) -> Receiver:
            programs.add_destination(self._context, name, function, idempotent=idempotent, timeout=timeout)
            return function

        return register

    def asgi(self) -> Asgi:
        """Serve the API, MCP, the dashboard, pings and links inside your own web app. It runs no jobs.

        :returns: An ASGI application to mount.
        :raises StiptError: If Stipt's `server` extra is not installed.

        >>> from fastapi import FastAPI
        >>> site = FastAPI()
        >>> site.mount("/stipt", app.asgi())
        """
        return mountable(self._context)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run in the background of the current event loop, which it never blocks, while the block lasts.

        Unlike `run`, it leaves signals and the garbage collector to your program.

        :returns: A context manager for `async with`.

        >>> import asyncio
        >>> async def main():
        ...     async with app.running():
        ...         await asyncio.sleep(0.1)  # your program's own work
        >>> asyncio.run(main())
        """
        async with Runner(self._context).running():
            yield


def context_of(app: AppBase) -> Context:
    """What is behind an app, for Stipt's own fronts to hand to a service."""
    return app._context
