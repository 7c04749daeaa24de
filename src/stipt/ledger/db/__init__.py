"""The database itself: engines, transactions, the schema and its migrations, and wake-ups."""
