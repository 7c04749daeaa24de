"""The `reason` of a POST that takes nothing else."""

import json
from typing import Annotated, Any

from fastapi import Depends, Request

from stipt.config.fields import validate
from stipt.config.reasons import Reasoned

_SCHEMA = {"type": "object", "properties": Reasoned.model_json_schema()["properties"]}
REASON_BODY: dict[str, Any] = {"requestBody": {"content": {"application/json": {"schema": _SCHEMA}}}}
"""What OpenAPI says of such a route."""


async def _reason(request: Request) -> str | None:
    """The reason in a body that is a JSON object. Any other body, and any other key, is passed over."""
    try:
        body = json.loads(await request.body())
    except (ValueError, RecursionError):
        return None
    return validate(Reasoned, {"reason": body.get("reason")}, "").reason if isinstance(body, dict) else None


Reason = Annotated[str | None, Depends(_reason)]
