"""Workflows, on a real Temporal server."""

import asyncio
import json
import signal
import subprocess
from contextlib import ExitStack
from datetime import timedelta

import pytest
from temporalio.client import Client

from stipt import App
from stipt.calls.call import Call
from stipt.calls.destinations.temporal import TemporalDestination
from stipt.clock import Clock
from stipt.config.settings import DestinationSettings
from stipt.rules.deliveries.delivery import ATTEMPTS, Result
from stipt.timeline.durations import SECOND
from tests.support.cli import stipt
from tests.support.runners import runner
from tests.support.servers import eventually, free_port, listens, process, program


class Server(ExitStack):
    """One that keeps its workflows when it is killed and started again."""

    def __init__(self, folder):
        super().__init__()
        self._port, self._file = free_port(), folder / "temporal.db"
        self.address = f"127.0.0.1:{self._port}"

    def start(self):
        temporal = program("temporal")
        ask = [temporal, "operator", "namespace", "describe", "-n", "default", "--address", self.address]
        place = ("--ip", "127.0.0.1", "--port", self._port, "--db-filename", self._file)
        self.process = self.enter_context(process(temporal, "server", "start-dev", "--headless", *place))
        eventually(lambda: listens(self._port) and subprocess.run(ask, capture_output=True).returncode == 0)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        server.start()
        yield server


def to(address, more=""):
    return f'temporal = "Pay"\naddress = "{address}"\ntask_queue = "q"\n{more}\n'


def workflow(address, key):
    async def describe():
        return await (await Client.connect(address)).get_workflow_handle(key).describe()

    return asyncio.run(describe())


def test_one_workflow_starts_for_a_key_however_often_it_is_sent(fire, temporal_address):
    delivery = fire(to(temporal_address))
    first = workflow(temporal_address, delivery.key)
    fire.app.resend(delivery.key)
    fire.app.run(once=True)
    assert (first.workflow_type, fire.app.logs("j")[0].state) == ("Pay", "delivered")
    assert workflow(temporal_address, delivery.key).run_id == first.run_id


def test_a_cluster_that_is_down_has_plainly_not_taken_it(fire):
    delivery = fire(to(f"127.0.0.1:{free_port()}"))
    assert (delivery.state, delivery.attempts) == ("pending", 0)


@pytest.mark.parametrize(("more", "days"), [("", 1), ('timeout = "400d"', 400), ("unlimited = true", 0)])
def test_a_workflow_has_a_day_unless_its_destination_says_otherwise(fire, temporal_address, more, days):
    started = workflow(temporal_address, fire(to(temporal_address, more)).key)
    limit = started.raw_description.execution_config.workflow_execution_timeout.ToTimedelta()
    assert round(limit / timedelta(days=1)) == days
    assert bool(limit) == bool(days)


@pytest.mark.parametrize(
    ("destination", "job", "warns"),
    [
        ("", "", True),
        ('timeout = "24h"', "", False),
        ("unlimited = true", "", False),
        ("", 'timeout = "1h"', False),
    ],
)
def test_check_tells_of_a_limit_that_nobody_chose(tmp_path, destination, job, warns):
    config = tmp_path / "stipt.toml"
    config.write_text(
        f'[jobs.j]\ncron = "@daily"\ntz = "UTC"\nto = "d"\n{job}\n[destinations.d]\n'
        + to("127.0.0.1:1", destination)
    )
    outcome = stipt("check", config)
    assert (outcome.code, "after 24h" in outcome.err) == (0, warns)


@pytest.mark.slow
def test_a_runner_that_is_connected_rides_out_an_outage(server, tmp_path):
    (tmp_path / "stipt.toml").write_text(
        f'[jobs.j]\ncron = "@yearly"\ntz = "UTC"\nto = "d"\n[destinations.d]\n{to(server.address)}'
    )

    def newest():
        return app.logs("j")[0]

    def failed_calls():
        return (tmp_path / "run.log").read_text().count("will be repeated")

    with runner(tmp_path), App.from_file(tmp_path / "stipt.toml") as app:
        eventually(lambda: app.jobs())
        app.trigger("j")
        eventually(lambda: newest().state == "delivered")
        server.close()
        app.trigger("j")
        eventually(lambda: failed_calls() >= ATTEMPTS or newest().state == "unknown")
        server.start()
        eventually(lambda: newest().state not in ("pending", "sending"), 120)
        assert newest().state == "delivered"
        assert workflow(server.address, newest().key).workflow_type == "Pay"


@pytest.mark.slow
def test_silence_spends_one_attempt_which_records_the_doubt_and_no_more(server):
    settings = DestinationSettings(temporal="Pay", address=server.address, task_queue="q", unlimited=True)
    destination, clock = TemporalDestination(settings), Clock()

    async def send(key, attempt, within):
        return (
            await destination.send(Call(key, json.dumps({}), clock.now() + within, attempt, clock))
        ).result

    async def frozen(attempt):
        assert await send(f"before-{attempt}", 1, 30 * SECOND) is Result.ACCEPTED
        server.process.send_signal(signal.SIGSTOP)
        try:
            return await send("during", attempt, SECOND)
        finally:
            server.process.send_signal(signal.SIGCONT)

    async def story():
        return [await frozen(1), await frozen(2), await send("during", 2, 30 * SECOND)]

    assert asyncio.run(story()) == [Result.UNKNOWN, Result.NOT_TAKEN, Result.ACCEPTED]


def test_the_workflow_and_its_queue_may_come_from_the_environment(fire, monkeypatch, temporal_address):
    monkeypatch.setenv("WORKFLOW", "Pay")
    monkeypatch.setenv("QUEUE", "payroll")
    delivery = fire(f'temporal = "${{WORKFLOW}}"\naddress = "{temporal_address}"\ntask_queue = "${{QUEUE}}"')
    started = workflow(temporal_address, delivery.key)
    assert (started.workflow_type, started.task_queue) == ("Pay", "payroll")
