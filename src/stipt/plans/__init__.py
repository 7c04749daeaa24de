"""One interface over Kairos, cron and RRULE, and the snapshots that fix their points."""
