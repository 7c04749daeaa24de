"""Decoding a JSON file, with the cause in plain words if that fails."""

import json
import sys
from typing import Any


def decode_json(text: str | bytes) -> Any:
    """The value that the text holds. Raises a ValueError whose message follows a name: "is not …"."""
    try:
        return json.loads(text)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"is not JSON: {error}") from None
    except ValueError:
        raise ValueError(f"has a number of more than {sys.get_int_max_str_digits():,} digits") from None
    except RecursionError:
        raise ValueError("has lists or objects that are nested too deeply") from None
