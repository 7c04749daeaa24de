"""Runs one fuzzer under Atheris, and keeps an input for each place at which it finds a fault.

A fault is any exception but a `StiptError`, a warning, or an input that takes too much time or memory.
"""

import io
import os
import random
import re
import resource
import signal
import sys
import time
import traceback
import warnings
from contextlib import redirect_stderr
from pathlib import Path

import atheris

from fuzz import TooSlow

CACHE = Path(".fuzz_cache")
SLOW_SECONDS = 10
MEMORY = 4_000_000_000
LONGEST_INPUT = 16_384

_WORD = re.compile(rb"[A-Za-z_]+|[0-9]+|\s+|.", re.DOTALL)
_NUMBERS = [b"%d" % number for number in (0, 1, -1, 31, 60, 366, 9999, 10**6, 2**31, 2**53, 2**63, 10**30)]
_ODD = [text.encode() for text in ("0001", "0.5", "1e999", "nan", "²", "٣", "\\ud83d", "\0", "9" * 5000)]


def _too_slow(*_):
    raise TooSlow


class Run:
    def __init__(self, name, target, seeds, seconds):
        self.name, self.target, self.seconds = name, target, seconds
        self.texts = [_WORD.findall(seed) for seed in seeds if seed]
        self.began, self.executions, self.found = time.monotonic(), 0, set()

    def execute(self, data):
        from stipt.errors import StiptError

        self.executions += 1
        signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
        try:
            self.target(data)
        except StiptError as error:
            error.render()
        except (Exception, TooSlow) as error:
            self._keep(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if (spent := time.monotonic() - self.began) > self.seconds:
            times = f"{spent:.0f} s ({sum(os.times()[:4]):.0f} s of processor time)"
            print(f"{self.name}: {self.executions:,} inputs in {times}, {len(self.found)} findings")
            sys.stdout.flush()
            os._exit(bool(self.found))  # libFuzzer takes any exception for a crash.

    def mutate(self, data, longest, seed):
        """Changes whole words more often than bytes, so that most inputs get past the syntax."""
        rng, words = random.Random(seed), _WORD.findall(data)
        if not words or rng.random() < 0.25:
            return atheris.Mutate(data, longest)
        other, at = rng.choice(self.texts), rng.randrange(len(words))
        start = rng.randrange(len(other))
        numbers = [place for place, word in enumerate(words) if word.isdigit()]
        match rng.randrange(6):
            case 0 | 1 if numbers:
                words[rng.choice(numbers)] = rng.choice(_NUMBERS + _ODD)
            case 2:
                words[at : at + rng.randrange(8)] = other[start : start + rng.randrange(24)]
            case 3:
                words[at:at] = words[at : at + rng.randrange(1, 12)] * rng.choice((1, 1, 2, 300, 3000))
            case _:
                alike = [word for word in other if word.isalpha() == words[at].isalpha()]
                words[at] = rng.choice(alike or other)
        return b"".join(words)[:longest]

    def _keep(self, data, error):
        frames = [each for each in traceback.extract_tb(error.__traceback__) if "/stipt/" in each.filename]
        place = f"{Path(frames[-1].filename).stem}-{frames[-1].lineno}" if frames else "outside"
        path = CACHE / f"{self.name}-{type(error).__name__}-{place}"
        if path not in self.found:
            self.found.add(path)
            path.write_bytes(data)
            print(f"{path}: {error!a:.200}", flush=True)


def main(name, seconds):
    with atheris.instrument_imports(include=["stipt"]), redirect_stderr(io.StringIO()):
        from fuzz import seeds, targets
    examples = getattr(seeds, name)()
    (corpus := CACHE / "corpus" / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(examples):
        (corpus / f"seed-{number}").write_bytes(seed)
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, _too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    run = Run(name, targets.TARGETS[name], examples, int(seconds))
    flags = [f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={CACHE}/{name}-", "-verbosity=0"]
    atheris.Setup(
        [name, *flags, "-rss_limit_mb=0", "-report_slow_units=1200", str(corpus)],
        run.execute,
        custom_mutator=run.mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
