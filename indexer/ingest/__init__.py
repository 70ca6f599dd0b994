"""Loading files, and the ledger of what was loaded."""
