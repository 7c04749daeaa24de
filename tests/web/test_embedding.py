"""`app.asgi()` under a prefix in somebody's own application, and `app.run(listen=...)`."""

import asyncio
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import pytest
from fastapi import FastAPI
from playwright.sync_api import expect
from starlette.testclient import TestClient

from stipt import App, AsyncApp, StiptError
from tests.mcp.test_tools import connect, use
from tests.support.browser import run_beside_it
from tests.support.dashboard import form_of, new_job, post_at_once
from tests.support.served import CONFIG, SECRETS, TOKENS, Served, serve
from tests.support.servers import eventually, free_port, listens, process

PREFIX = "/ops/stipt"
BOSS = {"Authorization": f"Bearer {TOKENS['boss']}"}
BACKUP = '[jobs.backup]\ncron = "0 0 1 1 *"\ntz = "UTC"\ncheckin = true\n'
HOST = f"""
import os
from contextlib import asynccontextmanager
from fastapi import FastAPI
from stipt import App

app = App.from_file()

@asynccontextmanager
async def lifespan(_):
    async with app.running():
        yield

site = FastAPI(lifespan=lifespan)
site.mount("{PREFIX}", app.asgi())

@site.middleware("http")
async def name_the_worker(request, call_next):
    response = await call_next(request)
    response.headers["worker"] = str(os.getpid())
    return response
"""


@contextmanager
def uvicorn(folder, port):
    """Two workers, each with a runner."""
    command = [sys.executable, "-m", "uvicorn", "host:site", "--port", port, "--workers", 2]
    with (
        (folder / "log").open("w") as log,
        process(*command, cwd=folder, env=os.environ | SECRETS, stdout=log, stderr=log) as running,
    ):
        try:
            eventually(lambda: (folder / "log").read_text().count("startup complete") == 2)
            yield running
        finally:
            running.terminate()
            running.wait(60)
    log = (folder / "log").read_text()
    assert "Traceback" not in log and not any(secret in log for secret in SECRETS.values()), log[-3000:]


@pytest.fixture(scope="module")
def mounted(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mounted"), free_port()
    url = f"http://127.0.0.1:{port}{PREFIX}"
    (folder / "stipt.toml").write_text(f'public_url = "{url}"\n{CONFIG}{BACKUP}')
    (folder / "host.py").write_text(HOST)
    with uvicorn(folder, port) as running, App.from_file(folder / "stipt.toml") as app:
        yield Served(folder, url, app, running)


def from_both_workers(mounted, path, **options):
    """The statuses that they give."""
    statuses = {}

    def both_have_answered():
        for response in pool.map(lambda _: mounted.call(None, "GET", path, **options), range(6)):
            statuses.setdefault(response.headers["worker"], set()).add(response.status_code)
        return len(statuses) == 2

    with ThreadPoolExecutor(6) as pool:
        eventually(both_have_answered)
    return set.union(*statuses.values())


def test_the_api_names_its_own_addresses_with_the_prefix(mounted):
    origin = mounted.url.removesuffix(PREFIX)
    reminder = mounted.call("boss", "POST", "reminders", json={"text": "x", "delay": "1h"})
    for made in (mounted.watch("boss", signal=True), reminder):
        assert httpx2.get(origin + made.headers["location"], headers=BOSS).json()["id"] == made.json()["id"]
    assert mounted.call("ann", "GET", "/openapi.json").json()["servers"] == [{"url": PREFIX}]
    for path in ("nothing", "watches/w_0000000000000000"):
        hinted = re.search(r"/[\w/.]+", mounted.call("boss", "GET", path).json()["hint"])[0]
        assert httpx2.get(origin + hinted, headers=BOSS).is_success, hinted
    assert mounted.call("ann", "GET", "jobs").status_code == 403
    assert mounted.call("vic", "POST", "jobs/pay/pause").status_code == 403
    assert "stipt_runners 2.0" in mounted.call("vic", "GET", "/metrics").text
    assert mounted.call("boss", "GET", "jobs", headers={"Host": "other.example"}).status_code == 403


def test_pings_and_callbacks_arrive_and_their_keys_stay_out_of_the_access_log(mounted):
    ping = mounted.call("boss", "GET", "jobs/backup").json()["ping_url"]
    called = mounted.watch("ann", callback=True).json()
    assert httpx2.post(ping).text == "OK" and mounted.app.logs("backup")
    assert httpx2.post(called["callback_url"], content="done").json()["state"] == "completed"
    log = eventually(lambda: "/callback/" in (it := (mounted.folder / "log").read_text()) and it)
    assert f"{PREFIX}/ping/***" in log and ping[-36:] not in log and called["callback_url"][-48:] not in log


def test_the_mcp_client_waits_and_previews(mounted):
    async def story():
        async with connect(mounted, "http") as client:
            made = await use(client, "watch", signal=True, expires_in="1h")
            waiting = asyncio.create_task(use(client, "wait", id=made["id"]))
            assert (await use(client, "next", cron="0 9 * * *", tz="UTC"))["results"]
            mounted.app.resolve(made["id"], answer="yes")
            return await waiting

    assert run_beside_it(story())["answer"] == "yes"


def test_a_session_and_a_feed_key_open_every_worker_and_a_later_server(mounted, monkeypatch):
    signed_in = mounted.call(None, "POST", "/sign-in", data={"token": TOKENS["boss"]})
    assert signed_in.headers["location"] == f"{PREFIX}/"
    assert f"Path={PREFIX};" in signed_in.headers["set-cookie"]
    cookie = {"Cookie": signed_in.headers["set-cookie"].partition(";")[0]}
    page = mounted.call(None, "GET", "/jobs/pay", headers=cookie).text
    feed = re.search(rf'"{PREFIX}([^"]*\.ics[^"]*)"', page)[1]
    assert from_both_workers(mounted, "/watches", headers=cookie) == from_both_workers(mounted, feed) == {200}
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    with TestClient(mounted.app.asgi()) as later:
        assert later.get("/watches", headers=cookie).is_success and later.get(feed).is_success


def test_a_form_that_reaches_both_workers_at_once_acts_once(mounted):
    job = new_job(mounted)
    pages = post_at_once(mounted, "trigger", form_of(mounted, f"/jobs/{job}", "trigger"), 16)
    assert len(mounted.app.logs(job)) == 1 and sum("has already triggered" in each for each in pages) == 15


def test_a_browser_never_leaves_the_prefix(mounted, page):
    strays = []
    page.on("request", lambda it: it.url.startswith(mounted.url) or strays.append(it.url))
    page.on("response", lambda it: it.status == 404 and strays.append(it.url))
    page.goto(mounted.url)
    page.get_by_label("Token").fill(TOKENS["boss"])
    page.get_by_role("button").click()
    page.get_by_role("link", name="pay").click()
    page.get_by_role("button", name="Pause", exact=True).click()
    page.get_by_role("button", name="Resume", exact=True).click()
    page.locator("td.fires a").first.click()
    expect(page.locator("h1")).to_contain_text("pay")
    page.get_by_role("link", name="Playground").click()
    expect(page.get_by_role("link", name="Playground")).to_have_attribute("aria-current", "page")
    page.get_by_label("Schedule").fill("nonsense")
    expect(page.locator("#result")).to_contain_text("nonsense")
    asked, link = mounted.ask_a_person(choices=["Ship"])
    page.goto(mounted.url + link)
    page.get_by_role("button", name="Ship").click()
    expect(page.get_by_role("status")).to_contain_text("has been answered")
    lists = ("/jobs", "/jobs/pay/deliveries", "/problems", "/watches", "/inbox", "/history", "/tonight")
    for path in ("/", "/jobs/pay", f"/watches/{asked}", "/do/pause?subject=pay", *lists):
        page.goto(mounted.url + path)
        addresses = re.findall(r'(?:href|src|action)="([^"#]+)"', page.content())
        strays += [each for each in addresses if not each.startswith(f"{PREFIX}/")]
    assert strays == []


@pytest.fixture
def app(tmp_path):
    """With no runner."""
    (tmp_path / "stipt.toml").write_text(f'[tokens]\nboss = {{ token = "{TOKENS["boss"]}", admin = true }}\n')
    with App.from_file(tmp_path / "stipt.toml") as app:
        yield app


@pytest.mark.filterwarnings("ignore:The `root_path` parameter is deprecated")
@pytest.mark.parametrize(("of_server", "of_site"), [("/edge", ""), ("", "/edge")])
def test_behind_a_root_path_links_are_built_on_the_address_in_use(app, of_server, of_site):
    site = FastAPI(root_path=of_site)
    site.mount("/stipt", app.asgi())
    with TestClient(site, "https://testserver", root_path=of_server, headers=BOSS) as client:
        made = client.post("/edge/stipt/api/v1/watches", json={"callback": True, "expires_in": "1h"})
        assert made.headers["location"] == f"/edge/stipt/api/v1/watches/{made.json()['id']}"
        assert made.json()["callback_url"].startswith("https://testserver/edge/stipt/callback/")
        assert client.get("/edge/stipt/static/style.css").is_success
        signed_in = client.post("/edge/stipt/sign-in", data={"token": TOKENS["boss"]}, follow_redirects=False)
        assert "Secure" in signed_in.headers["set-cookie"]


@pytest.mark.filterwarnings("ignore:The `root_path` parameter is deprecated")
def test_behind_a_proxy_that_strips_the_root_path_of_fastapi(app):
    site = FastAPI(root_path="/edge")
    site.mount("/stipt", app.asgi())
    assert '"/edge/stipt/watches"' in TestClient(site).get("/stipt/", headers=BOSS).text


def test_with_no_runner_it_follows_the_config_on_any_event_loop(app, tmp_path):
    client, config = TestClient(app.asgi(), headers=BOSS), tmp_path / "stipt.toml"
    good = config.read_text()
    for text, status in ((good, 200), ("[tok", 200), ("", 200), (good.replace("admin-", "another-"), 401)):
        config.write_text(text)
        assert client.get("/api/v1/inbox?for=10ms").status_code == status, text


def test_with_no_tokens_nothing_opens_and_health_is_that_of_the_ledger(tmp_path):
    with App("plain", database=tmp_path / "a.db") as app, TestClient(app.asgi()) as client:
        for path in ("/", "/api/v1/jobs"):
            refused = client.get(path)
            assert refused.status_code == 401 and "[tokens]" in refused.text
        assert client.get("/healthz").json() == {"ok": True}
        app.move(tmp_path / "b.db")
        assert client.get("/healthz").status_code == 503


def test_the_host_s_own_user_is_nobody_here(app):
    async def site(scope, receive, send):
        await stipt(scope | {"user": "somebody"}, receive, send)

    stipt = app.asgi()
    refused = TestClient(site).get("/")
    assert refused.status_code == 401 and "Playground" not in refused.text


@pytest.mark.slow
def test_a_feed_outlives_a_runner_that_made_its_own_token(tmp_path):
    with serve(tmp_path, BACKUP) as first:
        token = first.process.stdout.readline().strip().rpartition("=")[2]
        feed = re.search(r'"([^"]*\.ics[^"]*)"', first.call(token, "GET", "/jobs/backup").text)[1]
    with serve(tmp_path, BACKUP) as second:
        assert second.call(None, "GET", feed).is_success


@pytest.mark.slow
@pytest.mark.parametrize("call", ["App.from_file().run({})", "asyncio.run(AsyncApp.from_file().run({}))"])
def test_a_program_serves_while_it_runs(app, tmp_path, call):
    port = free_port()
    code = "import asyncio; from stipt import App, AsyncApp; " + call.format(f"listen='127.0.0.1:{port}'")
    with process(sys.executable, "-c", code, cwd=tmp_path) as running:
        eventually(lambda: listens(port))
        status = httpx2.get(f"http://127.0.0.1:{port}/api/v1/status", headers=BOSS, timeout=60).json()
        assert [runner["pid"] for runner in status["runners"]] == [running.pid]
        running.terminate()
        running.wait(60)
    assert app.status().runners == []


def test_a_run_that_is_cancelled_or_refused_gives_its_address_back(app, tmp_path):
    listen = f"127.0.0.1:{(port := free_port())}"

    async def story():
        async with AsyncApp.from_file(tmp_path / "stipt.toml") as other, httpx2.AsyncClient() as http:
            running = asyncio.create_task(other.run(listen=listen))
            await asyncio.to_thread(eventually, lambda: listens(port))
            assert (await http.get(f"http://{listen}/healthz", timeout=60)).is_success
            with pytest.raises(StiptError, match="give `listen` another address"):
                await other.run(listen=listen)
            running.cancel()
            await asyncio.wait([running])

    run_beside_it(story())
    with (
        App("x", database=tmp_path / "x.db", alerts=["nobody"]) as broken,
        pytest.raises(StiptError, match="no destination"),
    ):
        run_beside_it(asyncio.to_thread(broken.run, listen=listen))
    assert not listens(port)
    with pytest.raises(StiptError, match="exclude each other"):
        app.run(once=True, listen=listen)
