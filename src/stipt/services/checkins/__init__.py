"""Jobs that something else runs. A check-in job is a job, so this builds on `jobs`."""
