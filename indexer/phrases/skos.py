"""New phrases and local names as a SKOS concept scheme, in Turtle.

Each is a concept of our own that points to MeSH. No statement has one of NLM's concepts for its subject, so
merging the file with MeSH cannot pass a label off as NLM's.
"""

import json
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from indexer.identifiers import MESH_URI
from indexer.phrases.describing import Described

_NAMESPACE = "urn:medline-indexer:phrase:"
_SCHEME = "<urn:medline-indexer:phrases>"
_START = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix mesh: <{MESH_URI}> .

{_SCHEME} a skos:ConceptScheme ;
    skos:prefLabel "Phrases from MEDLINE citations, which are not part of MeSH"@en .
"""
_MATCHES = {"other name": "skos:closeMatch", "new concept": "skos:broadMatch"}


def turtle(local_names: Iterable[tuple[str, str]], new: Iterable[Described]) -> Iterator[str]:
    """`local_names` are pairs of a phrase and the UI of its descriptor."""
    yield _START
    for phrase, ui in local_names:
        # A local name may be narrower than its descriptor, as many of NLM's entry terms are, so it is no exactMatch.
        yield _concept(
            phrase, [f"skos:closeMatch mesh:{ui}", f"skos:editorialNote {_text('Accepted as a local name.')}"]
        )
    for described in new:
        yield _concept(described.phrase, _statements(described))


def _statements(new: Described) -> Iterator[str]:
    if new.acronym:
        yield f"skos:altLabel {_text(new.acronym)}"
    if new.relation in _MATCHES:
        yield f"{_MATCHES[new.relation]} mesh:{new.ui}"
    if new.sentence:
        yield f"skos:example {_text(f'{new.sentence} (PMID {new.sentence_pmid})')}"
    since = f" since {new.first_year}" if new.first_year else ""
    trend = f", {new.trend}" if new.trend else ""
    yield f"skos:historyNote {_text(f'In {new.documents:,} citations{since}{trend}.')}"
    confidence = f" The match with {new.descriptor} has a confidence of {new.confidence:.2f}." if new.ui else ""
    yield f"skos:editorialNote {_text(f'Proposed by a program, and not reviewed.{confidence}')}"


def _concept(phrase: str, statements: Iterable[str]) -> str:
    own = [f"skos:inScheme {_SCHEME}", f"skos:prefLabel {_text(phrase)}", *statements]
    return f"\n<{_NAMESPACE}{quote(phrase, safe='')}> a skos:Concept ;\n    " + " ;\n    ".join(own) + " .\n"


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) + "@en"  # JSON's escapes are all Turtle's too
