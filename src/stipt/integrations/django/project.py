"""The project's one app, and where its config and ledger are."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from stipt import App
from stipt.integrations.django.connections import closing_connections

Function = TypeVar("Function", bound=Callable[..., object])


class Place(NamedTuple):
    """What `--config` and `--database` would say to name the project's app."""

    config: Path | None
    database: str | None


class DjangoApp(App):
    """An app that closes Django's database connections around each call of a job or a destination."""

    def job(self, *arguments: Any, **keywords: Any) -> Callable[[Function], Function]:
        return _closing(super().job(*arguments, **keywords))

    def destination(self, *arguments: Any, **keywords: Any) -> Callable[[Function], Function]:
        return _closing(super().destination(*arguments, **keywords))


@cache
def project_app() -> App:
    config, database = project_place()
    # "stipt" is also the name in a config that gives none, so the history stays when one is added.
    return DjangoApp.from_file(config) if config else DjangoApp("stipt", database=database)


@cache
def project_place() -> Place:
    """The config that is named, else `stipt.toml` in `BASE_DIR`, else no config and `stipt.db` there.

    The environment wins, as it does for the `stipt` command.
    """
    base = getattr(settings, "BASE_DIR", None)
    if from_environment := os.environ.get("STIPT_CONFIG"):
        return Place(Path(from_environment).absolute(), None)
    if named := getattr(settings, "STIPT_CONFIG", None):
        return Place(Path(base or "", named).absolute(), None)
    if base is None:
        raise ImproperlyConfigured("Stipt needs the setting BASE_DIR, or STIPT_CONFIG with a config's path")
    folder = Path(base).absolute()
    if (config := folder / "stipt.toml").exists():
        return Place(config, None)
    return Place(None, os.environ.get("STIPT_DATABASE") or str(folder / "stipt.db"))


def _closing(register: Callable[[Any], object]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        register(closing_connections(function))
        return function  # A view that calls it directly keeps its connection and its transaction.

    return decorate
