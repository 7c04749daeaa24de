import json
import re
from pathlib import Path

from stipt.config.schema import schema_text

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads(schema_text())
KEYS = {
    key: about
    for each in (SCHEMA, *SCHEMA["$defs"].values())
    for key, about in each.get("properties", {}).items()
}


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "stipt.schema.json").read_bytes())
    assert published == SCHEMA, "run: python -m stipt.config.schema > stipt.schema.json"


def test_every_key_is_described_for_editors_and_in_the_reference():
    documented = re.findall(r"`\[?(\w+)", (ROOT / "docs" / "config.md").read_text(encoding="utf-8"))
    assert [key for key, about in KEYS.items() if "description" not in about or key not in documented] == []
