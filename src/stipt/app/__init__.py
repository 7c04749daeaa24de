"""The ways into an app: `App`, `AsyncApp` and `Remote`. They hold no logic: that is in `services`."""

from stipt.app.asynchronous import AsyncApp
from stipt.app.blocking import App, open_app

__all__ = ["App", "AsyncApp", "open_app"]
