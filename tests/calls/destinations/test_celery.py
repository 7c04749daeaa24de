"""Celery's tasks, on real brokers."""

import json
import socket
import sys
from uuid import uuid4

import pytest
from kombu import Connection, Queue

from tests.support.servers import eventually, free_port, process

TASKS = """
import json
from celery import Celery
app = Celery(broker="{broker}")
app.conf.update(task_default_queue_type="{kind}", task_default_queue="{queue}")
app.conf.worker_enable_remote_control = False
@app.task(name="pay", bind=True)
def pay(self, message):
    with open("ran.jsonl", "a") as file:
        print(json.dumps([self.request.id, self.request.expires, message]), file=file)
"""
WORKER = ("-m", "celery", "-A", "tasks", "worker", "--pool", "solo", "--without-gossip", "--without-mingle")


@pytest.fixture
def channel(rabbitmq_url):
    with Connection(rabbitmq_url) as connection:
        yield connection.default_channel


@pytest.fixture
def queue():
    return f"q{uuid4().hex}"


def to(broker, queue):
    return f'celery = "pay"\nbroker = "{broker}"\nqueue = "{queue}"'


def task_ids(channel, queue):
    return [task.headers["id"] for task in iter(lambda: channel.basic_get(queue, no_ack=True), None)]


def run_worker(folder, broker, queue, kind="classic"):
    """What the first task that it runs was given."""
    (folder / "tasks.py").write_text(TASKS.format(broker=broker, queue=queue, kind=kind))
    ran = folder / "ran.jsonl"
    with process(sys.executable, *WORKER, cwd=folder):
        return json.loads(eventually(lambda: ran.exists() and ran.read_text()))


@pytest.mark.parametrize("server", ["redis_url", "rabbitmq_url"])
def test_a_worker_that_starts_later_gets_the_task_from_the_default_queue(fire, tmp_path, request, server):
    broker = request.getfixturevalue(server)
    delivery = fire(f'celery = "pay"\nbroker = "{broker}"')
    task_id, expires, message = run_worker(tmp_path, broker, "celery")
    assert (delivery.state, task_id, message) == ("delivered", delivery.key, delivery.message)
    assert expires > delivery.started_at.isoformat()


def test_a_worker_gets_the_task_from_a_quorum_queue(fire, tmp_path, rabbitmq_url, channel, queue):
    Queue(queue, queue_arguments={"x-queue-type": "quorum"})(channel).declare()
    delivery = fire(to(rabbitmq_url, queue))
    assert delivery.state == "delivered"
    assert run_worker(tmp_path, rabbitmq_url, queue, "quorum")[0] == delivery.key


@pytest.mark.parametrize(
    "arguments",
    [{}, {"x-queue-type": "quorum"}, {"x-max-priority": 10}, {"x-dead-letter-exchange": "dead"}],
    ids=str,
)
def test_a_queue_that_exists_is_used_as_it_is(fire, rabbitmq_url, channel, queue, arguments):
    Queue(queue, queue_arguments=arguments)(channel).declare()
    delivery = fire(to(rabbitmq_url, queue))
    assert (delivery.state, task_ids(channel, queue)) == ("delivered", [delivery.key])


def test_a_queue_that_is_missing_is_made_also_after_it_was_deleted(fire, rabbitmq_url, channel, queue):
    delivery = fire(to(rabbitmq_url, queue))
    assert (delivery.state, task_ids(channel, queue)) == ("delivered", [delivery.key])
    channel.queue_delete(queue)
    fire.app.resend(delivery.key)
    fire.app.run(once=True)
    assert task_ids(channel, queue) == [delivery.key]


def test_a_queue_that_cannot_be_made_has_not_taken_it(fire, rabbitmq_url):
    delivery = fire(to(rabbitmq_url, "amq.reserved"))
    assert (delivery.state, delivery.attempts) == ("pending", 0)
    assert delivery.detail == "cannot declare the queue (AccessRefused)"


def test_a_full_queue_has_not_taken_it(fire, rabbitmq_url, channel, queue):
    Queue(queue, queue_arguments={"x-max-length": 1, "x-overflow": "reject-publish"})(channel).declare()
    first, second = fire(to(rabbitmq_url, queue)), fire(to(rabbitmq_url, queue))
    assert (first.state, second.state, second.attempts) == ("delivered", "pending", 0)
    assert task_ids(channel, queue) == [first.key]


def test_a_task_that_the_broker_refuses_has_failed(fire, rabbitmq_url, queue):
    delivery = fire(to(rabbitmq_url, queue), job='timeout = "36500d"')  # RabbitMQ allows ten years.
    assert (delivery.state, delivery.detail) == ("failed", "the broker refused the task (PreconditionFailed)")


def test_a_wrong_password_is_not_taken_and_not_shown(fire, rabbitmq_url, queue):
    delivery = fire(to(rabbitmq_url.replace(":guest", ":hunter2"), queue))
    assert (delivery.state, delivery.detail) == ("pending", "cannot reach the broker (AccessRefused)")


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["redis", "amqp"])
def test_a_broker_that_is_down_or_never_greets_has_not_taken_it(fire, scheme):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        for port in (free_port(), mute.getsockname()[1]):
            delivery = fire(to(f"{scheme}://127.0.0.1:{port}", "q"), job='timeout = "1s"')
            assert (delivery.state, delivery.attempts) == ("pending", 0)


def test_the_task_and_its_queue_may_come_from_the_environment(fire, monkeypatch, redis_url, queue):
    monkeypatch.setenv("TASK", "pay")
    monkeypatch.setenv("QUEUE", queue)
    delivery = fire(f'celery = "${{TASK}}"\nbroker = "{redis_url}"\nqueue = "${{QUEUE}}"')
    with Connection(redis_url) as connection:
        task = connection.default_channel.basic_get(queue, no_ack=True)
    assert (task.headers["id"], task.headers["task"]) == (delivery.key, "pay")
