"""How `make docs` builds the manual as a site."""

import re
import sys
from types import SimpleNamespace
from typing import get_args, get_type_hints, is_typeddict

from pydantic import BaseModel
from pygments.lexers import TextLexer
from sphinx.highlighting import lexers

import stipt
from stipt import App, AsyncApp, __version__

project, release = "Stipt", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_heading_anchors = 4
default_role = "literal"
autodoc_default_options = {"exclude-members": "model_config"}
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_mock_imports = ["airflow", "pendulum"]
add_module_names = False
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 90
toc_object_entries_show_parents = "hide"
html_theme, html_title = "furo", "Stipt"
html_show_copyright = html_show_sphinx = html_copy_source = False
lexers.update(csv=TextLexer(), kairos=TextLexer())

# Airflow is not installed. Sphinx's own mocks cannot stand in `DataInterval | None`.
sys.modules["airflow.timetables.base"] = SimpleNamespace(
    DagRunInfo=object, DataInterval=object, TimeRestriction=object, Timetable=object
)

# Show each time as a plain datetime, without Pydantic's metadata.
for public in (getattr(stipt, name) for name in stipt.__all__):
    if isinstance(public, type) and issubclass(public, BaseModel):
        hints = get_type_hints(public)
        public.__annotations__ = {name: hints[name] for name in public.model_fields}


def signature(sphinx, what, name, thing, options, arguments, returns):
    """Leave out the arguments of a class that users do not call, and mend two types that would mislead."""
    if name.endswith("App.asgi"):
        return arguments, "ASGIApp"
    if name.endswith("App.running"):
        return arguments, "AbstractAsyncContextManager[None]"
    is_called = thing in (App, AsyncApp) or name.startswith("stipt.integrations.")
    return ("", None) if arguments and what in ("class", "exception") and not is_called else None


def docstring(sphinx, what, name, thing, options, lines):
    """Say once what the two apps share, and leave out what a docstring tells Stipt's own developers."""
    owner, _, member = name.rpartition(".")
    if owner == "stipt.AsyncApp" and getattr(AsyncApp, member).__doc__ == getattr(App, member).__doc__:
        lines[:] = [f"As :py:obj:`App.{member} <stipt.App.{member}>`.", ""]
    elif what == "class" and is_typeddict(thing):
        lines.clear()
    elif name == "stipt.Message":
        kinds = ", ".join(f":py:class:`~stipt.{each.__name__}`" for each in thing.__args__)
        lines[:] = [f"One of {kinds}. Its `type` says which.", ""]
    elif what == "class" and (methods := [name for name, gives in RESULTS.items() if thing in gives]):
        links = ", ".join(f":py:meth:`~stipt.App.{each}`" for each in methods[:3])
        lines += ["", f"For an example, see {links}.", ""]


def parts(hint):
    """A type, and all those that a value of it may hold."""
    is_model = isinstance(hint, type) and issubclass(hint, BaseModel)
    inner = [each.annotation for each in hint.model_fields.values()] if is_model else get_args(hint)
    return [hint, *(part for each in inner for part in parts(each))]


RESULTS = {
    name: parts(get_type_hints(method)["return"])
    for name, method in vars(App).items()
    if callable(method) and not name.startswith("_")
}


def name_files(sphinx, page, source):
    """Show the name of each example that is a file, as its caption."""
    titled = re.compile(r'^```(\w+) title="(.+)"$', re.MULTILINE)
    source[0] = titled.sub(r"```{code-block} \1\n:caption: \2", source[0])


def setup(sphinx):
    sphinx.connect("source-read", name_files)
    sphinx.connect("autodoc-process-signature", signature)
    sphinx.connect("autodoc-process-docstring", docstring)
