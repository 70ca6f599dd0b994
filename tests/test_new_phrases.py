"""Describing the phrases that MeSH lacks, and accepting them as local names."""

import csv
import json
import math
from collections import Counter

import corpus
import httpx
import numpy as np
import openpyxl
import pytest
import rdflib
from corpus import HUMANS, article, heading
from rdflib.namespace import SKOS
from scipy import sparse

from indexer import IndexerError
from indexer.db.connection import connect
from indexer.phrases.topics import Topics

ASTHMA, LUNG_NEOPLASMS, MALARIA, ZIKA = "D900011", "D900012", "D900014", corpus.UNSEEN
MESH = rdflib.Namespace("http://id.nlm.nih.gov/mesh/")
SENTENCE = 'We saw "true" pulmonary neoplasms (PNs) in a third of those who had smoked for long.'
USES = [  # an abstract, its heading, and the years of the citations that have it
    (SENTENCE, LUNG_NEOPLASMS, [2011, 2012, 2013]),
    ("A pulmonary neoplasm, again.", LUNG_NEOPLASMS, [1990, 2011, 2012]),
    ("They had cerebral malaria (WHO) with care.", MALARIA, [2024] * 12),
    ("They had inborn errors of growth.", ASTHMA, [2015] * 3),
    ("They had inborn errors of sight.", ASTHMA, [2015] * 3),
]


@pytest.fixture(scope="module")
def template(server, trained_template, tmp_path_factory):
    uses = [(text, ui, year) for text, ui, years in USES for year in years]
    records = [
        article(9000 + n, "A note.", text, [heading(ui), heading(HUMANS)], date=f"<Year>{year}</Year>")
        for n, (text, ui, year) in enumerate(uses)
    ]
    folder, name = tmp_path_factory.mktemp("uses"), server.clone(trained_template)
    of_the_lung = {  # from which a build learns that "pulmonary" stands for "lung"
        f"D90020{n}": (f"Lung {noun}", [f"A04.{n}"], [f"Pulmonary {noun}"])
        for n, noun in enumerate(["Abscess", "Alveoli", "Compliance", "Edema", "Fibrosis", "Veins"])
    }
    with server.open(name) as index:
        index.load(
            corpus.write(folder / "a.xml", [*records, article(9900, "Marsh ague.")]),
            corpus.write_mesh(folder / "desc2025.xml", corpus.MESH | of_the_lung),
        )
        index.update()
        index.phrases.build()
    return name


@pytest.fixture
def built(server, template):
    with server.index(template) as opened:
        yield opened


def new(index, **options):
    return {row.phrase: row for row in index.phrases.new(**options)}


def found(index, name):
    return index.sql("SELECT ui, local FROM medline.find_descriptors(%s, 1) WHERE score = 1", [name])


def notes(index, query):
    return " ".join(index.sql("SELECT notes FROM medline.explain_search(%s)", [query])[0][0])


def suggested(index, title):
    return dict(index.sql("SELECT ui, score FROM medline.suggest_mesh(%s, NULL, min_score => 0)", [title]))


def test_a_new_phrase_is_described(built, cli):
    other_name, concept = built.phrases.describe("Pulmonary-neoplasms"), built.phrases.describe("cerebral malaria")
    assert (other_name.acronym, other_name.first_year, other_name.sentence) == ("PN", 1990, SENTENCE)
    assert (other_name.relation, other_name.ui) == ("other name", LUNG_NEOPLASMS)
    assert (concept.relation, concept.descriptor, concept.trend, concept.acronym) == (
        "new concept",
        "Malaria",
        "rising",
        None,
    )
    listed = json.loads(cli(built, "phrases", "list", "--new", "--heading", "Malaria", "--format=json").stdout)
    assert concept._asdict() | {"score": 0} in [row | {"score": 0} for row in listed]
    assert "inborn errors" not in new(built, heading="Asthma")
    with connect(built.database.url) as reader:
        reader.execute("SET default_transaction_read_only = on; SET search_path = ''")
        assert reader.execute("SELECT phrase FROM medline.new_phrases('Malaria', max_results => 3)").fetchall() == [
            (row["phrase"],) for row in listed[:3]
        ]


def test_the_list_is_narrowed_to_a_field(built):
    def phrases(**field):
        return {row.phrase for row in built.phrases.ranking(every=True, **field)}

    assert "cerebral malaria" in phrases(heading="Malaria") - phrases(heading="Epilepsy")
    assert "cerebral malaria" in phrases(search="2024[dp] AND care[tiab]") - phrases(
        heading="Malaria", search="mosquito"
    )
    with pytest.raises(IndexerError, match="no stored citation matches the search"):
        phrases(search="zzzzz[ti]")


def test_a_local_name_counts_everywhere_and_is_never_shown_as_nlms(built, cli, tmp_path):
    before = suggested(built, "Marsh ague in travellers").get(MALARIA, 0)
    assert "local name for Malaria" in cli(built, "phrases", "accept", "marsh ague", "malaria").stderr
    assert found(built, "Marsh agues") == [(MALARIA, True)]
    assert found(built, "Malaria") == [(MALARIA, False)]
    assert built.sql("SELECT ui, term, local FROM medline.find_descriptors('marsh aguee', 1)") == [
        (MALARIA, "marsh ague", True)
    ]
    assert suggested(built, "Marsh ague in travellers")[MALARIA] > before + 0.2
    under = len(built.sql("SELECT FROM medline.documents_under('Malaria')"))
    for query, hits in ('"marsh ague"[mh]', under), ("marsh ague", under + 1):
        assert int(cli(built, "search", query, "--count").stdout) == hits
        assert "is a local name" in notes(built, query)
    assert not built.sql("SELECT FROM medline.entry_term WHERE term ILIKE 'marsh%'")
    built.update()
    assert built.sql("SELECT FROM medline.suggestion WHERE (pmid, ui) = (9900, %s)", [MALARIA])

    built.phrases.undo("Marsh Ague")
    assert not found(built, "marsh ague")
    assert suggested(built, "Marsh ague in travellers").get(MALARIA, 0) == pytest.approx(before, abs=0.01)


def test_an_acronym_needs_its_capitals_and_a_term_has_one_decision(built, cli):
    built.phrases.accept("MHG", MALARIA)
    assert [found(built, name) for name in ("MHGs", "mhg")] == [[(MALARIA, True)], []]
    assert "is a local name" in notes(built, "MHGs")
    assert "no longer a local name for Malaria" in cli(built, "phrases", "reject", "MHGs").stderr
    assert not found(built, "MHG")
    built.phrases.undo("MHG")
    with pytest.raises(IndexerError, match="no decision"):
        built.phrases.undo("MHG")
    built.sql("CALL medline.decide_phrase('marsh ague', 'Malaria', true)")
    assert found(built, "marsh ague") == [(MALARIA, True)]


def test_reconciliation_says_that_a_name_is_local(full, service):
    full.phrases.accept("marsh ague", MALARIA)
    reply = httpx.post(f"{service}/reconcile", data={"queries": json.dumps({"q": {"query": "marsh ague"}})}).json()
    best = reply["q"]["result"][0]
    assert (best["name"], best["match"], "local name" in best["description"]) == ("Malaria", True, True)


def test_an_exported_model_leaves_local_names_behind(built, index, tmp_path):
    built.phrases.accept("marsh ague", MALARIA)
    built.model.export_file(tmp_path / "model.zip")
    index.model.import_file(tmp_path / "model.zip")
    named = "SELECT ui FROM unnest((medline._read('Marsh ague, and then malaria', NULL)).mentions)"
    assert (built.sql(named), index.sql(named)) == ([(MALARIA,)] * 2, [(MALARIA,)])


def test_local_names_outlive_a_new_edition(index, cli, tmp_path):
    index.load(corpus.write_mesh(tmp_path / "desc2025.xml"))
    names = {"marsh ague": MALARIA, "tight chest": ASTHMA, "jungle rash": ZIKA, "falling sickness": "Epilepsy"}
    for phrase, descriptor in names.items():
        index.phrases.accept(phrase, descriptor)
    later = {ui: record for ui, record in corpus.MESH.items() if ui not in (ZIKA, "D900015")}
    later[MALARIA] = "Paludism", ["C01.014"], ["Malaria", "Zika Fever"]
    later[LUNG_NEOPLASMS] = "Lung Neoplasms", ["C01.012"], ["Tight Chests"]
    assert "set aside" in cli(index, "load", corpus.write_mesh(tmp_path / "desc2026.xml", later)).stderr
    assert [found(index, phrase) for phrase in names] == [
        [(MALARIA, True)],
        [],
        [(MALARIA, True)],
        [],
    ]
    assert {row.phrase for row in index.phrases.decisions() if row.set_aside} == {"tight chest", "falling sickness"}


@pytest.mark.parametrize(
    ("phrase", "descriptor", "reason"),
    [
        ("lung cancer", "Asthma", "already MeSH's own"),
        ("marsh ague", "Malarya", "did you mean"),
        ("of the 12", "Asthma", "stop words"),
        ("a b c d e f g h long", "Asthma", "at most 8 words"),
        ("D900011", "Malaria", "UIs"),
        ("CD4+ count", "Asthma", "its opposite"),
        ("…", "Asthma", "letters or digits"),
    ],
)
def test_what_cannot_be_a_local_name(built, phrase, descriptor, reason):
    with pytest.raises(IndexerError, match=reason):
        built.phrases.accept(phrase, descriptor)


def test_a_review_sheet_goes_out_and_comes_back(built, cli, tmp_path):
    cli(built, "phrases", "review", "-o", tmp_path / "a.xlsx", "--search", "pulmonary OR cerebral")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    rows = {row[1].value: row for row in book.active.iter_rows(min_row=2)}
    [commonest] = rows.keys() & {"pulmonary neoplasm", "pulmonary neoplasms"}
    rows[commonest][0].value, rows["cerebral malaria"][0].value = "Yes", "reject"
    book.active.append(["accept", "tight chest", None, "asthma"])
    book.save(tmp_path / "a.xlsx")
    assert built.phrases.read_review(tmp_path / "a.xlsx") == (2, 1, 0, len(rows) - 2)
    assert found(built, "pulmonary neoplasms") == [(LUNG_NEOPLASMS, True)]
    assert new(built, search="pulmonary OR cerebral").keys() == rows.keys() - {commonest, "cerebral malaria"}

    decisions = built.phrases.decisions()
    with (tmp_path / "b.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows([
            ["Decision", "Phrase", "Descriptor"], ["undo", "tight chest", ""], ["maybe", "x ray", "Asthma"],
            ["accept", "marsh ague", ""], ["reject", "Tight-chest", ""],
        ])  # fmt: skip
    with pytest.raises(IndexerError, match=r"(?s)row 3: .*maybe.*row 4: .*which descriptor.*row 5: row 2 decides"):
        built.phrases.read_review(tmp_path / "b.csv")
    assert built.phrases.decisions() == decisions


def test_skos_points_to_mesh_and_says_nothing_of_it(built, cli):
    built.phrases.accept('the "marsh" ague\\', MALARIA)
    graph = rdflib.Graph().parse(data=cli(built, "phrases", "skos", "--search", "pulmonary OR cerebral").stdout)
    concepts = {str(label): subject for subject, label in graph.subject_objects(SKOS.prefLabel)}
    assert graph.value(concepts["cerebral malaria"], SKOS.broadMatch) == MESH[MALARIA]
    assert graph.value(concepts['the "marsh" ague\\'], SKOS.closeMatch) == MESH[MALARIA]
    assert any(SENTENCE in example for example in graph.objects(None, SKOS.example))
    assert not [subject for subject in graph.subjects() if subject.startswith(MESH)]


def test_the_agreement_of_headings_equals_a_plain_computation():
    rng = np.random.default_rng(0)
    phrases, headings = rng.random((40, 30)) < 0.1, rng.random((40, 8)) < 0.3
    measures = Topics(
        sparse.csr_array(phrases), sparse.csr_array(headings, dtype=np.float32), [*"abcdefgh"]
    ).agreement()
    for users, (cosine, *_, pairs_alike) in zip(phrases.T, measures, strict=True):
        size, totals = users.sum(), headings.sum(axis=0)
        shared = Counter(np.nonzero(headings[users])[1])
        assert cosine == pytest.approx(
            max([(n - 1) / math.sqrt(size * totals[h]) for h, n in shared.items()], default=0)
        )
        assert pairs_alike == pytest.approx(
            sum(math.comb(n, 2) / math.comb(size, 2) * math.log(40 / totals[h]) for h, n in shared.items() if n > 1),
            rel=1e-5,
        )


def test_words_that_mesh_swaps_count_as_alike(index, tmp_path):
    pairs = {"D900101": "Tubules", "D900102": "Veins", "D900103": "Cysts"}
    mesh = {ui: (f"Kidney {noun}", [f"A05.{ui[-3:]}"], [f"Renal {noun}"]) for ui, noun in pairs.items()}
    mesh |= {"D900104": ("Kidney Stones", ["C12.1"], []), "D900105": ("Gall Stones", ["C06.1"], [])}
    citations = [article(n, "Renal stones.") for n in range(1, 6)]
    index.load(corpus.write(tmp_path / "a.xml", citations), corpus.write_mesh(tmp_path / "desc2025.xml", mesh))
    index.phrases.build()
    swaps = index.sql("SELECT word, other, descriptors FROM medline._word_swap ORDER BY 1")
    assert swaps == [("kidney", "renal", 3), ("renal", "kidney", 3)]
    assert index.phrases.describe("renal stones").descriptor == "Kidney Stones"
