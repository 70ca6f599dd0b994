import json

import corpus
import httpx
import msgspec
import numpy as np
import pytest
from corpus import ANIMALS, GENETICS, HUMANS, THERAPY, UNSEEN, USE

from indexer import IndexerError, Text, Training
from indexer.db.connection import connect

ASTHMA, MALARIA, ASPIRIN = "D900011", "D900014", "D900021"
TITLE = "Aspirin and wheeze in asthma"
ABSTRACT = (
    "Airway inhaler level of the platelet wheeze group. We studied asthma in patients and their quality of life. "
    "Bronchial salicylate rate of the spirometry allergen bleeding."
)


def uis(headings):
    return {heading.ui for heading in headings}


def test_headings_follow_the_text(trained):
    headings = trained.suggest(TITLE, ABSTRACT)
    assert {heading.ui: heading.major for heading in headings} == {ASTHMA: True, ASPIRIN: False, HUMANS: False}
    assert [heading.score for heading in headings] == sorted((heading.score for heading in headings), reverse=True)
    assert uis(trained.suggest(TITLE, ABSTRACT.replace("patients", "mice"))) == {ASTHMA, ASPIRIN, ANIMALS}
    assert uis(trained.suggest(TITLE)) >= {ASTHMA, ASPIRIN}
    assert trained.suggest(TITLE, ABSTRACT, limit=1) == headings[:1]
    assert uis(trained.suggest(TITLE, ABSTRACT, threshold=0)) > uis(headings)


def test_the_network_in_sql_matches_numpy(trained):
    [[units, output]] = trained.sql("SELECT units::text[], output::text FROM medline._network WHERE name = 'heading'")
    units, output = np.array([msgspec.json.decode(unit) for unit in units]), np.array(msgspec.json.decode(output))
    candidates = trained.sql(
        """SELECT ui, evidence::text
           FROM medline._current() m, medline._evidence(m, medline._passage_of(m, medline._read(%s, %s), NULL, NULL, NULL))""",
        [TITLE, ABSTRACT],
    )
    expected = {
        ui: 1 / (1 + np.exp(-(np.maximum(units @ msgspec.json.decode(x), 0) @ output[:-1] + output[-1])))
        for ui, x in candidates
    }
    assert {h.ui: h.score for h in trained.suggest(TITLE, ABSTRACT, threshold=0)} == pytest.approx(expected, abs=1e-4)


def test_training_and_serving_encode_a_citation_alike(trained):
    [[worst]] = trained.sql(
        """SELECT max(x.features <-> e.features)
           FROM medline._current() m, medline._example x JOIN medline.document USING (pmid),
                medline._encode(m, medline._read(title, abstract), journal, year) e"""
    )
    assert worst < 1e-3


def test_a_heading_newer_than_the_model_is_suggested_and_a_retired_one_is_not(trained, tmp_path):
    trained.load(corpus.write_mesh(tmp_path / "desc2026.xml", corpus.MESH | {"D900098": ("Mpox", ["C01.098"], [])}))
    for ui, name in (UNSEEN, "Zika virus infection"), ("D900098", "Mpox"):
        assert ui in uis(trained.suggest(f"{name} in patients", f"We studied {name}. {name} spreads.", threshold=0))
    trained.sql("UPDATE medline._mesh SET retired = true WHERE ui = %s", [ASTHMA])
    for method in "ranked", "paper":
        assert ASTHMA not in uis(trained.suggest(TITLE, ABSTRACT, method=method, threshold=0))


def test_a_long_text_is_about_what_it_dwells_on(trained):
    text = " ".join([ABSTRACT] * 400 + ["Malaria and the mosquito parasite are another matter."] + [ABSTRACT] * 400)
    scores = {heading.ui: heading.score for heading in trained.suggest(TITLE, text, threshold=0)}
    assert min(scores[ASTHMA], scores[ASPIRIN], scores[HUMANS]) > 0.5 > scores.get(MALARIA, 0)
    with pytest.raises(IndexerError, match="limit of 2,000,000"):
        trained.suggest(TITLE, "wheeze " * 300_000)


def test_a_long_text_has_evidence_subheadings_and_concepts_from_its_passages(trained, tmp_path):
    trained.load(corpus.write_concepts(tmp_path / "supp2025.xml", {"C000001": ("zorbamycin", ASPIRIN)}))
    text = Text("Zorbamycin and aspirin in asthma", " ".join([ABSTRACT + " We gave zorbamycin."] * 2500))
    [answer] = trained.suggest_many([text], explain=True, subheadings=True)
    [asthma] = [heading for heading in answer.headings if heading.ui == ASTHMA]
    assert (asthma.sentence, uis(asthma.qualifiers), len(asthma.neighbours)) == (text.title, {THERAPY}, 5)
    assert [(concept.name, concept.mentions) for concept in answer.concepts] == [("zorbamycin", 2501)]


def test_a_foreign_text_gets_no_headings_and_every_interface_says_why(full, service, cli):
    german = "Die Behandlung von Asthma mit Aspirin bei Kindern und Jugendlichen"
    note = "The text seems to be in German, not English, so it gets no headings."
    for method in "ranked", "paper":
        [answer] = full.suggest_many([Text(german)], method=method)
        assert (answer.headings, answer.note) == ([], note)
    printed = cli(full, "suggest", "--text", german, "--format", "jsonl")
    assert (json.loads(printed.stdout)["note"], printed.stderr) == (note, f"Record 1: {note}\n")
    assert httpx.post(f"{service}/v1/projects/mesh/suggest", data={"text": german}).json() == {
        "results": [],
        "note": note,
    }
    assert note in httpx.post(service, data={"title": german, "abstract": ""}).text
    assert full.sql("SELECT * FROM medline.assess_text(%s)", [german]) == [(note, None)]
    with connect(full.database.url) as connection:
        notices = []
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        assert (connection.execute("SELECT FROM medline.suggest_mesh(%s)", [german]).rowcount, notices) == (0, [note])
    assert ASTHMA in uis(full.suggest(german, any_language=True))


def test_a_text_far_from_biomedicine_shows_it(trained):
    [[near], [far]] = trained.sql(
        "SELECT biomedical FROM unnest(%s::text[]) title, medline.assess_text(title)",
        [[TITLE, "The sonnets of Petrarch and their response to courtly love"]],
    )
    assert near > 0.9 > 0.3 > far
    [answer] = trained.suggest_many([Text(TITLE)], explain=True, limit=0)
    assert answer.biomedical == pytest.approx(near)


def test_subheadings_are_allowed_ones_and_concepts_are_named(trained, tmp_path):
    trained.load(corpus.write_concepts(tmp_path / "supp2025.xml", {"C000001": ("zorbamycin", ASPIRIN)}))
    [answer] = trained.suggest_many([Text(TITLE, ABSTRACT + " Zorbamycin, then more zorbamycin.")], subheadings=True)
    assert {h.ui: uis(h.qualifiers) for h in answer.headings} == {ASTHMA: {THERAPY}, ASPIRIN: {USE}, HUMANS: set()}
    assert [(c.ui, c.name, c.mentions) for c in answer.concepts] == [("C000001", "zorbamycin", 2)]
    every = trained.sql(
        "SELECT qualifier_ui FROM medline.suggest_qualifiers(%s, uis => %s, min_score => 0)", [TITLE, [MALARIA]]
    )
    assert sorted(every) == [(THERAPY,), (GENETICS,)]


def test_an_explanation_gives_neighbours_sentence_and_words(trained):
    explained = trained.suggest("A trial", ABSTRACT, explain=True)
    assert [(h.ui, h.score) for h in explained] == [(h.ui, h.score) for h in trained.suggest("A trial", ABSTRACT)]
    [asthma] = [heading for heading in explained if heading.ui == ASTHMA]
    assert asthma.sentence == "We studied asthma in patients and their quality of life."
    assert "asthma" in " ".join(asthma.words)
    carriers = {pmid for (pmid,) in trained.sql("SELECT pmid FROM medline.heading WHERE ui = %s", [ASTHMA])}
    assert len(carriers & set(asthma.neighbours)) == 5


def test_unindexed_citations_get_stored_suggestions_from_the_current_model(index, tmp_path):
    index.load(corpus.write(tmp_path / "a.xml", [*corpus.articles(50), *corpus.articles(5, 100, indexed=False)]))
    for _ in range(2):
        model = index.train(Training(dimensions=8)).model
        assert index.sql("SELECT DISTINCT pmid, model_id FROM medline.suggestion ORDER BY 1") == [
            (pmid, model) for pmid in range(100, 105)
        ]
    assert index.sql("SELECT pmid, ui, score FROM medline.suggestion ORDER BY 1, 2") == index.sql(
        """SELECT pmid, ui, score FROM medline.document, medline.suggest_mesh(title, abstract, journal, pmid, year => year)
           WHERE pmid >= 100 ORDER BY 1, 2"""
    )


def test_every_output_of_the_command(trained, cli):
    def run(*options):
        return cli(trained, "suggest", "-", *options, stdin=json.dumps({"pmid": "7", "title": TITLE})).stdout

    expected = [heading.ui for heading in trained.suggest(TITLE)]
    assert json.loads(run("--format", "bioasq")) == {"documents": [{"pmid": 7, "labels": expected}]}
    header, *rows = run("--format", "csv", "--explain", "--subheadings").splitlines()
    assert header == "id,ui,name,score,major,qualifiers,neighbours,sentence,words"
    assert [row.split(",")[1] for row in rows] == expected
    assert list(json.loads(run("--format", "jsonl", "--method", "paper"))["headings"][0]) == ["ui", "name", "score"]


def test_evaluation_leaves_out_what_the_model_learned_from(trained, cli, tmp_path):
    held_out = trained.evaluate()
    values = {(row.group, row.measure): row.value for row in held_out.measures}
    assert len(held_out.cases) == 100
    assert values["all", "micro_f"] > 0.95
    assert values["all", "micro_f"] > values["titles only", "micro_f"] > 0.7

    file = corpus.write(tmp_path / "a.xml", [*corpus.articles(900), *corpus.articles(3, 1000, indexed=False)])
    assert trained.evaluate(file).measures == held_out.measures
    result = cli(trained, "evaluate", file, "--method", "paper", "--plot", tmp_path / "plot.png")
    assert "Measured 100 citations; left out 800 that the model learned from and 3 without headings" in result.stderr
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_evaluation_without_fair_citations_says_what_to_do(trained):
    trained.train(Training(sample=50))
    with pytest.raises(IndexerError, match="--hold-out"):
        trained.evaluate()


def test_a_share_held_out_and_the_citations_measured_are_capped(trained, cli, tmp_path, monkeypatch):
    assert [Training(hold_out=size).held_out_of(30_000_000) for size in (0.1, 0.0001, 20_000)] == [10_000, 3000, 20_000]
    monkeypatch.setattr("indexer.headings.evaluation.evaluate.MOST_CITATIONS", 30)
    file = corpus.write(tmp_path / "a.xml", corpus.articles(100, 5000))
    for arguments in [], [file]:
        messages = cli(trained, "evaluate", *arguments).stderr
        assert "Measured 30 citations" in messages
        assert "70 more were not looked at" in messages
