import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from stipt.errors import StiptError
from stipt.proof import document

PROOF = Path(__file__).parents[1] / "formats" / "proof-1.json"


def test_a_list_is_checked_only_up_to_its_first_fault():
    with pytest.raises(ValidationError) as refusal:
        document.Proof.model_validate(json.loads(PROOF.read_bytes()) | {"jobs": [None] * 1000})
    assert refusal.value.error_count() == 1


def test_text_that_has_no_digest_is_refused(tmp_path):
    (path := tmp_path / "proof.json").write_text(
        json.dumps(json.loads(PROOF.read_bytes()) | {"app": "\ud83d"})
    )
    with pytest.raises(StiptError, match="not valid Unicode"):
        document.read(path)
