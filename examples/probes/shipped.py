"""Exits 0 with the tracking code once the order has one, and 1 for "not yet"."""

import sqlite3
import sys

query = "SELECT tracking FROM orders WHERE id = ? AND tracking IS NOT NULL"
row = sqlite3.connect("shop.db").execute(query, [sys.argv[1]]).fetchone()
if row is None:
    sys.exit(1)
print(row[0])
