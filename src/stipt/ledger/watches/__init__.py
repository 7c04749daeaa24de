"""Watches in the ledger: who holds them, their reports and their measurements."""
