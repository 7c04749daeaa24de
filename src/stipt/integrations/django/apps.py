"""What Django loads for the entry in `INSTALLED_APPS`."""

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class StiptConfig(AppConfig):
    name = "stipt.integrations.django"
    label = "stipt"

    def ready(self) -> None:
        """Import each app's `jobs.py`, in every process: a runner removes the jobs that it does not know."""
        autodiscover_modules("jobs")
