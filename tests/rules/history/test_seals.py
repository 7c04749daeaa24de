import sys
from base64 import b64decode, b64encode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from stipt.errors import StiptError
from stipt.rules.history.seals import (
    Checkpoint,
    Damaged,
    SigningKey,
    VerifierKey,
    is_signing_key,
    next_seal_at,
    origin_for,
    seals_in,
)

KEY, OTHER = SigningKey("tests", bytes(range(32))), SigningKey("tests", bytes(32))
CHECKPOINT = Checkpoint(origin_for("shop", b"\xab\x01"), 42, sha256(b"root").digest())
SEAL = KEY.seal(CHECKPOINT)


def test_a_seal_can_be_checked_by_the_published_formats_alone():
    name, key_id, public = KEY.verifier.text.split("+", 2)
    body, signed = SEAL.split("\n\n")
    dash, signer, signature = signed.removesuffix("\n").split(" ")
    assert body.split("\n") == ["stipt/shop/ab01", "42", b64encode(CHECKPOINT.root).decode()]
    assert (dash, signer, b64decode(public)[0]) == ("\u2014", name, 1)
    assert sha256(b"tests\n" + b64decode(public)).hexdigest()[:8] == key_id == b64decode(signature)[:4].hex()
    Ed25519PublicKey.from_public_bytes(b64decode(public)[1:]).verify(
        b64decode(signature)[4:], f"{body}\n".encode()
    )
    assert KEY.text == f"PRIVATE+KEY+tests+{key_id}+{b64encode(bytes([1, *range(32)])).decode()}"


@pytest.mark.parametrize("first", [0, 0x7F, 0xFB, 0xFF])
def test_any_key_is_read_back_also_with_space_around_it(first):
    key = SigningKey("pay.example/".ljust(200, "€"), bytes([first]) * 32)
    assert SigningKey.parse(f" {key.text}\r\n") == key
    assert VerifierKey.parse(f" {key.verifier.text}\n") == key.verifier


def refusal(function, *args):
    with pytest.raises(StiptError) as raised:
        function(*args)
    return raised.value.message, raised.value.hint


def test_the_wrong_one_of_a_pair_of_keys_is_refused_without_being_quoted():
    assert refusal(SigningKey.parse, KEY.verifier.text) == (
        "this is the verifier key, which cannot sign",
        "give its `signing_key` instead",
    )
    assert refusal(VerifierKey.parse, f" {KEY.text}") == (
        "this is the signing key, which is a secret",
        "give its `verifier_key` instead",
    )


@pytest.mark.parametrize(
    ("key", "kind", "form"),
    [(KEY, "signing", "PRIVATE+KEY+NAME+ID+KEY"), (KEY.verifier, "verifier", "NAME+ID+KEY")],
)
def test_a_key_that_is_cut_short_or_changed_is_refused_without_being_quoted(key, kind, form):
    assert refusal(key.parse, key.text[:-1]) == (
        f"the {kind} key is not of the form {form}",
        "`stipt keygen` makes a pair of keys",
    )
    assert refusal(key.parse, key.text.replace("tests", "other")) == (
        f"the {kind} key is damaged: its parts do not belong together",
        "copy it again",
    )


def test_a_signing_key_is_known_by_its_start_and_does_not_show_its_seed():
    assert is_signing_key(f"\n {KEY.text}") and not is_signing_key(KEY.verifier.text)
    assert repr(KEY) == "SigningKey(name='tests')"


@pytest.mark.parametrize("name", ["", "a b", "a+b", "a\0", "a" * 201])
def test_a_name_that_the_format_cannot_hold_is_refused(name):
    said = "a key's name has 1 to 200 characters, and no space or plus sign"
    assert refusal(SigningKey, name, bytes(32)) == (said, None)


def test_without_cryptography_signing_and_checking_say_which_extra_to_install(monkeypatch):
    verifier = KEY.verifier
    monkeypatch.setitem(sys.modules, Ed25519PublicKey.__module__, None)
    hint = "in a clone of Stipt, run: pip install '.[seal]'"
    assert refusal(KEY.seal, CHECKPOINT)[1] == refusal(verifier.made, b"", b"")[1] == hint


def test_only_its_own_key_is_its_signer_and_a_changed_seal_is_an_error():
    (seal,) = seals_in(SEAL)
    assert (seal.checkpoint, seal.checkpoint.app) == (CHECKPOINT, "shop")
    assert seal.signer([OTHER.verifier, KEY.verifier]) == KEY.verifier
    assert seal.signer([OTHER.verifier]) is None
    (changed,) = seals_in(SEAL.replace("\n42\n", "\n4300\n"))
    assert refusal(changed.signer, [KEY.verifier]) == (
        "the signature of the seal of 4,300 events does not hold",
        "the seal has been changed; get it again from where it was sent",
    )


def test_seals_are_read_one_after_another_however_they_were_pasted():
    cosigned = SEAL + OTHER.seal(CHECKPOINT).split("\n\n")[1]
    padded = "".join(f"  {line} \n" for line in SEAL.split("\n"))
    found = seals_in(f"\n{SEAL}{cosigned}\n\n{padded}{SEAL.rstrip()}")
    assert [(seal.signer([KEY.verifier]), len(seal.signatures)) for seal in found] == [
        (KEY.verifier, count) for count in (1, 2, 1, 1)
    ]


@pytest.mark.parametrize(
    "text",
    [
        SEAL[:40],
        SEAL.split("\n")[2],
        SEAL.split("\n\n")[0],
        SEAL.replace("\n42", "\n042"),
        SEAL.replace("—", "-"),
        SEAL.replace("\n", "\n> "),
    ],
)
def test_what_is_no_seal_is_refused(text):
    with pytest.raises(ValueError):
        seals_in(text)


def test_seals_are_found_among_other_lines_and_a_damaged_one_is_named_by_its_line():
    assert len(seals_in(f"Hi,\n{SEAL}To auditor: delivered.\n\n{SEAL}\nRegards")) == 2
    with pytest.raises(Damaged, match=r"^line 8 is part of no whole seal$") as raised:
        seals_in(f"\nHi,\n{SEAL}{SEAL.replace('—', '-')}")
    assert raised.value.line == 8


def test_a_log_of_somebody_else_has_no_app():
    assert CHECKPOINT._replace(origin="example.com/stipt/shop/ab").app is None


def test_a_seal_is_due_at_once_and_then_after_each_interval_whatever_a_wrong_clock_wrote():
    assert [next_seal_at(last, 10, 100) for last in (None, 80, 95, 110, 111)] == [100, 90, 105, 120, 100]
