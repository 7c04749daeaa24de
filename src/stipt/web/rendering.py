"""From a template and its values to a page."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from stipt.models.deliveries import is_backfilled
from stipt.models.jobs import gate_in_words
from stipt.services.following import without_colour
from stipt.timeline.durations import SECOND, roughly
from stipt.web import wording
from stipt.web.actions import ACTIONS
from stipt.wording import counted

_templates = Environment(
    loader=PackageLoader("stipt.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _relative(moment: datetime) -> str:
    seconds = round((moment - datetime.now(UTC)).total_seconds())
    if not seconds:
        return "now"
    return f"in {roughly(seconds * SECOND)}" if seconds > 0 else f"{roughly(-seconds * SECOND)} ago"


_templates.filters |= {
    "relative": _relative,
    "roughly": roughly,
    "plain": without_colour,
    "without_commands": wording.without_commands,
    "readable": wording.readable,
    "counted": counted,
    "moment_text": wording.moment_text,
    "firing_name": wording.firing_name,
    "is_dismissed": wording.is_dismissed,
    "is_backfilled": is_backfilled,
    "gate_in_words": gate_in_words,
}
_templates.globals["ACTIONS"] = ACTIONS


def render(template: str, status: int, **values: Any) -> Response:
    return HTMLResponse(_templates.get_template(template).render(**values).encode(errors="replace"), status)
