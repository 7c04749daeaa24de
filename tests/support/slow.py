"""Marks as `slow` each test that needs a server of its own or a browser. `make test` leaves those out."""

import pytest

_SERVERS = {
    "postgres",
    "redis_url",
    "rabbitmq_url",
    "temporal_address",
    "browser",
    "served",
    "bare",
    "mounted",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        named = [value for value in parameters.values() if isinstance(value, str)]
        if _SERVERS.intersection([*item.fixturenames, *named]) or parameters.get("database") == "postgresql":
            item.add_marker("slow")
