from datetime import date

from stipt.testing import simulate


def test_a_month_end_reminder_fires_on_the_last_day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    from reminders import put_reminder, scheduler

    put_reminder(42, cron="0 9 L * *", tz="Europe/Amsterdam")
    firings = simulate(scheduler, "2028-02-01", "2028-03-01")
    assert [firing.scheduled_at.date() for firing in firings] == [date(2028, 2, 29)]
