"""Chains of jobs in a `World`. Each job has a mailbox of its own name."""

import pytest

from stipt.timeline.durations import DAY, parse_duration
from stipt.timeline.instants import format_instant

LOAD = """
kairos = "bizDay |> at(T05:00)"
tz = "UTC"
calendar = "holidays:GB-ENG?through=2099"
"""
FILE = 'wait_for = { glob = "in/BANK_{date:%Y%m%d}*.csv", every = "1m" }\nwait_until = "06:00"\n'


def daily(time, tz="UTC"):
    hour, minute = time.split(":")
    return f'cron = "{int(minute)} {int(hour)} * * *"\ntz = "{tz}"\n'


def after(*jobs):
    return f"after = {list(jobs)}\n"


class Chains:
    """A world, and short ways to set up jobs and to see what they did."""

    def __init__(self, world):
        self.world = world
        world.hears_at_once, world.beat = True, "2h"

    def jobs(self, takes="1m", **settings):
        """The config of some jobs, whose calls take so long unless a test says otherwise."""
        for name in settings.keys() - self.world.boxes.keys():
            self.world.boxes[name].takes, self.world.boxes[name].timeout = parse_duration(takes), DAY
        return "".join(f'[jobs.{name}]\nto = ["{name}"]\n{text}\n' for name, text in settings.items())

    def __getitem__(self, job):
        return self.world.boxes[job]

    def drop(self, name, text="1,2,3\n"):
        (folder := self.world.folder / "in").mkdir(exist_ok=True)
        (folder / name).write_text(text)
        return str(folder / name)

    def starts(self, job):
        """When each of a job's calls began, as a time of day."""
        return [format_instant(each.at)[11:16] for each in self[job].arrivals]

    def states(self, job):
        """Those of its deliveries, oldest first."""
        return [each.state for each in reversed(self.world.app.logs(job, limit=1000))]

    def last(self, job):
        return self.world.app.logs(job)[0]

    def alerts(self, event=None):
        """The event and job of each alert or, for one event, their texts."""
        sent = [each.message for each in self.world.ops.arrivals]
        if event:
            return [each["text"] for each in sent if each["event"] == event]
        return [(each["event"], each["job"]) for each in sent]

    def alerted_at(self, event):
        return [
            format_instant(it.at)[11:16] for it in self.world.ops.arrivals if it.message["event"] == event
        ]

    def why(self, job, when):
        return " ".join(self.world.app.why(job, when).notes)


@pytest.fixture
def chains(world):
    return Chains(world)
