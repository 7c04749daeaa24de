from base64 import b64decode, b64encode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from stipt.errors import StiptError
from stipt.rules.history.seals import Checkpoint, SigningKey, VerifierKey, next_seal_at, origin_for, seals_in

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
    key = SigningKey("pay.example/€", bytes([first]) * 32)
    assert SigningKey.parse(f" {key.text}\r\n") == key and key.seed.hex() not in repr(key)
    assert VerifierKey.parse(f" {key.verifier.text}\n") == key.verifier


@pytest.mark.parametrize(
    ("kind", "text", "said"),
    [
        (SigningKey, KEY.verifier.text, "this is the verifier key"),
        (VerifierKey, KEY.text, "this is the signing key"),
        (SigningKey, KEY.text[:-1], "not of the form PRIVATE"),
        (VerifierKey, "", "not of the form NAME"),
        (SigningKey, KEY.text.replace("tests", "other"), "is damaged"),
        (VerifierKey, KEY.verifier.text.replace("tests", "other"), "is damaged"),
    ],
    ids=range(6),
)
def test_a_wrong_key_is_refused_without_being_quoted(kind, text, said):
    with pytest.raises(StiptError, match=said) as refusal:
        kind.parse(text)
    assert KEY.text[-30:-2] not in str(refusal.value)


@pytest.mark.parametrize("name", ["", "a b", "a+b", "a\0", "a" * 201])
def test_a_name_that_the_format_cannot_hold_is_refused(name):
    with pytest.raises(StiptError, match="name"):
        SigningKey(name, bytes(32))


def test_only_its_own_key_is_its_signer_and_a_changed_seal_is_an_error():
    (seal,) = seals_in(SEAL)
    assert (seal.checkpoint, seal.checkpoint.app) == (CHECKPOINT, "shop")
    assert seal.signer([OTHER.verifier, KEY.verifier]) == KEY.verifier
    assert seal.signer([OTHER.verifier]) is None
    with pytest.raises(StiptError, match="does not hold"):
        seals_in(SEAL.replace("\n42\n", "\n43\n"))[0].signer([KEY.verifier])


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
    with pytest.raises(ValueError, match="line 7 "):
        seals_in(f"Hi,\n{SEAL}{SEAL.replace('—', '-')}")


def test_a_log_of_somebody_else_has_no_app():
    assert CHECKPOINT._replace(origin="example.com/stipt/shop/ab").app is None


def test_a_seal_is_due_at_once_and_then_after_each_interval_whatever_a_wrong_clock_wrote():
    assert [next_seal_at(last, 10, 100) for last in (None, 80, 95, 110, 111)] == [100, 90, 105, 120, 100]
