"""BioASQ's training and test sets."""

from typing import Any

from indexer.errors import InputError
from indexer.formats import conventions, medline_text
from indexer.formats.json_records import text_of
from indexer.formats.records import Citation, Heading


def citation(article: dict[str, Any]) -> Citation:
    """`meshMajor` lists every heading, major or not."""
    record = Citation(conventions.required_pmid(text_of(article.get("pmid"))))
    record.title = conventions.title(text_of(article.get("title")))
    abstract = text_of(article.get("abstracttext") or article.get("abstract")) or ""
    conventions.set_abstract(record, medline_text.sections(" ".join(abstract.split())))
    record.journal, record.year = text_of(article.get("journal")), conventions.year(text_of(article.get("year")))
    if not isinstance(names := article.get("meshmajor") or [], list):
        raise InputError(f"the meshMajor of PMID {record.pmid} is not a list")
    record.headings = [Heading(None, name, False, []) for name in map(text_of, names) if name]
    return record
