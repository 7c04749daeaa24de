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


def references(text: str) -> list[str]:
    """The names that `expand` would fill in."""
    return _REFERENCE.findall(text)


def is_literal(text: str) -> bool:
    """Whether the text can be checked without the environment."""
    return not _REFERENCE.search(text)
