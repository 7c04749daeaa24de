"""`at_risk` over simulated nights: the real runner, with log-normal arrivals and durations."""

from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.harness import scratch
from benchmarks.report import heading, row
from stipt.timeline.durations import DAY, MINUTE
from stipt.timeline.instants import format_instant
from tests.support.chains import Chains, after, daily
from tests.support.world import ANSWERS, World, at

NIGHTS = 200
FIRST = at("2027-01-01T05:00")
ALLOWED = 150
"""Minutes from 05:00 to the report's `finish_by`."""
PROBE = "tests.support.world:probe"


class Scene(NamedTuple):
    """The medians in minutes, and the σ of the arrival and of the durations."""

    arrival: int
    load: int
    report: int
    arrival_sigma: float
    sigma: float


SCENES = {"usual": Scene(15, 55, 35, 1.0, 0.2), "tight": Scene(20, 70, 40, 0.8, 0.25)}


class Tally(NamedTuple):
    caused: int
    """The misses on nights when the load ended too late for a report of the median duration."""
    warned: int
    lead: float
    on_time: int
    false_alarms: int


def nights(folder: Path, scene: Scene, count: int = NIGHTS, seed: int = 1) -> Tally:
    random, chains = Random(seed), Chains(world := World(folder, f"sqlite:///{folder}/stipt.db"))
    load = daily("05:00") + f'wait_for = {{ python = "{PROBE}", every = "2m" }}\nwait_until = "20h"\n'
    config = chains.jobs(load=load, report=after("load") + f'finish_by = "{ALLOWED}m"')
    leads, on_time, false_alarms = [], 0, 0

    def minutes(usual: int, sigma: float) -> int:
        return round(min(usual * random.lognormvariate(0, sigma), 600) * MINUTE)

    @world.story(format_instant(FIRST - MINUTE), config, beat="1d")
    async def _() -> None:
        nonlocal on_time, false_alarms
        async with world.running():
            for point in range(FIRST, FIRST + count * DAY, DAY):
                comes_at, finish_by = (
                    point + minutes(scene.arrival, scene.arrival_sigma),
                    point + ALLOWED * MINUTE,
                )
                ANSWERS[PROBE] = lambda comes_at=comes_at: world.clock.now() >= comes_at
                for job in ("load", "report"):
                    chains[job].takes = minutes(getattr(scene, job), scene.sigma)
                await world.clock.sleep_until(point + DAY - MINUTE)
                started_at = chains["report"].arrivals[-1].at
                alerts = (each for each in world.ops.arrivals if each.message["event"] == "at_risk")
                warned_at = next((each.at for each in alerts if each.at >= point), None)
                if started_at + chains["report"].takes <= finish_by:
                    on_time, false_alarms = on_time + 1, false_alarms + (warned_at is not None)
                elif started_at + scene.report * MINUTE > finish_by:
                    leads.append(0 if warned_at is None else (finish_by - warned_at) / MINUTE)

    return Tally(len(leads), sum(lead >= 15 for lead in leads), median(leads or [0]), on_time, false_alarms)


def main() -> None:
    heading(f"`at_risk` over {NIGHTS} nights")
    for name, scene in SCENES.items():
        with scratch() as folder:
            caused, warned, lead, on_time, false = nights(folder, scene)
        ours = f"{warned} of {caused} misses, {lead:.0f} min ahead; {false} of {on_time} nights on time"
        row(f"{name}: {scene}", ours, "", "90%; 5%", warned >= 0.9 * caused and false < 0.05 * on_time)


if __name__ == "__main__":
    main()
