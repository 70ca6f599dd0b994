import html
import json
import math
import random
import re
from collections import Counter

import brute_force
import corpus
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from indexer import IndexerError
from indexer.db.connection import connect
from indexer.phrases import candidates, ranking, statistics
from indexer.phrases import corpus as chunks
from indexer.phrases.corpus import Document
from indexer.phrases.counts import DOCUMENTS, ENDS, OCCURRENCES
from indexer.phrases.evaluate import Task
from indexer.phrases.measure import measure
from indexer.phrases.segments import Segmenter

SENTENCES = [
    "The central nervous system and Vitamin A in Crohn's disease",
    "Recent studies suggest that the nervous system suffers",
    "Thirty-nine had lung cancer, or cancer of the lung",
    "Left main coronary artery (LMCA) and quality of life",
]


@pytest.fixture(scope="module")
def built_template(server, empty_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrases")
    extra = [corpus.article(1000 + n, "A note.", SENTENCES[n % 4] + ".", date="<Year>2024</Year>") for n in range(40)]
    name = server.clone(empty_template)
    with server.open(name) as index:
        index.load(corpus.write(folder / "a.xml", [*corpus.articles(300), *extra]), corpus.write_mesh(folder / "m.xml"))
        index.phrases.build()
    return name


@pytest.fixture
def built(server, built_template):
    with server.index(built_template) as opened:
        yield opened


@settings(max_examples=60)
@given(
    st.lists(st.tuples(brute_force.TEXTS, brute_force.TEXTS), min_size=1, max_size=6), st.booleans(), st.integers(1, 9)
)
def test_counts_equal_a_brute_force_count(texts, paper, size):
    documents = [Document(pmid, *text) for pmid, text in enumerate(texts * 2 + texts[::2])]
    parts = [documents[at : at + size] for at in range(0, len(documents), size)]
    segmenter = Segmenter(brute_force.STOP_WORDS, paper)
    measured = measure(segmenter, candidates.find(segmenter, parts), parts)
    table = np.column_stack([measured.counts[:, [DOCUMENTS, OCCURRENCES, ENDS]], measured.cooccurrences])
    counted = dict(zip(measured.phrases, map(tuple, table[measured.candidates].tolist()), strict=True))
    recount = brute_force.Recount([document[1:] for document in documents], paper)
    assert counted == {phrase: recount[phrase] for phrase in recount.phrases if recount[phrase][0] >= 3}


def test_s5_and_s6_match_the_papers_values_and_scipy():
    assert statistics.association(304_057, [1583, 3505], [148, 11_143], [3, 2845]) == pytest.approx(
        [1.36859, 3526.02], rel=4e-6
    )
    rng = np.random.default_rng(0)
    for size in 3, 40, 5000:
        first, second = rng.integers(1, size + 1, (2, 150))
        both = rng.integers(np.maximum(first + second - size, 1), np.minimum(first, second) + 1)
        expected = -stats.hypergeom.logsf(both - 1, size, first, second) / math.log(10)
        assert statistics.association(size, first, second, both) == pytest.approx(
            expected.clip(1e-6), rel=1e-6, abs=1e-8
        )

        occurrences = first + rng.geometric(0.05, 150) - 1
        expected = -stats.binom.logcdf(first, size, -np.expm1(-occurrences / size)) / math.log(10)
        found, finite = statistics.clumping(size, occurrences, first), expected < 290
        assert found[finite] == pytest.approx(expected[finite].clip(1e-6), rel=1e-5, abs=1e-8)
    assert np.isfinite(statistics.clumping(304_057, [3000], [1000])).all()
    assert np.isfinite(statistics.clumping(3, [90_000], [3])).all()


def test_the_composite_follows_its_formula_and_its_table(built):
    query = "SELECT s1, s2, s3, s4, s5, s6, composite FROM medline.phrase_score WHERE phrase = 'lung cancer'"
    [[*scores, composite]] = built.sql(query)
    [[df, _, ends, both]] = built.sql(
        "SELECT document_count, occurrence_count, end_count, cooccurrence_count FROM medline.ngram WHERE phrase = 'lung cancer'"
    )
    pairs = [phrase for (phrase,) in built.sql("SELECT phrase FROM medline.ngram WHERE words = 2 AND plain")]
    gold = len(corpus.MESH) + 2  # and two entry terms, of which one ends in "cer"
    s4 = (1.5 / gold) / (sum(phrase.endswith("cer") for phrase in pairs) / len(pairs))
    assert scores[:4] == pytest.approx([df / 340, df / both, (ends + 0.5) / 340, s4])
    assert composite == pytest.approx(np.log(scores) @ [-0.8, 3.9, 0.9, 3.1, 1.2, 1.7])

    with connect(built.database.url) as reader:
        # A refresh that blocked readers would wait for this.
        reader.execute("BEGIN; SELECT count(*) FROM medline.phrase_score")
        built.sql("UPDATE medline.phrase_coefficient SET value = 0 WHERE (words, measure) = (2, 's1')")
        built.sql("SET lock_timeout = 2000; CALL medline.refresh_phrase_scores()")
    assert built.sql(query)[0][-1] == pytest.approx(composite + 0.8 * math.log(scores[0]))


def test_long_and_linked_phrases_are_found_and_junk_is_not_listed(built):
    listed = {row.phrase for row in built.phrases.ranking()}
    assert listed >= {"nervous system", "left main coronary artery", "vitamin a", "crohn's disease", "lung cancer"}
    every = {row.phrase for row in built.phrases.ranking(every=True)}
    assert every - listed >= {"central nervous", "recent studies suggest", "thirty nine", "s disease"}
    assert built.sql("SELECT variant_of, known FROM medline.phrase_score WHERE phrase = 'cancer of the lung'") == [
        ("lung cancer", True)
    ]
    new = {row.phrase: row for row in built.phrases.ranking(new=True)}
    assert "lung cancer" not in new
    assert new["left main coronary artery"][2:] == (10, [1039, 1035, 1031])


def test_a_phrases_own_label_never_moves_its_score(index, tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "FEWEST_TERMS", 5)
    index.load(corpus.write(tmp_path / "a.xml", corpus.articles(300)))
    index.phrases.build(scores_only=True)
    pairs = sorted(row.phrase for row in index.phrases.ranking(every=True, words=2))
    terms = [phrase for phrase in pairs if phrase.split()[1] in ("airway", "parasite", "cortex", "glucose", "nodule")]
    scores = []
    for gold in terms, terms[1:]:
        (tmp_path / "gold.txt").write_text("\n".join(gold))
        assert index.phrases.build([tmp_path / "gold.txt"]).learned
        scores.append({row.phrase: row.score for row in index.phrases.ranking(every=True)})
    assert scores[0][terms[0]] == scores[1][terms[0]]
    assert scores[0] != scores[1]
    assert np.mean([scores[0][term] for term in terms]) > 5 * np.mean(
        [scores[0][phrase] for phrase in pairs if phrase not in terms]
    )


def test_marks_follow_the_papers_rule_and_keep_the_text(built):
    [marked] = built.phrases.mark("İ <b>Left main coronary-artery</b> & the NERVOUS  system_s")
    assert [(marked.text[start:end], phrase) for start, end, phrase in marked.marks] == [
        ("Left main coronary-artery", "left main coronary artery"),
        ("NERVOUS  system", "nervous system"),
    ]
    assert html.unescape(re.sub("<[^>]*>", "", marked.html())) == marked.text
    assert marked.markdown("/p/{}").endswith(r"\</b\> \& the [NERVOUS  system](/p/nervous%20system)\_s")

    rank = {row.phrase: row.score for row in built.phrases.ranking("paper")}
    texts = [
        " ".join(random.Random(n).choices(["wheeze", "airway", "bronchial", "inhaler", "level", "platelet"], k=7))
        for n in range(200)
    ]
    sizes = Counter()
    for marked in built.phrases.mark(texts, "paper"):
        words = marked.text.split()
        spans = [[range(at, at + n) for at in range(8 - n) if " ".join(words[at : at + n]) in rank] for n in (3, 2)]
        best = [max(found, key=lambda span: rank[" ".join(words[span.start : span.stop])]) for found in spans if found]
        best = best[:1] if len(best) == 2 and set(best[0]) & set(best[1]) else best
        assert sorted(rank[mark.phrase] for mark in marked.marks) == sorted(
            rank[" ".join(words[s.start : s.stop])] for s in best
        )
        sizes[len(best)] += 1
    assert sizes[1] > 100


def test_analysts_questions(built, cli):
    assert built.phrases.documents("Lung-Cancer") == list(range(1002, 1040, 4))
    assert "malaria" not in built.phrases.distinctive("Epilepsy")[0].phrase
    first = built.phrases.distinctive(range(1003, 1040, 4))[0]
    assert first[:3] == ("left main coronary artery", 10, pytest.approx(10 * 10 / 340))
    assert built.phrases.rising((2000, 2019), (2024, 2024))[0].documents in (10, 20)
    assert "left main" in cli(built, "phrases", "distinctive", "--pmids", "-", stdin="PMID: 1003, 1007\n1011").stdout
    assert "nervous system" in cli(built, "phrases", "rising", "2000-2019", "2024").stdout
    assert len(cli(built, "phrases", "documents", "nervous system", "--format=jsonl").stdout.splitlines()) == 20
    assert (
        json.loads(cli(built, "phrases", "mark", "--pmid", 1003, "--format=jsonl").stdout)["marks"][0]["phrase"]
        == "left main coronary artery"
    )
    with pytest.raises(IndexerError, match="not among the candidate"):
        built.phrases.documents("no such phrase")


def test_gold_and_stop_lists_and_their_absence(index, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 3)
    with pytest.raises(IndexerError, match="indexer phrases build"):
        index.phrases.ranking()
    index.load(corpus.write(tmp_path / "a.xml", [corpus.article(n, "Red blood cell count") for n in range(1, 8)]))
    assert "no gold list" in cli(index, "phrases", "build").stderr
    (tmp_path / "stop.txt").write_text("RED\r\n")
    (tmp_path / "MRCONSO.RRF").write_text(
        "C0000001|ENG|P|L1|PF|S1|Y|A1||||X|PT|1|Count, Cell|0|N||\nC0000002|FRE|P|L1|PF|S1|Y|A1||||X|PT|1|blood cell|0|N||\n"
    )
    index.phrases.build([tmp_path / "MRCONSO.RRF"], tmp_path / "stop.txt")
    assert index.sql("SELECT phrase, known, document_count FROM medline.phrase_score ORDER BY 1") == [
        ("blood cell", False, 7),
        ("blood cell count", False, 7),
        ("cell count", True, 7),
    ]


def test_evaluation(built, cli, tmp_path):
    hits = np.array([1, 0, 1, 0, 0, 1], bool)
    assert Task(None, None, hits).curve(-np.arange(6.0)).tolist() == pytest.approx([1] * 4 + [2 / 3] * 3 + [0.5] * 4)
    rows = json.loads(cli(built, "phrases", "evaluate", "--format=json", "--plot", tmp_path / "c.svg").stdout)
    pairs = {row["ranking"]: row["average_precision"] for row in rows if row["words"] == 2}
    assert pairs.keys() >= {"s6", "composite without s1", "odd PMIDs, fitted on even", "Jones", "tags", "NLTK pmi"}
    assert pairs["composite, refitted"] >= pairs["composite"] > 0
    assert "<svg" in (tmp_path / "c.svg").read_text()
