"""`${NAME}` in a setting, filled in from the environment only where the value is used."""

import os
import re

from stipt.errors import StiptError

_REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


def expand(text: str) -> str:
    """Fill in each `${NAME}`. A variable that is not set is an error."""

    def value(reference: re.Match[str]) -> str:
        if (name := reference[1]) not in os.environ:
            raise StiptError(
                f"the config uses ${{{name}}}, but that environment variable is not set",
                f"set it where Stipt runs: export {name}=…",
            )
        return os.environ[name]

    return _REFERENCE.sub(value, text)


def secrets_in(text: str) -> list[str]:
    """The values that `expand` would fill in, to be kept out of logs and the ledger."""
    return [value for name in _REFERENCE.findall(text) if (value := os.environ.get(name))]


def is_literal(text: str) -> bool:
    """Whether the text can be checked without the environment."""
    return not _REFERENCE.search(text)
