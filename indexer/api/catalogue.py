"""The Python API for catalogues: `Index.catalogue`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer import review_sheets
from indexer.api.phrases import PathLike
from indexer.catalogue import decisions, report, review, stored
from indexer.catalogue.settings import Enriching
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import export
from indexer.formats.columns import Columns
from indexer.formats.replacing import replacing
from indexer.search import indexing

if TYPE_CHECKING:
    from indexer.catalogue.enrich import Enriched
    from indexer.catalogue.evaluate import Scores
    from indexer.catalogue.learning import Learned
    from indexer.catalogue.records import Linked
    from indexer.catalogue.update import Updated


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, relation: str, name: str | None = None, *, medical: bool | None = None, **columns: str) -> Linked:
        """Match a table or view to MEDLINE. The keywords name its columns: id="key", title="dc_title", and so on."""
        from indexer.catalogue.records import link_table

        if "author" in columns:
            indexing.catch_up(self._database)
        return link_table(self._database, name, relation, columns, medical)

    def import_files(
        self,
        first: PathLike,
        *more: PathLike,
        name: str | None = None,
        columns: Columns | None = None,
        medical: bool | None = None,
    ) -> Linked:
        """Make the records of these files a catalogue, in place of any of that name, and link them."""
        from indexer import inputs
        from indexer.catalogue.records import import_records

        indexing.catch_up(self._database)  # linking finds authors and journals through the search index
        files = (
            inputs.completed(self._database, inputs.File(Path(path), columns).records(), fill=False)
            for path in (first, *more)
        )
        return import_records(self._database, name or Path(first).stem, files, medical)

    def remove(self, name: str) -> tuple[int, int]:
        """Delete a catalogue's records. Returns their number, and that of its decisions, which are kept."""
        from indexer.catalogue.records import remove

        return remove(self._database, name)

    def suggest(self, name: str | None = None) -> int:
        """Store suggestions for the records that lack the current model's. Returns their number."""
        stored.require_model(self._database)
        return stored.store_suggestions(self._database, name)

    def enrich(
        self, source: PathLike, target: PathLike | None, skipped: PathLike | None = None, **options: Any
    ) -> Enriched:
        """Copy a MARC file with headings added. Without a target, only say what would be added.

        `skipped` is a CSV file to write, with the reason for each record that gained nothing.
        """
        from indexer.catalogue.enrich import enrich

        if skipped and target and Path(skipped).resolve() == Path(target).resolve():
            raise InputError("the list of skipped records must be another file than the output")
        with replacing(Path(skipped) if skipped else None, Path(source)) as file:
            write_row = export.csv_writer(file, ["record_id", "title", "reason"])
            return enrich(
                self._database, Path(source), Path(target) if target else None, Enriching(**options), write_row
            )

    def update(self, source: PathLike, target: PathLike | None) -> Updated:
        """Copy a MARC file with its MeSH brought up to the loaded edition. Without a target, only say what would change."""
        from indexer.catalogue.update import update

        return update(self._database, Path(source), Path(target) if target else None)

    def evaluate(self, path: PathLike, medical: bool = False) -> Scores:
        """Hide the cataloguers' MeSH in a file of records, and compare our suggestions with it."""
        from indexer import inputs
        from indexer.catalogue.evaluate import evaluate

        return evaluate(self._database, inputs.File(Path(path)).records(), medical)

    def train(self, name: str | None = None) -> Learned:
        """Learn from the MeSH and the decisions of one stored catalogue or all, and keep that if it helps."""
        from indexer.catalogue import learning

        return learning.train(self._database, stored.catalogues(self._database, name))

    def forget_training(self) -> None:
        """Go back to the general ranker."""
        from indexer.catalogue import learning

        learning.forget(self._database)

    def export_review(
        self, path: PathLike, name: str | None = None, everything: bool = False, also_catalogued: bool = False
    ) -> int:
        """Write the undecided suggestions to a new .xlsx or .csv file. Returns the number of rows.

        With `everything`, earlier decisions and the records without headings are listed too.
        """
        return review_sheets.write(
            Path(path), review.COLUMNS, review.sheet(self._database, name, everything, also_catalogued)
        )

    def read_review(self, path: PathLike) -> tuple[int, int]:
        """Store the decisions in such a file, all or none. Returns the numbers accepted and rejected."""
        return decisions.read(self._database, Path(path))

    def report(self, name: str | None = None, subject: str | None = None) -> list[report.Finding]:
        """What is outdated, missing or doubtful in a catalogue; or, for a subject, how much of its literature is held."""
        return list(report.coverage(self._database, name, subject)) if subject else report.report(self._database, name)
