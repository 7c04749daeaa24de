"""A scheduler that can prove that it was on time, and never stops waiting without saying so."""

from importlib import import_module
from typing import TYPE_CHECKING

from stipt.version import __version__ as __version__

if TYPE_CHECKING:
    from stipt.app import App
    from stipt.errors import StiptError
    from stipt.models.messages import Firing
    from stipt.schedule import Schedule

__all__ = ["App", "Firing", "Schedule", "StiptError"]

# Loaded on first use, so that `stipt next` does not pay for the database library.
_HOMES = {
    "App": "stipt.app",
    "Firing": "stipt.models.messages",
    "Schedule": "stipt.schedule",
    "StiptError": "stipt.errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stipt' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
