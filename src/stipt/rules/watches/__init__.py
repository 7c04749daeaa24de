"""Decisions about watches: their states, looks, conditions, budgets and deadlines."""
