"""The ping routes of a real runner, with curl, a published client for Healthchecks, and `stipt exec`."""

import subprocess
from itertools import count

import httpx2
import pytest
from healthchecks_decorator import healthcheck

from tests.support.runners import command
from tests.support.served import MARKUP, serve
from tests.support.servers import program

CHOSEN, OF_ALL = "a-key-that-was-chosen", "the-key-of-all-the-jobs"
YEARLY = 'cron = "0 0 1 1 *"\ntz = "UTC"\nlookback = "400d"\n'
CONFIG = f'ping_key = "{OF_ALL}"\n[tokens]\nboss = {{ token = "${{TOKEN_boss}}", admin = true }}\n'
CONFIG += f'[jobs.chosen]\n{YEARLY}checkin = "{CHOSEN}"\n[jobs.own]\n{YEARLY}run = "true"\n'
CONFIG += "".join(f"[jobs.j{number}]\n{YEARLY}checkin = true\n" for number in range(20))
NUMBERS = count()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serve(folder := tmp_path_factory.mktemp("pings"), CONFIG) as server:
        yield server
        keys = [OF_ALL, *(each.ping_url.rpartition("/")[2] for each in server.app.jobs() if each.ping_url)]
    assert not [key for key in keys if key in (folder / "run.log").read_text()]


class Job:
    def __init__(self, site, name):
        self.name, self.app = name, site.app
        (self.url,) = (each.ping_url for each in site.app.jobs() if each.name == name)
        self.key = self.url.rpartition("/")[2]

    @property
    def last(self):
        return self.app.logs(self.name)[0]


@pytest.fixture
def job(site):
    return Job(site, f"j{next(NUMBERS)}")


def curl(*arguments):
    done = subprocess.run(
        [program("curl"), "-sS", "--noproxy", "*", *arguments], capture_output=True, check=True
    )
    return done.stdout.decode()


def status(url, method="GET", **options):
    return httpx2.request(method, url, trust_env=False, **options).status_code


def test_curl_starts_logs_fails_and_succeeds(job):
    assert curl(f"{job.url}/start") == "OK" and job.last.state == "sending"
    assert curl("--data-raw", "halfway", f"{job.url}/log") == "OK" and job.last.state == "sending"
    assert curl("--data-raw", "disk full", f"{job.url}/3") == "OK"
    assert (job.last.state, job.last.exit_code, job.last.output) == ("failed", 3, "disk full")
    assert "ping-body-limit: 10000" in curl("-I", job.url).lower() and job.last.state == "delivered"
    assert [each.detail for each in job.app.history(job.name) if each.event == "logged"] == ["halfway"]


@pytest.mark.parametrize("by_name", [False, True])
def test_a_published_client_works_with_only_its_url_changed(site, job, by_name):
    url = f"{site.url}/ping/{OF_ALL}/{job.name}" if by_name else job.url

    @healthcheck(url=url, send_start=True, send_diagnostics=True)
    def work(parts):
        assert job.last.state == "sending"
        return {"each": 12 // parts}

    with pytest.raises(ZeroDivisionError):
        work(0)
    assert job.last.state == "failed"
    work(4)
    assert (job.last.state, job.last.output) == ("delivered", "each=3")


def test_a_key_opens_its_one_job_and_a_bad_ping_records_nothing(site, job):
    base = f"{site.url}/ping"
    unknown = [
        "nobody",
        f"{CHOSEN}/{job.name}",
        f"{job.key}/stop",
        f"{OF_ALL}/own",
        OF_ALL,
        f"{job.key}/-1",
        "",
    ]
    assert {status(f"{base}/{path}") for path in unknown} == {404}
    assert [status(job.url + end) for end in ("/256", "?rid=7")] == [400, 400]
    assert status(job.url, "DELETE") == 405 and job.app.logs(job.name) == []
    assert site.call(job.key, "GET", "jobs").status_code == 401
    assert status(f"{base}/{CHOSEN}") == 200 and Job(site, "chosen").last.state == "delivered"


def test_a_body_is_text_that_is_capped_and_has_no_secret(site, job):
    body = f"{MARKUP} {job.key} {site.tokens['boss']} ".encode() + b"\xff\0" + b"x" * 2_000_000
    assert status(f"{job.url}/fail", "POST", content=body) == 200
    assert job.last.output.startswith(f"{MARKUP} *** *** \ufffd") and job.last.output.endswith("x\n[cut]")
    assert len(job.last.output.encode()) <= 10_000
    for page in (f"/jobs/{job.name}", f"/jobs/{job.name}/why?when={job.last.scheduled_at.date()}"):
        answer = site.call("boss", "GET", page)
        assert answer.status_code == 200 and MARKUP not in answer.text


def test_a_flood_for_one_key_is_refused_and_the_others_are_heard(site, job):
    with httpx2.Client(trust_env=False) as client:
        refusal = next(it for _ in range(5000) if (it := client.get(f"{job.url}/256")).status_code != 400)
    assert refusal.status_code == 429 and "Retry-After" in refusal.headers
    assert status(f"{site.url}/ping/{CHOSEN}/log") == 200


@pytest.mark.slow
def test_exec_pings_a_url_and_asks_it_whether_the_run_is_due(job, tmp_path):
    def run(script):
        done = command(tmp_path, "exec", job.name, "--url", job.url, "--if-due", "--", "sh", "-c", script)
        return done.returncode, done.stdout, done.stderr

    assert run("echo oh >&2; exit 4") == (4, "", "oh\n")
    assert (job.last.state, job.last.exit_code, job.last.output) == ("failed", 4, "oh\n")
    assert [run("echo ran"), run("echo again")] == [(0, "ran\n", ""), (0, "", "")]
    assert [each.state for each in job.app.logs(job.name)] == ["delivered"] and not [*tmp_path.iterdir()]
