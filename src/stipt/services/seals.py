"""Sealing the history."""

import secrets
from typing import NamedTuple

from stipt.config.settings import Config, SealSettings
from stipt.errors import StiptError
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries.notices import send_notice
from stipt.ledger.history import tree
from stipt.ledger.history.writing import note
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.history.events import Act
from stipt.rules.history.seals import SigningKey
from stipt.rules.messages import make_key
from stipt.services.context import Context


class Signed(NamedTuple):
    text: str
    size: int
    keys: list[str]
    """Of its deliveries."""


def new_keys(name: str) -> dict[str, str]:
    key = SigningKey(name, secrets.token_bytes(32))
    return {"signing_key": key.text, "verifier_key": key.verifier.text}


def checked_settings(context: Context, config: Config) -> SealSettings | None:
    """A config's [seal], if it has one. Raises `StiptError` if no seal could be made or sent by it."""
    if (settings := config.seal) is None:
        return None
    try:
        settings.key()
    except StiptError as error:
        raise StiptError(f"seal.signing_key: {error.message}", error.hint) from None
    for name in settings.to:
        if name not in config.destinations and name not in context.code_destinations:
            raise StiptError(f"seal.to: there is no destination `{name}`")
    return settings


def seal_now(context: Context, act: Act) -> Signed:
    """Seal all that has happened so far, and leave the seal's deliveries pending."""
    if (settings := checked_settings(context, context.config)) is None:
        hint = 'make a key with `stipt keygen`, and add [seal] with signing_key = "${STIPT_SEAL_KEY}"'
        raise StiptError("this app has no key to seal with", hint)
    tree.fix_horizon(context.ledger)
    while True:
        while tree.hash_some(context.ledger):
            pass
        with context.ledger.write(act=act) as tx:
            if signed := sign(tx, settings):
                return signed


def sign(tx: Transaction, settings: SealSettings) -> Signed | None:
    """Sign the tree and send that, unless there are events to hash first."""
    stored = tree.find(tx, lock=True)
    if stored is None:
        raise tree.damaged()
    if not stored.is_at_horizon:
        return None
    text = settings.key().seal(tree.checkpoint(tx, stored))
    tree.mark_sealed(tx)
    note(tx, "sealed", size=stored.size, text=text)
    keys = send_notice(tx, Origin.SEAL, make_key("s", text, tx.now), settings.to, {"text": text})
    return Signed(text, stored.size, keys)
