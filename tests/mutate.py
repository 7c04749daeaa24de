"""Mutation testing: change the rules in one small way at a time, and see whether `tests/rules` notices.

    python -m tests.mutate [--workers N] [MODULE ...]

The changes are those of mutmut's operators, and `min` for `max`. mutmut's own runner is not used, as it
passes over decorated functions, properties, constants and the defaults of fields. Here each mutant is
imported from memory by a forked process, so these are covered, and no source file is ever written.

Not mutated: annotations, `Literal` lists, decorators and their arguments, docstrings, and the fixed text of
f-strings. No statement is removed, and a regular expression changes only as any string does. A mutant that
cannot be imported is left out of the score. One that only passes None or drops an argument does count, and
dies easily, so read the survivors and not just the score.
"""

import argparse
import ast
import difflib
import gc
import importlib
import os
import resource
import signal
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from enum import IntEnum
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import NamedTuple

import libcst as cst
import libcst.matchers as matchers
import pytest
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

ROOT = Path(__file__).parents[1]
RULES, TESTS = ROOT / "src/stipt/rules", ROOT / "tests/rules"
PASS_MARK = 0.9
CPU_SECONDS = 3
"""For a mutant's tests, beyond which it is taken to hang. A busy machine does not use these up."""
MOST_MEMORY = 4 << 30
LOADED_ONCE = ("stipt.plans.build", "stipt.plans.cron", "jmespath", "regex")
"""What the tests import that does not depend on the rules."""

LITERAL = matchers.Subscript(matchers.Name("Literal"))
NOT_MUTATED = matchers.Annotation() | matchers.Decorator() | matchers.Assign(value=LITERAL)


class Fate(IntEnum):
    """The exit status of a mutant's process."""

    SURVIVED = 10
    KILLED = 11
    UNIMPORTABLE = 12
    HUNG = -signal.SIGPROF


class Mutant(NamedTuple):
    path: Path
    source: str

    def diff(self):
        before, after = self.path.read_text().splitlines(), self.source.splitlines()
        _, _, hunk, *lines = difflib.unified_diff(before, after, n=0, lineterm="")
        place = f"{self.path.relative_to(ROOT)}:{hunk.split()[1][1:].partition(',')[0]}"
        return "\n".join([place, *(f"  {line[0]} {line[1:].strip()}" for line in lines)])


def swap_min_and_max(name):
    if other := {"min": "max", "max": "min"}.get(name.value):
        yield name.with_changes(value=other)


OPERATORS = [*((kind, operator) for kind, _, operator in mutation_operators), (cst.Name, swap_min_and_max)]


def mutable_nodes(node):
    if not matchers.matches(node, NOT_MUTATED):
        yield node
        for child in node.children:
            yield from mutable_nodes(child)


def mutants_of(path):
    source = path.read_text()
    wrapper = MetadataWrapper(cst.parse_module(source))
    module, spans = wrapper.module, wrapper.resolve(WhitespaceInclusivePositionProvider)
    lines = source.splitlines(keepends=True)

    def replaced(node, changed):
        span = spans[node]
        start, end = (sum(map(len, lines[: at.line - 1])) + at.column for at in (span.start, span.end))
        if source[start:end] == module.code_for_node(node):
            return source[:start] + module.code_for_node(changed) + source[end:]
        return module.deep_replace(node, changed).code  # Much slower, but it gets the indentation right.

    sources = (
        replaced(node, changed)
        for node in mutable_nodes(module)
        for kind, operator in OPERATORS
        if isinstance(node, kind)
        for changed in operator(node)
    )
    return [Mutant(path, each) for each in dict.fromkeys(sources) if each != source]


def dotted_name(module):
    return ".".join(module.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")


@cache
def imported_by(path):
    """The dotted name of all that a file imports with `from`, and of where that comes from."""
    found = [node for node in ast.parse(path.read_text()).body if isinstance(node, ast.ImportFrom)]
    names = {f"{node.module}.{each.name}" for node in found for each in node.names}
    return names | {node.module for node in found}


@cache
def tests_of(module):
    """The files in `tests/rules` that import it, its namesake in the same room first."""
    namesake = TESTS / module.relative_to(RULES).with_name(f"test_{module.name}")
    found = [path for path in TESTS.rglob("test_*.py") if dotted_name(module) in imported_by(path)]
    return sorted(found, key=lambda path: (path != namesake, path))


class Importer(SourceFileLoader):
    """Gives a mutant to whoever imports its module."""

    def __init__(self, mutant):
        super().__init__(dotted_name(mutant.path), str(mutant.path))
        self._source = mutant.source

    def find_spec(self, name, path, target=None):
        return spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, name):
        return compile(self._source, self.path, "exec")


class Trials:
    """A pytest plugin that, in place of collecting, forks a process to test each mutant."""

    def __init__(self, paths, workers):
        self._paths, self._workers = paths, workers
        self.fates = {}

    def pytest_collection(self, session):
        for path in self._paths:
            mutants = mutants_of(path)
            if not mutants:
                continue
            if not tests_of(path):
                pytest.exit(f"no file in tests/rules imports {dotted_name(path)}", 2)
            gc.freeze()
            if next(self._try(session, [Mutant(path, path.read_text())]))[1] is not Fate.SURVIVED:
                pytest.exit(
                    f"the tests of {dotted_name(path)} must first pass, without conftest.py",
                    2,
                )
            fates = self.fates[str(path.relative_to(RULES).with_suffix(""))] = Counter()
            for mutant, fate in self._try(session, mutants):
                fates[fate] += 1
                if fate is Fate.SURVIVED:
                    print(mutant.diff(), flush=True)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(Fate.KILLED)

    def pytest_collectreport(self, report):
        if report.failed:
            os._exit(Fate.KILLED)

    def _try(self, session, mutants):
        waiting, running = mutants[::-1], {}
        while waiting or running:
            if waiting and len(running) < self._workers:
                mutant = waiting.pop()
                if not (pid := os.fork()):
                    try:
                        os._exit(self._test(session, mutant))
                    finally:
                        os._exit(1)
                running[pid] = mutant
            else:
                pid, status = os.wait()
                yield running.pop(pid), Fate(os.waitstatus_to_exitcode(status))

    def _test(self, session, mutant):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        with suppress(ValueError):  # macOS has no such limit.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
        sys.meta_path.insert(0, importer := Importer(mutant))
        try:
            module = importlib.import_module(importer.name)
        except Exception:
            return Fate.UNIMPORTABLE
        assert module.__loader__ is importer, "the module had been imported before it was mutated"
        for path in tests_of(mutant.path):
            items = session.perform_collect([str(path)])
            for item, following in zip(items, [*items[1:], None], strict=False):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        return Fate.SURVIVED


def score(fates):
    caught = fates[Fate.KILLED] + fates[Fate.HUNG]
    return caught / (caught + fates[Fate.SURVIVED]) if fates[Fate.SURVIVED] else 1


def by_room(fates):
    rooms = defaultdict(Counter)
    for name, counts in fates.items():
        if room := name.rpartition("/")[0]:
            rooms[f"{room}/"] += counts
    return rooms


def print_scores(rows):
    print(f"\n{'':24}{''.join(f'{fate.name.lower():>14}' for fate in Fate)}{'score':>9}")
    for name, fates in rows.items():
        print(f"{name:24}{''.join(f'{fates[fate]:14}' for fate in Fate)}{score(fates):9.1%}")


def modules_named(name):
    """By file name, or by the path of a module or package below `rules/`."""
    name = name.removesuffix(".py").replace(".", "/").removeprefix("src/stipt/rules/")
    return [*RULES.rglob(f"{name}.py"), *RULES.glob(f"{name}/**/*.py")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "modules",
        nargs="*",
        metavar="MODULE",
        help="such as `budget`, `jobs/alerts` or `watches`; by default, all",
    )
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="by default, one for each core")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.modules if not modules_named(name)]:
        parser.error(f"there is no module `{unknown[0]}` in {RULES.relative_to(ROOT)}")
    paths = {path for name in arguments.modules for path in modules_named(name)} or RULES.rglob("*.py")

    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in LOADED_ONCE:
        importlib.import_module(name)
    trials = Trials(sorted(paths), max(arguments.workers, 1))
    options = ["-c", os.devnull, f"--rootdir={ROOT}", "--noconftest", "--assert=plain", "--capture=no"]
    options += ["--import-mode=importlib", *(f"-pno:{each}" for each in ("terminal", "cacheprovider"))]
    if (status := pytest.main(options, [trials])) != pytest.ExitCode.NO_TESTS_COLLECTED:
        return status
    total = sum(trials.fates.values(), Counter())
    print_scores({**trials.fates, **by_room(trials.fates), "all": total})
    return 0 if score(total) >= PASS_MARK else 1


if __name__ == "__main__":
    sys.exit(main())
