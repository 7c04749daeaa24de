"""Deliveries in the ledger, from pending to their end, and the alerts and reports that travel as them."""
