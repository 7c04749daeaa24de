"""The history in the ledger: appending events, reading them, and the tree over them."""
