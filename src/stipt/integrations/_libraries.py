"""What an adapter says when its library is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(package: str, requirement: str) -> Iterator[None]:
    """Turn a failed import of `package` into advice to install `requirement`. Any other failure stays."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != package:
            raise
        raise ModuleNotFoundError(
            f"stipt.integrations.{package} needs {requirement}: run pip install '{requirement}'", name=package
        ) from None
