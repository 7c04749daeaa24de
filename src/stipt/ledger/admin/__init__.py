"""The ledger as a whole: moving it, pruning it and counting what is in it."""
