"""Keys, seals, and checking a whole ledger."""

from stipt.app.base import context_of
from stipt.ledger.history import comparing
from stipt.ledger.history.subjects import SUBJECTS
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
