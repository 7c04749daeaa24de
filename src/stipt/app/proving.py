"""Asking the ledger what happened, and keeping it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date
from os import PathLike
from pathlib import Path

from stipt.app.base import context_of
from stipt.app.jobs import Jobs, declared_job
from stipt.config.load import database_url
from stipt.errors import StiptError
from stipt.ledger.admin import moving, pruning
from stipt.ledger.db.database import Ledger
from stipt.ledger.jobs import revisions
from stipt.models.admin import Moved, Pruned
from stipt.models.audits import Audit, AuditRow, Proved, Why
from stipt.proof import document, proving
from stipt.proof.audit import JobAudit, Row, audits
from stipt.proof.findings import conclude, row_json
from stipt.proof.history import LedgerHistory
from stipt.proof.why import why
from stipt.timeline.instants import parse_instant, to_datetime


class Proving(Jobs):
    def audit(
        self,
        job: str | None = None,
        *,
        start: date | str | None = None,
        end: date | str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Audit:
        """Set the recomputed plan against the ledger, by default for all of the past.

        `offset` and `limit` choose among the rows. The summary always counts all.
        """
        kept: list[AuditRow] = []

        def keep(audit: JobAudit, rows: Sequence[Row]) -> None:
            nonlocal offset
            wanted, offset = (
                rows[offset:][: None if limit is None else limit - len(kept)],
                max(offset - len(rows), 0),
            )
            kept.extend(AuditRow.model_validate(row_json(audit, row)) for row in wanted)

        with history_of(self, job) as history:
            return conclude(audits(history, start, end), keep).model_copy(update={"rows": kept})

    def why(self, job: str, when: date | str) -> Why:
        """Why the job fired at an instant or on a date, or why not."""
        with history_of(self, job) as history:
            return why(history, job, when)

    def prove(
        self, path: str | PathLike[str], job: str | None = None, *, start: date | str, end: date | str
    ) -> Proved:
        """Write a file from which `stipt verify` recomputes this window, with no ledger."""
        with history_of(self, job) as history:
            proof = proving.prove(history, audits(history, start, end))
        if not proof["jobs"]:
            raise StiptError(f"the app `{self.name}` has no jobs to prove anything of")
        content = f"{document.readable(proof)}\n".encode()
        if len(content) > document.LARGEST_FILE:
            raise StiptError(
                f"a proof is at most {document.LARGEST_FILE // 10**6} MB", "take a shorter window"
            )
        file, ledger = Path(path), self._context.ledger
        try:
            if ledger.is_sqlite and file.exists() and file.samefile(str(ledger.url.database)):
                raise StiptError(f"{path} is the ledger itself")
            file.write_bytes(content)
        except OSError as error:
            raise StiptError(f"cannot write {path}: {error.strerror}") from None
        jobs = proof["jobs"]
        return Proved(
            path=str(path),
            jobs=[each["name"] for each in jobs],
            points=sum(len(each["points"]) for each in jobs),
        )

    def move(self, to: str | PathLike[str]) -> Moved:
        """Copy the ledger with all of its apps, check the copy, and retire the source."""
        context = self._context
        with closing(Ledger(database_url(str(to), context.config, None), self.name)) as target:
            return Moved(to=target.name, rows=sum(moving.move(context.ledger, target).values()))

    def prune(self, before: date | str) -> Pruned:
        """Delete the settled history before an instant. A date is in UTC."""
        context, edge = self._context, parse_instant(before, UTC)
        if edge > context.ledger.now():
            raise StiptError(f"{before} is in the future", "only the past can be pruned")
        edge, counts = pruning.prune(context.ledger, context.plans, edge)
        return Pruned(before=to_datetime(edge), **counts)


@contextmanager
def history_of(app: Proving, job: str | None) -> Iterator[LedgerHistory]:
    context = context_of(app)
    names = [name for name in (*context.config.jobs, *(context.code_jobs or ())) if job in (None, name)]
    with context.ledger.read() as tx:
        published = revisions.latest(tx, names)
    unpublished = [each for name in names if name not in published and (each := declared_job(context, name))]
    with context.ledger.read() as tx:
        yield LedgerHistory(tx, context.plans, job, unpublished)
