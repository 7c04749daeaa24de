"""Looking: one run of a probe or a check. Nothing here retries, decides or raises."""
