"""Asking the model in the database, and keeping its rows in step with the citations."""
