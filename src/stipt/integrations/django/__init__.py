"""A Django app that adds `manage.py stipt`. Each installed app declares its jobs on `app`, in `jobs.py`."""

from typing import TYPE_CHECKING

from stipt.integrations._libraries import needs

with needs("django", "django>=5.2"):
    from stipt.integrations.django.project import project_app

__all__ = ["app"]

if TYPE_CHECKING:
    from stipt import App

    app: App
else:
    # It is made on first use, so that importing this package needs no settings.
    def __getattr__(name: str) -> object:
        if name == "app":
            return project_app()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
