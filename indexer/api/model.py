"""The model as a file: `Index.model`."""

from pathlib import Path
from typing import TYPE_CHECKING

from indexer.api.phrases import PathLike
from indexer.db.connection import Database
from indexer.headings.training import store

if TYPE_CHECKING:
    from indexer.headings.transfer.archive import Manifest


class Model:
    def __init__(self, database: Database) -> None:
        self._database = database

    def knows_types(self) -> bool:
        """Whether it can suggest publication types."""
        return store.knows_publication_types(self._database)

    def export_file(self, path: PathLike) -> Manifest:
        """Write the current model, with MeSH and without any citation's text."""
        from indexer.headings.transfer.exporting import export

        return export(self._database, Path(path))

    def import_file(self, path: PathLike) -> Manifest:
        """Switch to the model of a file. Its MeSH is taken in as a file of that edition would be."""
        from indexer.headings.transfer.importing import import_model
        from indexer.ingest import mesh

        file = Path(path)
        manifest = import_model(self._database, file, lambda connection, rows: mesh.merge(connection, file, rows))
        self._database.rows("CALL medline._note_load_times()")
        return manifest
