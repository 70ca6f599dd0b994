"""Reading users' files: time and memory at ten times the records."""

from collections.abc import Iterator
from pathlib import Path

import openpyxl
import pymarc

from benchmarks.harness import WORK, Figure, python

FEW, MANY = 5000, 50_000  # records in a file
NOTABLE_MEGABYTES = 5
READ = """
import pathlib, sys, time
from indexer.formats import reading
start = time.process_time()
count = sum(1 for _ in reading.records(pathlib.Path(sys.argv[1])))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(count, time.process_time() - start, int(peak) >> 10)
"""
ABSTRACT = "We followed the children with asthma for a year, and found that their wheeze fell with a spacer. " * 4
_DC = (
    '<o:dc xmlns:o="urn:o" xmlns:dc="urn:dc"><dc:title>{title}</dc:title><dc:description>{text}</dc:description></o:dc>'
)
# What stands before the records, each record, and what stands after them.
TEXTS = {
    "CSV": ("id,title,abstract\n", '{n},{title},"{text}"\n', ""),
    "DSpace CSV": ("id,dc.title,dc.description.abstract\n", '{n},{title},"{text}"\n', ""),
    "JSON Lines": ("", '{{"id": "{n}", "title": "{title}", "abstract": "{text}"}}\n', ""),
    "RIS": ("", "TY  - JOUR\nTI  - {title}\nAB  - {text}\nER  - \n\n", ""),
    "Web of Science": ("FN x\n", "PT J\nTI {title}\nAB {text}\nER\n\n", "EF"),
    "Ovid": ("", "<{n}>\nTI  - {title}\nAB  - {text}\n\n", ""),
    "EndNote tagged": ("", "%0 Book\n%T {title}\n%X {text}\n\n", ""),
    "MEDLINE text": ("", "PMID- {n}\nTI  - {title}\nAB  - {text}\n\n", ""),
    ".mrk": ("", "=LDR  00000nam a2200000 a 4500\n=245  10$a{title}\n=520  \\\\$a{text}\n\n", ""),
    "a list of DOIs": ("", "10.1000/{n}\n", ""),
    "EndNote XML": (
        "<xml><records>",
        "<record><title>{title}</title><abstract>{text}</abstract></record>",
        "</records></xml>",
    ),
    "OAI-PMH": ("<OAI-PMH>", f"<record><metadata>{_DC}</metadata></record>", "</OAI-PMH>"),
    "MARCXML": (
        "<collection>",
        '<record><leader/><datafield tag="245"><subfield code="a">{title}</subfield></datafield></record>',
        "</collection>",
    ),
    "PubMed XML": (
        "<PubmedArticleSet>",
        "<PubmedArticle><MedlineCitation><PMID>{n}</PMID><ArticleTitle>{title}</ArticleTitle></MedlineCitation></PubmedArticle>",
        "</PubmedArticleSet>",
    ),
    "BibTeX": ("", "@article{{k{n},\n title = {{{title}}},\n abstract = {{{text}}}}}\n", ""),
}


def run(data: Path) -> Iterator[Figure]:
    ratios, growth, rates = {}, {}, {}
    for layout in *TEXTS, "MARC 21", "Excel":
        (small, small_peak), (large, large_peak) = (_read(layout, size) for size in (FEW, MANY))
        ratios[layout], growth[layout], rates[layout] = large / small, large_peak - small_peak, MANY / large
    worst, slowest = max(ratios, key=ratios.__getitem__), min(rates, key=rates.__getitem__)
    yield Figure(
        f"Time for {MANY:,} records over that for {FEW:,}: the worst of {len(ratios)} formats",
        f"{ratios[worst]:.1f}× ({worst})",
    )
    yield Figure("Records a second: RIS; the slowest format", f"{rates['RIS']:,.0f}; {rates[slowest]:,.0f} ({slowest})")
    growing = ", ".join(
        f"{layout} {megabytes} MB" for layout, megabytes in growth.items() if megabytes > NOTABLE_MEGABYTES
    )
    yield Figure(
        f"Formats whose peak memory grows by more than {NOTABLE_MEGABYTES} MB between the two", growing or "none"
    )


def _read(layout: str, size: int) -> tuple[float, int]:
    _write(layout, size, path := WORK / "records")
    count, seconds, megabytes = python("-c", READ, path).output.split()
    assert int(count) == size, f"{count} of {size} records were read as {layout}"
    return float(seconds), int(megabytes)


def _write(layout: str, size: int, path: Path) -> None:
    works = ({"n": n, "title": f"Asthma in cohort {n}", "text": f"{ABSTRACT}Cohort {n}."} for n in range(1, size + 1))
    if layout == "Excel":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in ["id", "title", "abstract"], *(list(work.values()) for work in works):
            sheet.append(row)
        book.save(path)
    elif layout == "MARC 21":
        titles = (pymarc.Field("245", subfields=[pymarc.Subfield("a", work["title"])]) for work in works)
        path.write_bytes(b"".join(pymarc.Record(fields=[title]).as_marc() for title in titles))
    else:
        before, each, after = TEXTS[layout]
        path.write_text(before + "".join(each.format(**work) for work in works) + after)
