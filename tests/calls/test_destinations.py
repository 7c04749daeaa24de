"""Each kind of destination, against the real thing."""

import asyncio
import json
import sys

import pytest
from standardwebhooks import Webhook

from stipt import App
from tests.support.receiver import HANG_UP
from tests.support.runners import is_gone
from tests.support.servers import eventually, free_port, process

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSwQQ=="


def test_a_file_gets_one_line(fire, tmp_path):
    delivery = fire('file = "out/feed.jsonl"')
    (line,) = (tmp_path / "out/feed.jsonl").read_text().splitlines()
    assert json.loads(line) == delivery.message
    assert "$(touch x)" in delivery.message["label"]


def test_a_command_gets_the_message_and_the_label_as_text(fire):
    delivery = fire("""run = 'printf "%s|%s|" "$STIPT_LABEL" "$STIPT_ATTEMPT"; cat; exit 3'""")
    label, attempt, stdin = delivery.output.split("|")
    assert (label, attempt, json.loads(stdin)) == (delivery.message["label"], "1", delivery.message)
    assert (delivery.state, delivery.exit_code) == ("failed", 3)


def test_a_flood_of_output_is_drained_and_cut(fire):
    delivery = fire("run = 'head -c 25000000 /dev/urandom; head -c 25000000 /dev/urandom >&2; exit 7'")
    assert (delivery.exit_code, delivery.output[:20]) == (7, "[earlier output cut]")
    assert len(delivery.output) < 10_000


def test_descendants_outlive_neither_a_time_out_nor_a_success(fire):
    for script, state in (("sleep 600 & echo $!; wait", "unknown"), ("sleep 600 & echo $!", "delivered")):
        delivery = fire(f"run = '{script}'", job='timeout = "500ms"')
        assert delivery.state == state
        eventually(lambda delivery=delivery: is_gone(delivery.output.strip()))


@pytest.mark.parametrize("secret", [SECRET, SECRET.removeprefix("whsec_"), f"{SECRET}\n", SECRET.rstrip("=")])
def test_a_webhook_is_signed_and_carries_its_key_and_deadline(fire, receiver, monkeypatch, secret):
    monkeypatch.setenv("HOOK_SECRET", secret)
    delivery = fire(
        f'webhook = "{receiver.url}"\nsecret = "${{HOOK_SECRET}}"\nheaders = {{ X-Team = "pay" }}'
    )
    (request,) = receiver.requests
    assert Webhook(SECRET).verify(request.body, dict(request.headers)) == delivery.message
    assert request.headers["Idempotency-Key"] == request.headers["webhook-id"] == delivery.key
    assert (request.headers["X-Team"], request.headers["Stipt-Attempt"]) == ("pay", "1")
    assert request.headers["Stipt-Deadline"] > delivery.started_at.isoformat()


@pytest.mark.parametrize(
    ("answer", "state"), [(404, "failed"), (302, "failed"), (503, "pending"), (HANG_UP, "unknown")]
)
def test_what_a_webhook_s_answer_makes_of_a_delivery(fire, receiver, answer, state):
    receiver.answer = answer
    assert (fire(f'webhook = "{receiver.url}"').state, len(receiver.requests)) == (state, 1)


def test_a_refused_connection_spends_no_attempt(fire):
    delivery = fire(f'webhook = "http://127.0.0.1:{free_port()}"')
    assert (delivery.state, delivery.attempts) == ("pending", 0)


def test_a_python_function_is_found_beside_the_config(fire, tmp_path):
    (tmp_path / "hooks_here.py").write_text("def fail(firing):\n    raise KeyError(firing.job)")
    delivery = fire('python = "hooks_here:fail"')
    assert (delivery.state, delivery.detail) == ("failed", "KeyError: 'j'")


@pytest.mark.parametrize(("answer", "state"), [(200, "delivered"), (500, "failed")])
def test_a_chat_message_goes_once_through_apprise_and_pings_nobody(fire, receiver, answer, state):
    receiver.answer = answer
    assert fire(f'notify = "json://127.0.0.1:{receiver.server_port}"').state == state
    (message,) = receiver.messages
    assert "$(touch x)" in message["message"] and "@everyone" not in message["message"]


CELERY = """
import json
from celery import Celery
app = Celery(broker="{broker}")
@app.task(name="pay", bind=True)
def pay(self, message):
    with open("ran.jsonl", "a") as file:
        print(json.dumps([self.request.id, self.request.expires, message]), file=file)
"""


def test_celery_gets_the_key_as_its_task_id(fire, tmp_path, redis_url):
    (tmp_path / "tasks.py").write_text(CELERY.format(broker=redis_url))
    with process(sys.executable, "-m", "celery", "-A", "tasks", "worker", "--pool", "solo", cwd=tmp_path):
        delivery = fire(f'celery = "pay"\nbroker = "{redis_url}"')
        ran = tmp_path / "ran.jsonl"
        task_id, expires, message = json.loads(eventually(lambda: ran.exists() and ran.read_text()))
    assert (delivery.state, task_id, message) == ("delivered", delivery.key, delivery.message)
    assert expires > delivery.started_at.isoformat()


@pytest.mark.parametrize(
    "settings",
    ['celery = "pay"\nbroker = "redis://{}"', 'temporal = "Pay"\naddress = "{}"\ntask_queue = "q"'],
)
def test_a_cluster_that_is_down_has_plainly_not_taken_it(fire, settings):
    assert fire(settings.format(f"127.0.0.1:{free_port()}")).state == "pending"


def test_temporal_starts_one_workflow_for_a_key_however_often_it_is_sent(fire, temporal_address):
    from temporalio.client import Client

    async def run_of(key):
        return await (await Client.connect(temporal_address)).get_workflow_handle(key).describe()

    delivery = fire(f'temporal = "Pay"\naddress = "{temporal_address}"\ntask_queue = "q"')
    first = asyncio.run(run_of(delivery.key))
    fire.app.resend(delivery.key)
    fire.app.run(once=True)
    assert (first.workflow_type, fire.app.logs("j")[0].state) == ("Pay", "delivered")
    assert asyncio.run(run_of(delivery.key)).run_id == first.run_id


def test_the_heartbeat_is_called_while_all_is_well(tmp_path, receiver):
    with App("a", database=tmp_path / "s.db", heartbeat=f"{receiver.url}/ping") as app:
        app.run(once=True)
    assert [request.path for request in receiver.requests] == ["/ping"]
