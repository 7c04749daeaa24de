"""Between a command's flags and the keys of a request."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from stipt.errors import StiptError

_FLAGS_OF = {"headers": "header", "choices": "choice", "params": "param"}


class _Json(click.ParamType[object]):
    name = "JSON"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return json.loads(value)
        except (ValueError, RecursionError) as error:
            raise StiptError(f"--data is not JSON: {error}", """write it like '{"order": 42}'""") from None


data_option = click.option("--data", type=_Json(), help="Any JSON value. It comes back with every report.")


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given."""
    return {
        key: value
        for key, value in flags.items()
        if value is not None and (key == "data" or (value != () and value is not False))
    }


@contextmanager
def in_terms_of_flags() -> Iterator[None]:
    """Have an error name the running command's flags, where it would name keys."""
    from stipt.config.fields import SettingsError

    flags = {flag for each in click.get_current_context().command.params for flag in each.opts}

    def as_flag(key: re.Match[str]) -> str:
        flag = f"--{_FLAGS_OF.get(key[1], key[1]).replace('_', '-')}"
        return flag if flag in flags else key[0]

    def reword(text: str) -> str:
        return re.sub(r"`(\w+)`", as_flag, text.replace("`python`, ", ""))

    try:
        yield
    except StiptError as error:
        error.hint = error.hint and reword(error.hint)
        if isinstance(error, SettingsError):
            error.message = reword(error.message)
        raise
