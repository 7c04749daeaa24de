import pytest

from stipt.config.environment import expand
from stipt.config.secrets import secrets_in
from stipt.errors import StiptError


def test_variables_are_filled_in_once_and_are_known_as_secrets(monkeypatch):
    monkeypatch.setenv("TOKEN", "${OTHER}")
    assert expand("Bearer ${TOKEN} $TOKEN") == "Bearer ${OTHER} $TOKEN"
    assert set(secrets_in("${TOKEN} ${STIPT_TEST_UNSET}")) == {"${OTHER}"}


def test_an_unset_variable_is_named():
    with pytest.raises(StiptError, match=r"STIPT_TEST_UNSET.*not set"):
        expand("${STIPT_TEST_UNSET}")
