"""Calendar data from holidays, astronomy, files and URLs, each as a `Table`."""

from stipt.errors import ScheduleError


class TableUnreadable(ScheduleError):
    """A table's data is missing, invalid or out of reach. The definition that reads it may be sound."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint, "supply")


class BadSource(ScheduleError):
    """A definition or a config names a table that cannot exist, or that it may not use."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint, "supply")
