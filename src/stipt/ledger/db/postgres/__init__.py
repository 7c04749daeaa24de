"""What needs PostgreSQL's driver. That is an extra, so import these modules only where they are used."""
