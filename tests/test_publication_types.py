import csv
import io

import corpus
import httpx
import pytest
from corpus import DESIGNS
from serving import serving

from indexer import IndexerError, Text, Training

TRIAL, TITLE = "Randomized Controlled Trial", "Aspirin and wheeze in asthma"
ABSTRACT = "We studied asthma in patients and their quality of life. Airway inhaler of the platelet week effect. "


@pytest.fixture(scope="module")
def typed_template(server, empty_template, tmp_path_factory):
    """Most of its trials are not yet indexed, and so not marked. Other citations come from a source without types."""
    folder, name = tmp_path_factory.mktemp("typed"), server.clone(empty_template)
    records = [*corpus.typed_articles(300), *corpus.typed_articles(400, 1000, False), *corpus.articles(100, 2000)]
    with server.open(name) as index:
        index.load(corpus.write(folder / "a.xml", records), corpus.write_mesh(folder / "desc2025.xml"))
        index.train(Training(dimensions=16, hold_out=60))
    return name


@pytest.fixture
def typed(server, typed_template):
    with server.index(typed_template) as opened:
        yield opened


def test_types_are_suggested_apart_from_headings(typed):
    assert typed.sql("SELECT publication_types FROM medline.model") == [(["Case Reports", TRIAL, "Review"],)]
    for name, sentence in DESIGNS.items():
        found = typed.sql("SELECT name FROM medline.suggest_publication_types(%s, %s)", [TITLE, ABSTRACT + sentence])
        assert found == ([] if name == "Journal Article" else [(name,)])
        assert name not in {heading.name for heading in typed.suggest(TITLE, ABSTRACT + sentence, threshold=0)}
    assert len(typed.sql("SELECT FROM medline.suggest_publication_types(%s, min_score => 0)", [TITLE])) == 3
    assert typed.sql("SELECT FROM medline.suggest_publication_types('')") == []
    measures = {(row.group, row.measure): row.value for row in typed.evaluate().measures}
    assert measures["publication types", "micro_f"] > 0.9


def test_every_interface_gives_the_same_types(typed, cli):
    abstract = ABSTRACT + DESIGNS[TRIAL]
    [answer] = typed.suggest_many([Text(TITLE, abstract)], publication_types=True)
    assert [found.name for found in answer.publication_types] == [TRIAL]
    assert [found.name for found in typed.suggest_publication_types(TITLE, abstract)] == [TRIAL]
    with pytest.raises(IndexerError, match="suggest_publication_types"):
        typed.suggest(TITLE, publication_types=True)
    with pytest.raises(IndexerError, match="not a str"):
        list(typed.suggest_many([TITLE]))
    printed = cli(typed, "suggest", "--text", f"{TITLE}\n{abstract}", "--publication-types", "--format=csv").stdout
    assert [row["name"] for row in csv.DictReader(io.StringIO(printed)) if row["kind"] != "heading"] == [TRIAL]
    with serving(typed.database.url) as url:
        explained = httpx.post(f"{url}/v1/explain", json={"title": TITLE, "abstract": abstract}).json()
        assert explained["publication_types"] == answer.as_json()["publication_types"]
        assert TRIAL in httpx.post(url, data={"title": TITLE, "abstract": abstract}).text
        assert TRIAL in httpx.get(f"{url}/citation/1000").text


def test_types_are_stored_until_nlm_indexes_or_deletes_the_citation(typed, tmp_path):
    trials = "SELECT pmid FROM medline.publication_type_suggestion WHERE name = %s ORDER BY 1"
    assert typed.sql(trials, [TRIAL]) == [(pmid,) for pmid in range(1000, 1400, 4)]
    changes = [*corpus.typed_articles(1, 1000), *corpus.typed_articles(1, 3000, False), corpus.deletion(1004)]
    typed.load(corpus.write(tmp_path / "b.xml", changes))
    assert typed.sql(trials, [TRIAL]) == [(pmid,) for pmid in [*range(1008, 1400, 4), 3000]]


def test_types_travel_with_the_model(typed, index, tmp_path):
    typed.model.export_file(tmp_path / "model.zip")
    index.model.import_file(tmp_path / "model.zip")
    query = "SELECT name FROM medline.suggest_publication_types(%s, %s)"
    assert index.sql(query, [TITLE, ABSTRACT + DESIGNS["Review"]]) == [("Review",)]


def test_a_model_without_types_says_so(trained):
    with pytest.raises(IndexerError, match="knows no publication types"):
        list(trained.suggest_many([Text(TITLE)], publication_types=True))
