"""Keys, seals, and checking a whole ledger."""

from stipt.app.base import context_of
from stipt.app.sealing import seal_and_send
from stipt.ledger.history import comparing
from stipt.ledger.history.subjects import SUBJECTS
from stipt.rules.history.events import Act
from stipt.rules.history.seals import SigningKey

KEY = SigningKey("tests", bytes(range(32)))
VERIFIER = KEY.verifier.text


def sealing(to="other", every="1d"):
    return f'[seal]\nsigning_key = "{KEY.text}"\nto = ["{to}"]\nevery = "{every}"\n'


def tampering(app):
    """Each row of the ledger that disagrees with its events."""
    with context_of(app).ledger.read() as tx:
        found = (comparing.discrepancies(tx, subject, comparing.Scope()) for subject in SUBJECTS)
        return [each.text for some in found for each in some]


async def seal(app):
    """`App.seal`, on the running event loop."""
    return await seal_and_send(context_of(app), Act("ann"))


def against(app, *seals):
    """What an audit finds amiss, given the texts of some seals."""
    file = context_of(app).folder / "kept-seals.txt"
    file.write_text("".join(seals), encoding="utf-8")
    return [each.text for each in app.audit(limit=0, seal=file, verifier_key=VERIFIER).tampered]
