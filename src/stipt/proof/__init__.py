"""The recomputed plan set against the ledger."""
