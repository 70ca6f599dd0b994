"""Errors that a user can act on. The command line prints each as one line."""


class IndexerError(Exception):
    """Base of every error that the package raises on purpose."""


class InputError(IndexerError):
    """A file or an argument is not what it must be."""


class DatabaseError(IndexerError):
    """The database cannot be reached, is not set up, or refused a request."""

    def __init__(self, message: str, sqlstate: str | None = None) -> None:
        super().__init__(message)
        self.sqlstate = sqlstate


class TransferError(IndexerError):
    """A download failed in a way that may pass."""
