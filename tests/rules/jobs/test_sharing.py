from dataclasses import replace

from stipt.rules.jobs.sharing import Share, share_of
from stipt.rules.runners import Role, Runner


def runner(name, **changes):
    return replace(Runner(name, Role.RUNNER, "host", "user", 1, "", True, "", 0, 0, 10, None), **changes)


def test_runners_number_themselves_alike_in_whatever_order_they_are_listed():
    live = [runner("c"), runner("a"), runner("b")]
    assert [share_of(name, live) for name in "abc"] == [Share(0, 3), Share(1, 3), Share(2, 3)]


def test_nobody_counts_on_one_that_does_no_planning_or_will_not_stay():
    idle = [
        runner("a", draining=True),
        runner("b", fault="stuck"),
        runner("c", role=Role.ONCE),
        runner("d", role=Role.WAITER),
    ]
    assert share_of("f", [*idle, runner("e"), runner("f")]) == Share(1, 2)


def test_one_that_the_others_do_not_count_on_takes_everything():
    assert share_of("c", [runner("a"), runner("b"), runner("c", role=Role.ONCE)]) == Share(part=0, parts=1)
