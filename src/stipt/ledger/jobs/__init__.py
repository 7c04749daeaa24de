"""Jobs in the ledger: their revisions, snapshots, claims and gaps."""
