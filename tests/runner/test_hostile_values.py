"""Hostile values through every entrance, beside a job that must not notice them.

STIPT_TEST_SEEDS sets how many seeds are tried.
"""

import asyncio
import json
import os
import random
import sys
from contextlib import suppress

import pytest

from stipt import Schedule, StiptError
from tests.support.world import job

pytestmark = pytest.mark.slow

TEXTS = (
    *("", " ", "\0", "a\0b", "cut \ud83d", "\udcff", "\ufeff", "\r\n", "\x1b[2J", "\u202e", "💥" * 300),
    *(
        "%s %(x)s {x} {",
        "${UNSET}",
        "'; drop table stipt_watches; --",
        "x" * 300_000,
        "9" * 5000,
        "-1",
        "1e999",
    ),
    *(
        "[" * 50_000,
        '{"done": "\\ud83d\\u0000"}',
        '{"done": NaN, "share": 1e999}',
        '{"share": %s}' % ("9" * 400),
    ),
)
RETRY_AFTERS = (
    *("9" * 20, "9" * 5000, "-5", "1e9", "²", "0", "", "soon", "Sun Nov  6 08:49:37 1994"),
    *("Fri, 31 Dec 9999 23:59:59 GMT", "Fri, 31 Dec 9999 23:59:59 -2359", "Mon, 01 Jan 0001 00:00:00 +2359"),
    "Fri, 31 Dec 99999999999999999999 23:59:59 GMT",
)
CONDITIONS = (
    *({}, {}, {"until": "done"}, {"until_output": ".*finished"}, {"progress": "share"}),
    *({"until": "ceil(share)"}, {"fail_if": "to_number(done) > `1`"}, {"until": "sort(@)[::`0`]"}),
    *({"until": "abs(share) > `0`", "progress": "avg([share])"}, {"until_output": "(?:a{1000}){1000}"}),
)
CONFIG = """
[destinations.hook]
webhook = "{url}/hook"
idempotent = true
[destinations.plain]
python = "tests.runner.test_hostile_values:misbehave"
[destinations.coroutine]
python = "tests.runner.test_hostile_values:misbehave_later"
[destinations.command]
run = "cat hostile.bin; cat hostile.bin >&2; exit 3"
[jobs.exposed]
cron = "*/30 * * * * *"
tz = "UTC"
lookback = "20s"
to = ["hook", "plain", "coroutine", "command"]
"""
EVERY_10S = Schedule.cron("*/10 * * * * *", tz="UTC")
dice = random.Random()


class Unspeakable(Exception):
    def __str__(self):
        raise SystemExit(1)

    __repr__ = __str__


def misbehave(_):
    text = dice.choice(TEXTS)
    circle = []
    circle.append(circle)
    deed = dice.choice(
        [
            *(
                asyncio.CancelledError(),
                KeyboardInterrupt(),
                SystemExit(text),
                GeneratorExit(),
                StopIteration(),
            ),
            *(Unspeakable(), ValueError(text), MemoryError(), BaseExceptionGroup(text, [SystemExit()])),
            *(StiptError(text), TimeoutError(), None, None, text, {text: text}, circle, [Unspeakable()]),
            *(float("nan"), 10**5000, b"\xff\0", {(1, 2): 3}),
        ]
    )
    if isinstance(deed, BaseException):
        raise deed
    return deed


async def misbehave_later(argument):
    await asyncio.sleep(0)
    if dice.random() < 0.2:
        asyncio.current_task().cancel()
        await asyncio.sleep(0)
    return misbehave(argument)


def hostile_bytes():
    return dice.choice([dice.randbytes(2000), dice.choice(TEXTS).encode(errors="surrogatepass")])


def hostile_response(_):
    body = dice.choice(TEXTS).encode(errors="replace").decode()
    status = dice.choice([200, 202, 204, 302, 400, 404, 429, 500, 503, 503, 999])
    return (
        status,
        body,
        {"Retry-After": dice.choice(RETRY_AFTERS), "Content-Type": "text/x; charset=nonsense"},
    )


def hostile_watch(url):
    probe = dice.choice(
        [
            *(
                {"http": f"{url}/probe"},
                {"file": "hostile.bin"},
                {"file": dice.choice(TEXTS)},
                {"signal": True},
            ),
            *({"python": misbehave}, {"python": misbehave_later}, {"run": "cat hostile.bin"}),
            *({"run": ["printf", dice.choice(TEXTS)]}, {"run": "cat hostile.bin >&2; exit 9"}),
            {"run": "date +%N", "check": [sys.executable, "-Sc", "open(1, 'wb').write(b'\\0\\xff')"]},
            {"http": f"{url}/probe", "headers": {"X-Odd": dice.choice(TEXTS)}},
        ]
    )
    conditions = {} if "signal" in probe else dice.choice(CONDITIONS)
    named = {key: dice.choice(TEXTS) for key in ("name", "key") if dice.random() < 0.2}
    return {
        "expires_in": "40s",
        "linger": "20s",
        "reply_to": ["hook", "inbox:copy"],
        **probe,
        **conditions,
        **named,
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("STIPT_TEST_SEEDS", 2))))
def test_a_ticking_job_misses_no_point_and_every_watch_ends(world, receiver, seed):
    dice.seed(seed)
    receiver.answer = hostile_response
    config = job("tick", "*/5 * * * * *", 'catch_up = "all"') + CONFIG.format(url=receiver.url)

    @world.story("2026-03-02T09:00:01", config, beat="5s")
    async def _():
        made = []
        async with world.running():
            for _ in range(12):
                (world.folder / "hostile.bin").write_bytes(hostile_bytes())
                for _ in range(5):
                    with suppress(StiptError):
                        made.append(world.watch(**hostile_watch(receiver.url)))
                for act in (
                    lambda: world.app.resolve(dice.choice(made), answer=dice.choice(TEXTS)),
                    lambda: world.app.show(dice.choice(TEXTS)),
                    lambda: world.app.trigger(dice.choice(TEXTS)),
                    lambda: world.app.dismiss(dice.choice(TEXTS)),
                    lambda: world.app.why(dice.choice(TEXTS), dice.choice(TEXTS)),
                    lambda: world.app.put_job("put", EVERY_10S, to="other", data=dice.choice(TEXTS)),
                ):
                    with suppress(StiptError, IndexError):
                        act()
                await world.sleep("5s")
            await world.until("09:02:21")
        assert world.verdicts("tick") == {"delivered": 28}
        assert len(made) > 30 and not world.app.watches(state="waiting")
        endings = {
            report.watch.id for report in world.app.inbox("copy") if report.event == report.watch.state
        }
        assert endings == set(made)
        assert not [text for text in world.ops.field("text") if "cannot record" in text]
        for view in (*world.app.watches(), *world.app.logs("exposed"), world.app.status()):
            assert "broke down" not in json.dumps(json.loads(view.model_dump_json()))
