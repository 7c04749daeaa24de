from stipt.rules.watches.states import WatchState


def test_states_keep_the_names_that_ledgers_store():
    assert list(WatchState) == ["waiting", "completed", "failed", "expired", "cancelled"]
