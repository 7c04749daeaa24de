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


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("APP_STAGE", "production", False),
        ("TOKEN_ENV", "production", True),
        ("DRY_RUN", "false", False),
        ("BATCH", "1000", False),
        ("CARD_PIN", "1000", True),
        ("API_TOKEN", "false", True),
        ("ACCOUNT", "1234567", True),
    ],
)
def test_a_switch_or_a_short_number_is_no_secret_unless_its_name_says_so(name, value, secret, monkeypatch):
    monkeypatch.setenv(name, value)
    assert (value in set(secrets_in(f"${{{name}}}"))) is secret


def test_a_secret_is_known_as_a_server_echoes_it_from_a_header(monkeypatch):
    monkeypatch.setenv("TOKEN", "clé-privée")
    assert "clÃ©-privÃ©e" in set(secrets_in("${TOKEN}"))


@pytest.mark.parametrize("key", ["log_dir", "cwd", "celery", "queue", "temporal", "task_queue"])
def test_what_says_where_something_is_is_no_secret(key, monkeypatch):
    monkeypatch.setenv("WHERE", "payroll")
    assert list(secrets_in({key: "${WHERE}"})) == []
