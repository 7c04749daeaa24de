"""Measured deadlines against log-normal durations, with each expiry fed back as "at least this long"."""

from math import exp
from random import Random
from statistics import NormalDist, mean, median
from typing import NamedTuple

from benchmarks.report import heading, row
from stipt.rules.estimate import Measurement, estimate

SIGMAS = (0.25, 0.5, 1.0)
USUAL = 600_000
SAMPLES = 20


class Trial(NamedTuple):
    expired: float
    median_over_p95: float
    expired_after_slowing: float


def trial(sigma: float, histories: int) -> Trial:
    """Each history learns from 20 waits and is judged on 20. Then the work is thrice as slow, likewise."""
    random, expired, deadlines = Random(1), {1: [], 3: []}, []
    for _ in range(histories):
        history = [Measurement(round(USUAL * random.lognormvariate(0, sigma)))]
        for slowdown in expired:
            for wait in range(2 * SAMPLES):
                allowed, took = (
                    estimate("work", history).allow,
                    slowdown * USUAL * random.lognormvariate(0, sigma),
                )
                history.append(Measurement(round(min(took, allowed)), took <= allowed))
                if wait >= SAMPLES:
                    expired[slowdown].append(took > allowed)
                    deadlines += [allowed] * (slowdown == 1)
    p95 = USUAL * exp(sigma * NormalDist().inv_cdf(0.95))
    return Trial(mean(expired[1]), median(deadlines) / p95, mean(expired[3]))


def main() -> None:
    heading("Measured deadlines")
    for sigma in SIGMAS:
        expired, ratio, slowed = trial(sigma, 500)
        ours = f"{expired:.1%} expire at {ratio:.1f}× the true p95; {slowed:.1%} once 3× slower"
        row(f"σ = {sigma}", ours, "", "5%, 3×; 5%", max(expired, slowed) < 0.05 and ratio < 3)


if __name__ == "__main__":
    main()
