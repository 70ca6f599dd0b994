"""Text as people write it: other spellings and markup, other languages, other subjects, and whole books."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from benchmarks import corpora, rewriting
from benchmarks.datasets import books, elements, true_uis
from benchmarks.harness import Figure, micro_f, suggested_uis, timed
from indexer import Index, Text
from indexer.cli.demo import nlm_files
from indexer.formats import texts
from indexer.formats.records import Record

DOUBTFUL = 0.3  # as the manual advises
LONGEST = 2_000_000  # characters in a text


def run(data: Path) -> Iterator[Figure]:
    broad = data / "medline/broad.xml.gz"
    inputs, truth = list(texts.read(broad)), true_uis(broad)
    with Index(corpora.TRAINED.url(data)) as index:

        def score(rewrite: Callable[[str], str]) -> float:
            rewritten = (replace(t, title=rewrite(t.title or ""), abstract=rewrite(t.abstract or "")) for t in inputs)
            return micro_f(suggested_uis(index, rewritten), truth)

        clean = score(str)
        for how, rewrite in {
            "in British spelling": rewriting.british,
            "with entities and tags": rewriting.with_markup,
            "hard-wrapped with hyphens": rewriting.hard_wrapped,
        }.items():
            yield Figure(f"Micro-F lost on `broad` {how}", f"{clean - score(rewrite):z.4f}")
        yield from _refused(index, broad)
        yield _doubted(index, data, inputs[1::8])
        yield _long_texts(index, " ".join(text.abstract or "" for text in inputs))


def _refused(index: Index, broad: Path) -> Iterator[Figure]:
    for name, sample in _foreign_and_english(broad).items():
        given = "text, NULL" if name.endswith("titles") else "NULL, text"
        query = f"SELECT avg((title IS NULL)::int) FROM unnest(%b::text[]) text, medline._prepare({given})"
        even, odd = (
            index.sql(query, [[text for pmid, text in sample if text and pmid % 2 == half]])[0][0] for half in (0, 1)
        )
        yield Figure(f"Refused as not English: {name}", f"{odd:.2%} of odd PMIDs; {even:.2%} of even ones, tuned on")


def _foreign_and_english(broad: Path) -> dict[str, list[tuple[int, str]]]:
    """Texts of four kinds, each with its PMID."""
    samples = defaultdict(list)

    def add(kind: str, citation: etree._Element, parts: list[etree._Element]) -> None:
        samples[kind].append((int(citation.findtext("PMID")), "\n".join("".join(part.itertext()) for part in parts)))

    for path in nlm_files():
        for article in elements(path, "PubmedArticle"):
            citation = article.find("MedlineCitation")
            add("foreign titles", citation, citation.findall("Article/VernacularTitle"))
            add("English titles", citation, citation.findall("Article/ArticleTitle"))
            for other in citation.xpath("OtherAbstract[@Language != 'eng']"):
                add("foreign abstracts", citation, other.findall("AbstractText"))
    for citation in elements(broad, "MedlineCitation"):
        add("English abstracts", citation, citation.findall("Article/Abstract/AbstractText"))
    return samples


def _doubted(index: Index, data: Path, articles: list[Text]) -> Figure:
    def described(records: list[Record]) -> list[Text]:
        return [Text(record.title, record.abstract) for record in records]

    def share(inputs: list[Text]) -> str:
        found = [
            answer.biomedical for answer in index.suggest_many(inputs, explain=True) if answer.biomedical is not None
        ]
        return f"{sum(value < DOUBTFUL for value in found) / len(found):.0%}"

    general = books(data, "general")[1::2]  # the rule was chosen on the others
    groups = described(general), described(books(data, "medical")), [Text(text.title) for text in articles], articles
    return Figure(
        f"`biomedical` is under {DOUBTFUL}: general books; medical books; titles of `broad`; its abstracts",
        "; ".join(map(share, groups)),
    )


def _long_texts(index: Index, content: str) -> Figure:
    def seconds(size: int) -> float:
        return timed(lambda: index.suggest(None, content[:size], explain=True, subheadings=True))

    tenth, whole = seconds(LONGEST // 10), seconds(LONGEST)
    return Figure(
        f"{LONGEST:,} characters, with explanations and subheadings",
        f"{whole:.1f} s",
        f"a tenth of them: {tenth:.2f} s",
        f"{whole / tenth:.1f}×",
    )
