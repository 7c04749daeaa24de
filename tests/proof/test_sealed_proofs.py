"""Proofs against seals, and seals as an auditor keeps them."""

import json
from email.message import EmailMessage
from pathlib import Path

import pytest
from sqlalchemy import text

from stipt import App
from stipt.app.base import context_of
from stipt.proof import document
from stipt.rules.history.seals import SigningKey, seals_in
from tests.support.cli import stipt
from tests.support.history import KEY, VERIFIER

WINDOW = ("--from", "2026-03-02", "--to", "2026-03-09")
SEAL, PUBLIC = ("--seal", "seal.txt"), ("--verifier-key", VERIFIER)
NEW_KEY = SigningKey("next", bytes(32))
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def prove(*window):
    assert stipt("prove", "pay", *(window or WINDOW), "-o", "proof.json").code == 0
    return json.loads(Path("proof.json").read_text())


def verify(*flags):
    found = stipt("verify", "proof.json", *flags, "--json")
    assert found.code == (not found.json["ok"])
    return found.json


def forge(proof):
    Path("proof.json").write_text(json.dumps(proof | {"digest": document.digest_of(proof)}))


def test_a_proof_holds_against_a_seal_with_no_ledger_and_shows_no_other_job(eventful, monkeypatch):
    stipt("trigger", "tidy")
    proof = prove()
    monkeypatch.setenv("STIPT_DATABASE", "nothing://")
    Path("stipt.toml").unlink()
    assert "tidy" not in json.dumps(proof) and "the bank is back" in json.dumps(proof["events"])
    for flags, sealed, said in (
        ((*SEAL, *PUBLIC), True, "are under the seal"),
        (PUBLIC, True, "came with the proof"),
        (SEAL, False, "signature was not checked"),
        ((), False, "No seal was given"),
    ):
        found = verify(*flags)
        assert (found["ok"], found["sealed"]) == (True, sealed) and said in " ".join(found["checked"])


@on_sqlite
def test_a_proof_holds_against_the_next_seal_unless_something_happened_in_between(eventful):
    stipt("pause", "pay")
    prove("--from", "2026-03-02", "--to", "2100-01-01")
    assert "The seal is older than" in verify(*SEAL, *PUBLIC)["mismatches"][0]
    assert "carries no seal" in verify(*PUBLIC)["mismatches"][0]
    Path("seal.txt").write_text(stipt("seal").out)
    assert verify(*SEAL, *PUBLIC)["sealed"]
    Path("seal.txt").write_text(stipt("seal").out)
    assert "Make the proof again" in verify(*SEAL, *PUBLIC)["mismatches"][0]
    assert stipt("verify", "proof.json", *SEAL, *PUBLIC).out.endswith("By itself it is consistent.\n")
    prove()
    assert verify(*SEAL, *PUBLIC)["sealed"]


@on_sqlite
def test_a_forged_proof_fails_even_with_a_new_digest(eventful):
    def later_start(proof):
        proof["jobs"][0]["deliveries"][0]["started_at"] = "2026-03-02T09:00:00.002+00:00"

    def other_reason(proof):
        event = next(each for each in proof["events"] if each["event"] == "resent")
        event["facts"] = event["facts"].replace("ann", "bob")

    def no_failure(proof):
        proof["events"] = [each for each in proof["events"] if each["event"] not in ("failed", "resent")]

    def excused(proof):
        for gap in proof["jobs"][0]["gaps"]:
            gap["reason"] = "paused"
        summary = proof["jobs"][0]["summary"]
        summary["skipped"] += summary.pop("missed")

    def as_first_version(proof):
        proof["version"] = 1
        del proof["events"], proof["tree"]

    def without_tree(proof):
        other_reason(proof)
        del proof["tree"]

    def pruned(proof):
        proof["pruned_before"] = "2026-03-02T08:30:00+00:00"

    for change in (later_start, other_reason, no_failure, excused, as_first_version, without_tree, pruned):
        change(proof := prove())
        forge(proof)
        found = verify(*SEAL, *PUBLIC)
        assert not (found["ok"] or found["sealed"] or "digest" in str(found["mismatches"])), change


@on_sqlite
def test_a_proof_from_a_rewritten_history_fails_against_the_true_seal(eventful):
    (seal,) = seals_in(Path("seal.txt").read_text())
    prove()
    Path("seal.txt").write_text(KEY.seal(seal.checkpoint._replace(root=bytes(32))))
    assert "not the one that was sealed" in verify(*SEAL, *PUBLIC)["mismatches"][0]


@on_sqlite
def test_a_proof_of_a_pruned_window_carries_the_pruning(eventful):
    stipt("prune", "--before", "2026-03-05")
    Path("seal.txt").write_text(stipt("seal").out)
    prove()
    found = verify(*SEAL, *PUBLIC)
    assert (found["sealed"], found["summary"]["pruned"]) == (True, 3)


@on_sqlite
def test_too_many_events_are_left_out_only_of_a_proof_that_no_seal_could_cover(world, monkeypatch):
    monkeypatch.setattr(document, "MOST_EVENTS", 0)
    config = '[jobs.pay]\ncron = "0 9 * * *"\ntz = "UTC"\nrun = "true"\n'
    Path("stipt.toml").write_text(config)
    stipt("pause", "pay")
    assert "events" not in prove() and "too many rows" in verify()["checked"][-1]
    Path("stipt.toml").write_text(f'{config}[seal]\nsigning_key = "{KEY.text}"')
    assert "shorter window" in stipt("prove", *WINDOW, "-o", "proof.json").err


@on_sqlite
def test_seals_are_read_as_they_were_received_or_saved(eventful):
    seal = Path("seal.txt").read_text()
    messages = [each.message for box in ("ops", "other") for each in eventful.boxes[box].arrivals]
    for content in (
        "\ufeff" + seal.replace("\n", "\r\n"),
        seal.rstrip(),
        json.dumps(messages[-1], indent=2),
        "".join(json.dumps(each) + "\n" for each in messages),
        stipt("seal", "--json").out,
    ):
        Path("kept").write_bytes(content.encode())
        found = stipt("audit", "--seal", "kept", *PUBLIC, "--json").json
        assert found["tampered"] == [] and "were checked against" in found["checked"][0]


@on_sqlite
def test_after_a_change_of_key_old_and_new_seals_are_checked_together(eventful):
    config = Path("stipt.toml")
    config.write_text(config.read_text().replace(KEY.text, NEW_KEY.text))
    Path("new.txt").write_text(stipt("seal").out)
    both = (*SEAL, "--seal", "new.txt", *PUBLIC)
    assert "once for each" in stipt("audit", *both).err
    found = stipt("audit", *both, "--verifier-key", NEW_KEY.verifier.text, "--json").json
    assert found["tampered"] == [] and "2 seals" in found["checked"][0]


@on_sqlite
def test_a_malformed_seal_key_or_proof_gets_one_clear_error(eventful):
    seal, proof = Path("seal.txt").read_text(), prove()
    for content, key, said in (
        ("", VERIFIER, "has no seal in it"),
        (seal[:50], VERIFIER, "cut short"),
        ('{"text": ', VERIFIER, "cut short"),
        ('{"a":' * 100_000, VERIFIER, "cut short"),
        (seal.replace("stipt/stipt", "stipt/shop"), VERIFIER, "does not hold"),
        (seal.replace("\n", "\n1", 1), VERIFIER, "does not hold"),
        (seal, KEY.text, "this is the signing key"),
        (seal, "nonsense", "not of the form"),
    ):
        Path("bad").write_text(content)
        for command in (["audit"], ["verify", "proof.json"]):
            code, out, err = stipt(*command, "--seal", "bad", "--verifier-key", key)
            assert (
                (code, out, err.count("error:")) == (1, "", 1) and said in err and KEY.text[-20:] not in err
            )
    assert "give both" in stipt("audit", *SEAL).err
    proof["events"][0]["path"] = "AAAA"
    forge(proof)
    assert "damaged at events.0.path" in stipt("verify", "proof.json").err


@on_sqlite
def test_a_seal_is_found_in_a_saved_mail_and_one_with_a_damaged_origin_is_not_passed_over(eventful):
    seal, mail = Path("seal.txt").read_text(), EmailMessage()
    mail.set_content(f"Hi,\n{seal}\nRegards", cte="quoted-printable")
    Path("seal.eml").write_bytes(mail.as_bytes())
    assert stipt("audit", "--seal", "seal.eml", *PUBLIC, "--json").json["tampered"] == []
    Path("seal.txt").write_text(f"{seal}x{seal}")
    assert "does not hold" in stipt("audit", *SEAL, *PUBLIC).err
    assert KEY.text not in stipt("audit", "--seal", KEY.text, *PUBLIC).err
    assert "there is no ledger" in stipt("audit", *SEAL, *PUBLIC, "--database", "typo.db").err


@pytest.mark.parametrize(
    "edit", ["update stipt_extensions set \"by\" = 'mallory'", "delete from stipt_extensions"]
)
def test_a_watchs_extensions_are_held_against_its_events(eventful, edit):
    made = stipt("watch", "--signal", "--expires-in", "1h", "--requester", "ann", "--json").json
    stipt("extend", made["id"], "--expires-in", "2h"), stipt("extend", made["id"], "--expires-in", "3h")
    assert stipt("audit", *SEAL, *PUBLIC, "--json").json["tampered"] == []
    with App.from_file() as app, context_of(app).ledger.write() as tx:
        tx.execute(text(edit))
    assert made["id"] in [each["key"] for each in stipt("audit", *SEAL, *PUBLIC, "--json").json["tampered"]]


def test_no_command_inherits_the_signing_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANY_NAME", KEY.text)
    assert stipt("watch", "--run", 'echo "[$ANY_NAME]"', "--expires-in", "1m", "--wait").out == "[]\n"
