"""Published search strategies on real citations, against a plain evaluator and against what PubMed retrieved."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora, datasets, plain_search
from benchmarks.harness import Figure
from indexer import Index

# The field that a clause with this tag needs, and where a citation has it. The public copies in medline/ lack most.
_FIELDS = {
    "mh": ("headings", "medline.heading"),
    "sh": ("subheadings", "medline.heading_qualifier"),
    "pt": ("publication types", "medline.document, unnest(publication_types)"),
    "nm": ("substances", "medline.document_concept"),
    "tiab": (
        "keywords or section labels",
        "medline.keyword JOIN (SELECT pmid FROM medline.abstract_section WHERE label IS NOT NULL) labelled USING (pmid)",
    ),
}


def run(data: Path) -> Iterator[Figure]:
    with Index(corpora.REAL.copy(data)) as index:
        index.index_texts()
        yield from _compared(index, datasets.strategies(data))


def _compared(index: Index, strategies: list[dict]) -> Iterator[Figure]:
    plain, agreeing, outcomes = plain_search.Corpus(index), 0, Counter()
    for strategy in strategies:
        search = index.search(strategy["query"])
        agreeing += {hit.pmid for hit in search} == plain.search(strategy["query"])
        causes = defaultdict(list)
        for seed in search.check_seeds(strategy["retrieved"]):
            causes[seed.pmid].append(_cause(index, seed.pmid, seed.clause) if seed.clause else seed.outcome)
        outcomes.update("unexplained" if "unexplained" in found else min(found) for found in causes.values())
    yield Figure(
        f"Strategies whose hits equal the plain evaluator's, on {len(plain.types):,} citations",
        f"{agreeing} of {len(strategies)}",
    )
    yield Figure(
        "The PMIDs that PubMed retrieved for them", "; ".join(f"{n} {what}" for what, n in outcomes.most_common())
    )


def _cause(index: Index, pmid: int, clause: str) -> str:
    for tag, (field, relation) in _FIELDS.items():
        if f"[{tag}]" in clause and not index.sql(f"SELECT FROM {relation} WHERE pmid = %s", [pmid]):
            return f"lack {field} here"
    return "unexplained"
