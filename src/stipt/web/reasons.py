"""The body of a POST that needs none, such as its `reason`."""

import json
from typing import Annotated, Any

from fastapi import Depends, Request

from stipt.config.fields import validate
from stipt.config.reasons import Reasoned


def described(model: type[Reasoned]) -> dict[str, Any]:
    """What OpenAPI says of a route with such a body."""
    schema = {"type": "object", "properties": model.model_json_schema()["properties"]}
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}


def optional_body(model: type[Reasoned]) -> Any:
    """Read the keys of a body that is a JSON object. Any other body, and any other key, is passed over."""

    async def read(request: Request) -> Reasoned:
        try:
            body = json.loads(await request.body())
        except (ValueError, RecursionError):
            body = None
        given = body if isinstance(body, dict) else {}
        return validate(model, {key: given[key] for key in model.model_fields if key in given}, "")

    return Depends(read)


async def _reason(given: Annotated[Reasoned, optional_body(Reasoned)]) -> str | None:
    return given.reason


REASON_BODY = described(Reasoned)
Reason = Annotated[str | None, Depends(_reason)]
