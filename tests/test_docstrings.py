"""Every public name is in the reference and has an example, and each example runs in a scratch folder.

A method's example continues from that of its class. A result's example is that of a method that returns it.
"""

import ast
import doctest
import inspect
import json
import re
import subprocess
import sys
import typing
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import pytest

import stipt
import stipt.testing
from stipt import App, AsyncApp, Points, Schedule

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "docs" / f"python-{page}.md" for page in ("app", "schedule", "types")]
DIRECTIVE = re.compile(r"^\.\. auto\w+:: (\S+)\n((?: +:.*\n)*)", re.MULTILINE)
NAMES = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (stipt, stipt.testing)
    for name in module.__all__
}
# Their libraries may be absent, so these are read and not imported. Only those libraries call their methods.
ADAPTERS = {
    "stipt.integrations.airflow.StiptTimetable": "airflow.py",
    "stipt.integrations.apscheduler.StiptTrigger": "apscheduler.py",
    "stipt.integrations.django": "django/__init__.py",
}


def function_of(member):
    return member.func if isinstance(member, cached_property) else getattr(member, "fget", member)


def methods_of(owner):
    """The methods and properties that Stipt itself gives a class."""
    members = {name: function_of(each) for name, each in inspect.getmembers(owner) if name[0] != "_"}
    return {name: each for name, each in members.items() if each.__module__.startswith("stipt.")}


OWNERS = (App, AsyncApp, Schedule, Points)
METHODS = {
    f"stipt.{owner.__name__}.{name}": (owner, method)
    for owner in OWNERS
    for name, method in methods_of(owner).items()
}


def has_example(thing):
    return ">>> " in (thing.__doc__ or "")


def examples():
    """Each name with the text to run. What `AsyncApp` takes over from `App` is run once, for `App`."""
    found = {name: inspect.getdoc(thing) for name, thing in NAMES.items() if has_example(thing)}
    shared = {method.__doc__ for method in methods_of(App).values()}
    for name, (owner, method) in METHODS.items():
        if not (owner is AsyncApp and method.__doc__ in shared):
            found[name] = f"{inspect.getdoc(owner)}\n\n{inspect.getdoc(method)}"
    return found


def types_in(hint, found):
    """Add to `found` all that a value of this type may hold."""
    if isinstance(hint, list) or hint in found:
        return
    found.append(hint)
    parts = list(typing.get_args(hint))
    if inspect.isclass(hint) and hint.__module__.startswith("stipt."):
        parts += typing.get_type_hints(hint).values()
    for part in parts:
        types_in(part, found)


def test_every_public_name_is_in_the_reference():
    listed = dict(DIRECTIVE.findall("".join(page.read_text(encoding="utf-8") for page in PAGES)))

    def with_all_members(name):
        return ":members:\n" in listed.get(name, "")

    assert [name for name in [*NAMES, *ADAPTERS] if name not in listed] == []
    assert [
        name for name in METHODS if not (name in listed or with_all_members(name.rsplit(".", 1)[0]))
    ] == []
    results = [name for name, thing in NAMES.items() if inspect.isclass(thing) and not has_example(thing)]
    assert [name for name in results if not with_all_members(name)] == []


def test_every_adapter_is_known_here():
    found = {path.stem for path in (ROOT / "src/stipt/integrations").iterdir() if path.name[0] not in "_."}
    assert found == {name.split(".")[2] for name in ADAPTERS}


def test_every_public_name_has_an_example():
    assert [name for name, (_, method) in METHODS.items() if not has_example(method)] == []
    shown = []
    # No signature names these two: `destination` shows a message, and `simulate` a failure.
    for hint in (stipt.Message, stipt.testing.Failure):
        types_in(hint, shown)
    for function in [stipt.testing.simulate, *(method for _, method in METHODS.values())]:
        types_in(typing.get_type_hints(function).get("return"), shown)
    assert [name for name, thing in NAMES.items() if not (has_example(thing) or thing in shown)] == []


@pytest.fixture(scope="module")
def signing_key():
    made = subprocess.check_output([sys.executable, "-m", "stipt", "keygen", "shop.example.com", "--json"])
    return json.loads(made)["signing_key"]


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_its_example_runs(name, tmp_path, monkeypatch, request):
    text, report = examples()[name], []
    monkeypatch.chdir(tmp_path)
    if "STIPT_SEAL_KEY" in text:
        monkeypatch.setenv("STIPT_SEAL_KEY", request.getfixturevalue("signing_key"))
    example = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not result.failed, "".join(report)


@pytest.mark.slow
@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapters_example_runs(name, tmp_path, monkeypatch):
    """In a process of its own, since Django can be set up only once."""
    _, _, library, *inside = name.split(".")
    node = ast.parse((ROOT / "src/stipt/integrations" / ADAPTERS[name]).read_text(encoding="utf-8"))
    if inside:
        (node,) = (each for each in node.body if getattr(each, "name", None) == inside[0])
    text = ast.get_docstring(node)
    assert ">>> " in text
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    (tmp_path / "example.txt").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "doctest", "example.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
