"""Which copy, version and headings stand, in whatever order the files come."""

import itertools

import corpus
import pytest
from corpus import ANIMALS, HUMANS, article, deletion, heading, version_deletion, write, write_bioasq, write_medline
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.formats import xml

ASTHMA = "D900011"
STATE = """SELECT pmid, version, title, ARRAY(SELECT ui FROM medline.heading h WHERE h.pmid = d.pmid ORDER BY 1),
                  ARRAY(SELECT last_name FROM medline.author a WHERE a.pmid = d.pmid), name
           FROM medline.document d JOIN medline.loaded_file ON id = file_id ORDER BY 1"""


def headings(index):
    return dict(index.sql("SELECT pmid, array_agg(ui ORDER BY ui) FROM medline.heading GROUP BY 1"))


def author(name):
    return f"<AuthorList><Author><LastName>{name}</LastName></Author></AuthorList>"


@pytest.fixture
def index(index, tmp_path):
    index.load(corpus.write_mesh(tmp_path / "desc2025.xml"))
    return index


def test_the_richest_lenders_headings_outlast_revisions_in_every_order(index, tmp_path):
    steps = {
        "bioasq": lambda pmid: write_bioasq(tmp_path / "a.json", {pmid: [HUMANS]}),
        "text": lambda pmid: write_medline(tmp_path / "a.nbib", {pmid: [ANIMALS]}),
        "bare text": lambda pmid: write_medline(tmp_path / "a.nbib", {pmid: []}),
        "revised text": lambda pmid: write_medline(tmp_path / "b.nbib", {pmid: []}),
        "xml": lambda pmid: write(tmp_path / "a.xml", [article(pmid, "First", revised=2020)]),
        "revision": lambda pmid: write(tmp_path / "a.xml", [article(pmid, "Second", revised=2021)]),
    }
    cases = [
        (["bioasq", "xml", "revision"], HUMANS),
        (["text", "xml", "revision"], ANIMALS),
        (["bioasq", "text", "xml"], ANIMALS),
        (["bioasq", "bare text", "revised text"], HUMANS),
    ]
    expected = {}
    for names, lent in cases:
        for order in itertools.permutations(names):
            expected[pmid := len(expected) + 1] = [lent]
            for name in order:
                index.load(steps[name](pmid), update=False)
    assert headings(index) == expected


def test_what_ends_a_loan(index, tmp_path):
    index.load(write_bioasq(tmp_path / "a.json", {pmid: [HUMANS] for pmid in range(1, 6)}))
    index.load(write(tmp_path / "pubmed25n0001.xml", [article(pmid) for pmid in range(1, 6)]))
    indexed = [article(pmid, headings=[heading(ASTHMA)]) for pmid in (1, 2)]
    index.load(write(tmp_path / "pubmed25n0002.xml", [*indexed, deletion(3, 4), article(4), article(5, "Revised")]))
    assert headings(index) == {1: [ASTHMA], 2: [ASTHMA], 5: [HUMANS]}
    index.load(write(tmp_path / "pubmed25n0003.xml", [article(2), article(3)]))
    assert headings(index) == {1: [ASTHMA], 5: [HUMANS]}


def test_a_superseded_version_comes_back_whole(index, tmp_path):
    tables = "document", "author", "heading_qualifier", "unresolved_heading", "reference", "keyword", "other_abstract"
    first = article(
        1,
        "A \\N in Zürich",
        "<AbstractText>One.</AbstractText><AbstractText>Two.</AbstractText>",
        [heading(ASTHMA, qualifiers=[(corpus.THERAPY, True)]), heading(None, "No Such Thing")],
        revised=2020,
        inside=author("Same&#9;") + "<Language>fre</Language>",
        beside='<KeywordList><Keyword>"x"</Keyword></KeywordList>' + corpus.other_abstract("Un texte.", "fre"),
        data="<ReferenceList><Reference><Citation>Other</Citation></Reference></ReferenceList>",
    )
    index.load(write(tmp_path / "pubmed25n0001.xml", [first]), write(tmp_path / "pubmed25n0002.xml", [first]))
    before = [index.sql(f"TABLE medline.{table}") for table in tables]
    index.load(write(tmp_path / "pubmed25n0003.xml", [article(1, "Two", version=2)]))
    index.load(write(tmp_path / "pubmed25n0004.xml", [version_deletion(1, 2)]))
    assert [index.sql(f"TABLE medline.{table}") for table in tables] == before
    assert all(before)
    assert index.sql("SELECT change FROM medline.changes_since('pubmed25n0003')") == [("revised",)]


def test_a_new_baseline_drops_the_versions_that_it_lacks(index, site):
    site.publish("baseline", 25, 1, [article(pmid, version=version) for pmid in (1, 2, 3) for version in (1, 2)])
    index.sync(site.root)
    site.publish("baseline", 26, 1, [article(1, version=1), article(2, version=2)])
    site.publish("updatefiles", 26, 2, [])
    index.sync(site.root)
    assert index.sql("SELECT pmid, version FROM medline.document ORDER BY 1") == [(1, 1), (2, 2)]
    site.publish("updatefiles", 26, 3, [version_deletion(2, 2)])
    index.sync(site.root)
    assert index.sql("SELECT pmid, version FROM medline.document") == [(1, 1)]


RECORDS = st.none() | st.tuples(st.sampled_from("AB"), st.sampled_from([[], [ASTHMA], [ASTHMA, HUMANS]]))
FILES = st.lists(st.tuples(st.tuples(st.integers(1, 2), st.integers(1, 3)), RECORDS), min_size=1, max_size=6)


def test_any_history_of_versions_and_reissues_ends_as_in_nlms_order(index, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.parallel.on_cluster_or_processes", map)
    rounds, numbers = itertools.count(1), itertools.count(1)

    @settings(max_examples=80)
    @given(st.lists(st.lists(FILES, min_size=1, max_size=2), min_size=1, max_size=4), st.randoms(use_true_random=False))
    def check(history, random):
        monkeypatch.setattr(xml, "PIECE_BYTES", random.choice([700, 100_000]))
        offset, versions, waiting = 10 * next(rounds), {}, []
        for issues in history:
            name, files = f"pubmed25n{next(numbers):04}.xml", []
            for changes in issues:
                records = [f"<!-- issue {len(files)} -->"]
                for (number, version), record in changes:
                    pmid = offset + number
                    versions[pmid, version] = record and (pmid, version, *record, [record[0]], name)
                    records.append(
                        article(pmid, record[0], "", map(heading, record[1]), version=version, inside=author(record[0]))
                        if record
                        else version_deletion(pmid, version)
                    )
                files.append((name, records))
            waiting.append(files)
        while waiting := [files for files in waiting if files]:
            name, records = random.choice(waiting).pop(0)
            index.load(write(tmp_path / name, records), update=False)
        highest = {pmid: (*row[:3], sorted(row[3]), *row[4:]) for (pmid, _), row in sorted(versions.items()) if row}
        assert [row for row in index.sql(STATE) if row[0] > offset] == list(highest.values())

    check()
