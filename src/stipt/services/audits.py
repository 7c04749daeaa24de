"""Asking the ledger what happened: the audit, the story of a point, and proofs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path

from stipt.errors import StiptError
from stipt.ledger.jobs import revisions
from stipt.models.audits import Audit, AuditRow, Proved, Why
from stipt.proof import document, proving
from stipt.proof.audit import JobAudit, Row, audits
from stipt.proof.findings import conclude, row_json
from stipt.proof.history import LedgerHistory
from stipt.proof.why import why as tell
from stipt.services.context import Context
from stipt.services.jobs.declaring import declared_job


def audit(
    context: Context,
    job: str | None = None,
    *,
    start: date | str | None = None,
    end: date | str | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> Audit:
    kept: list[AuditRow] = []

    def keep(audit: JobAudit, rows: Sequence[Row]) -> None:
        nonlocal offset
        wanted, offset = (
            rows[offset:][: None if limit is None else limit - len(kept)],
            max(offset - len(rows), 0),
        )
        kept.extend(AuditRow.model_validate(row_json(audit, row)) for row in wanted)

    with history_of(context, job) as history:
        return conclude(audits(history, start, end), keep).model_copy(update={"rows": kept})


def why(context: Context, job: str, when: date | str) -> Why:
    with history_of(context, job) as history:
        return tell(history, job, when)


def prove(
    context: Context, path: str | PathLike[str], job: str | None = None, *, start: date | str, end: date | str
) -> Proved:
    with history_of(context, job) as history:
        proof = proving.prove(history, audits(history, start, end))
    if not proof["jobs"]:
        raise StiptError(f"the app `{context.ledger.app}` has no jobs to prove anything of")
    content = f"{document.readable(proof)}\n".encode()
    if len(content) > document.LARGEST_FILE:
        raise StiptError(f"a proof is at most {document.LARGEST_FILE // 10**6} MB", "take a shorter window")
    file, ledger = Path(path), context.ledger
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


@contextmanager
def history_of(context: Context, job: str | None) -> Iterator[LedgerHistory]:
    """One view of a job, or of all. Those that are declared count, even if no runner has published them."""
    names = [name for name in (*context.config.jobs, *(context.code_jobs or ())) if job in (None, name)]
    with context.ledger.read() as tx:
        published = revisions.latest(tx, names)
    unpublished = [each for name in names if name not in published and (each := declared_job(context, name))]
    with context.ledger.read() as tx:
        yield LedgerHistory(tx, context.plans, job, unpublished)
