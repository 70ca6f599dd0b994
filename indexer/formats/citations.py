"""Citations from a file of any format that holds them, in pieces that can be parsed apart."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from indexer.formats import bioasq, json_records, known, medline_text, pubmed_xml, tagged
from indexer.formats.records import Citation, Deletion
from indexer.formats.source import Source, opened
from indexer.parallel import batched

_MEDLINE_RECORDS_IN_PIECE = 500
_JSON_RECORDS_IN_PIECE = 1000


class Reader(NamedTuple):
    pieces: Callable[[Source], Iterable[Any]]
    parse: Callable[[Any], Iterable[Citation | Deletion]]
    richness: int  # how much of a citation the format can hold


def _medline_pieces(source: Source) -> Iterable[list[tagged.Fields]]:
    return batched(tagged.records(source.lines(), medline_text.MEDLINE_STYLE), _MEDLINE_RECORDS_IN_PIECE)


def _json_pieces(source: Source) -> Iterable[list[dict[str, Any]]]:
    return batched(json_records.objects(source), _JSON_RECORDS_IN_PIECE)


_READERS = {
    known.PUBMED_XML: Reader(pubmed_xml.pieces, pubmed_xml.parse, richness=3),
    known.MEDLINE: Reader(_medline_pieces, partial(map, medline_text.citation), richness=2),
    known.JSON: Reader(_json_pieces, partial(map, bioasq.citation), richness=1),
}


def reader(source: Source) -> Reader:
    wanted = (
        "citations come as PubMed XML, MEDLINE text or BioASQ JSON, and `indexer catalogue import` takes other records"
    )
    return _READERS[known.require(source, _READERS, wanted)]


def of(source: Source) -> Iterator[Citation]:
    pieces, parse, _ = reader(source)
    return (record for piece in pieces(source) for record in parse(piece) if isinstance(record, Citation))


def read(path: Path) -> Iterator[Citation]:
    with opened(path) as source:
        yield from of(source)
