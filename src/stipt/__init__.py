"""A scheduler that can prove that it was on time, and never stops waiting without saying so."""

from importlib import import_module
from typing import TYPE_CHECKING

from stipt.version import __version__ as __version__

__all__ = [
    "AlertMessage",
    "Annotation",
    "App",
    "AsyncApp",
    "Audit",
    "AuditCall",
    "AuditRow",
    "Backfilled",
    "CallView",
    "Conflict",
    "Coverage",
    "DeliveryState",
    "DeliveryView",
    "EventView",
    "Extension",
    "Fault",
    "Firing",
    "JobFindings",
    "JobView",
    "LedgerUnavailable",
    "Measured",
    "Message",
    "Moved",
    "NotFound",
    "Origin",
    "Points",
    "Problem",
    "Proved",
    "Pruned",
    "Record",
    "Reminder",
    "Report",
    "ReportMessage",
    "RevisionStory",
    "RunnerStatus",
    "Schedule",
    "SealMessage",
    "Sealed",
    "Status",
    "StiptError",
    "StiptWarning",
    "TableRead",
    "Tampering",
    "Tested",
    "WaitingFiring",
    "Watch",
    "WatchState",
    "Why",
]

if TYPE_CHECKING:
    from stipt.app import App, AsyncApp
    from stipt.errors import Conflict, LedgerUnavailable, NotFound, StiptError, StiptWarning
    from stipt.models.admin import Moved, Pruned
    from stipt.models.audits import (
        Audit,
        AuditRow,
        Fault,
        JobFindings,
        Proved,
        RevisionStory,
        TableRead,
        Tampering,
        Why,
    )
    from stipt.models.deliveries import Backfilled, DeliveryView, Sealed, Tested
    from stipt.models.history import AuditCall, CallView, EventView
    from stipt.models.jobs import JobView
    from stipt.models.messages import AlertMessage, Firing, Message, ReportMessage, SealMessage
    from stipt.models.status import Problem, RunnerStatus, Status, WaitingFiring
    from stipt.models.watches import Extension, Measured, Record, Reminder, Report, Watch
    from stipt.rules.deliveries.delivery import Origin
    from stipt.rules.deliveries.states import DeliveryState
    from stipt.rules.watches.states import WatchState
    from stipt.schedule import Annotation, Coverage, Points, Schedule
else:
    # Each is loaded on first use, so that `stipt next` does not pay for the database library. A type checker
    # must not see this, or it would accept any name.
    _HOMES = {
        "app": "App AsyncApp",
        "errors": "Conflict LedgerUnavailable NotFound StiptError StiptWarning",
        "models.admin": "Moved Pruned",
        "models.audits": "Audit AuditRow Fault JobFindings Proved RevisionStory TableRead Tampering Why",
        "models.deliveries": "Backfilled DeliveryView Sealed Tested",
        "models.history": "AuditCall CallView EventView",
        "models.jobs": "JobView",
        "models.messages": "AlertMessage Firing Message ReportMessage SealMessage",
        "models.status": "Problem RunnerStatus Status WaitingFiring",
        "models.watches": "Extension Measured Record Reminder Report Watch",
        "rules.deliveries.delivery": "Origin",
        "rules.deliveries.states": "DeliveryState",
        "rules.watches.states": "WatchState",
        "schedule": "Annotation Coverage Points Schedule",
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"stipt.{home}"), name)
        raise AttributeError(f"module 'stipt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
