"""What the ranker sees in a text."""

import json
from math import log

import corpus
import pytest

from indexer.db import scripts

ASTHMA, HEART_FAILURE, LUNG_CANCER, ASPIRIN = "D900011", "D900016", "D900012", "D900021"
NAMES = [feature.name for feature in scripts.features().of_headings()]
PASSAGE = "medline._current() m, unnest(medline._passages(m, %s, %s, 'Journal 1', 2023, NULL)) p"
MORE_MESH = {
    "D900035": ("Insemination, Artificial", ["E02.035"], ["AID"]),
    "D900036": ("Torsades de Pointes", ["C14.036"], []),
    "D900031": ("Fishes", ["B01.031"], ["Fish"]),
    "D900032": ("Acquired Immunodeficiency Syndrome", ["C01.032"], ["AIDS"]),
    "D900033": ("HIV", ["B04.033"], []),
}


def features(index, title, abstract):
    rows = index.sql(f"SELECT ui, evidence::text FROM {PASSAGE}, medline._evidence(m, p)", [title, abstract])
    return {ui: dict(zip(NAMES, json.loads(evidence), strict=True)) for ui, evidence in rows}


def named(index, title, abstract=None):
    query = "SELECT DISTINCT name FROM unnest((medline._read(%s, %s)).mentions) JOIN medline.descriptor USING (ui)"
    return {name for (name,) in index.sql(query, [title, abstract])}


def test_a_worked_example(trained, tmp_path):
    trained.load(corpus.write_concepts(tmp_path / "supp2025.xml", {"C000001": ("zorbamycin", ASPIRIN)}))
    #       1     2       3  4  (5)   6     7       8  9      10 11  (12)  13 14  15      (16) 17        18  19 20  21
    text = (
        "Heart failure in asthma",
        "Heart failure (HF) rose on zorbamycin. HF was common. Neoplasms hit the left lung.",
    )
    found = features(trained, *text)

    def check(ui, **expected):
        assert {name: found[ui][name] for name in expected} == pytest.approx(expected, abs=1e-4)

    check(HEART_FAILURE, constant=1, length=log(21), mentions=log(1 + 4), since_2022=1, since_2024=0, has_era=1)
    check(HEART_FAILURE, is_named=1, times_named=log(3), whole_in_title=1, name_length=2, by_preferred_name=1)
    check(HEART_FAILURE, first_place=1 - 1 / 21, last_place=6 / 21, times_abbreviated=log(3), times_by_concept=0)
    check(HEART_FAILURE, sentences_with_words=log(3), words_in_title=1, number_of_words=2, is_disease=1, depth=1)
    check(ASPIRIN, is_named=0, times_by_concept=log(2), by_concept_in_title=0, first_place=1 - 11 / 21, is_chemical=1)
    check(LUNG_CANCER, is_named=0, sentences_with_words=log(2), words_in_title=0, number_of_words=2, entry_terms=log(2))

    [[carried, in_journal, journal_size]] = trained.sql(
        """SELECT count(ui), count(ui) FILTER (WHERE journal = 'Journal 1'), count(*) FILTER (WHERE journal = 'Journal 1')
           FROM medline.document d LEFT JOIN medline.heading h ON h.pmid = d.pmid AND ui = %s
           WHERE d.pmid NOT IN (TABLE medline.held_out)""",
        [ASTHMA],
    )
    check(ASTHMA, frequency=log(1 + carried), reliability=(carried + 0.3) / (carried + 1))
    check(ASTHMA, journal_size=log(1 + journal_size), share_of_journal=in_journal / (journal_size + 2))
    neighbours = trained.sql(f"SELECT similarity, overlap, uis FROM {PASSAGE}, unnest(p.neighbours)", text)
    for name, weigh in ("close_votes", lambda s, o: s**6), ("alike_votes", lambda s, o: (s * o) ** 2):
        votes = sum(weigh(s, o) for s, o, uis in neighbours if HEART_FAILURE in uis)
        check(HEART_FAILURE, **{name: votes / sum(weigh(s, o) for s, o, _ in neighbours)})


@pytest.mark.parametrize(
    ("title", "abstract", "expected"),
    [
        ("FISH detection in asthma", None, {"Asthma"}),
        ("Fish and AIDS", None, {"Fishes", "Acquired Immunodeficiency Syndrome"}),
        ("Hearing aids, and Hiv", None, set()),
        ("TEACHING AIDS FOR NURSES", None, set()),
        ("AIDS AND PERINATAL HIV IN FISH", None, {"Acquired Immunodeficiency Syndrome", "HIV", "Fishes"}),
        ("hiv in asthma", None, {"HIV", "Asthma"}),
        ("ASTHMA", "We used FISH, and visual aids.", {"Asthma"}),
        ("Wheeze in patients without epilepsy or heart failure", "We gave aspirin.", {"Aspirin"}),
        ("Wheeze", "Those with malaria, epilepsy or asthma were excluded. We gave quinine.", {"Quinine"}),
        ("Wheeze", "There was no evidence of malaria in those with asthma; we excluded epilepsy.", {"Asthma"}),
        ("Wheeze", "Patients with asthma were included and those with epilepsy were excluded.", {"Asthma"}),
        ("Wheeze", "Of 300 patients with asthma, 12 were excluded.", {"Asthma"}),
        ("Wheeze", "We enrolled adults with asthma and excluded those with epilepsy.", {"Asthma"}),
        ("Wheeze", "Exclusion criteria: malaria; epilepsy; asthma. We gave quinine.", {"Quinine"}),
        ("No evidence of malaria in blood donors", None, {"Malaria"}),
        ("Women with epilepsy were excluded from trials", None, {"Epilepsy"}),
        ("Wheeze", "Women without a history of asthma received aspirin.", {"Aspirin"}),
        (
            "Wheeze",
            "We saw patients with and without asthma. Aspirin had no effect on malaria.",
            {"Asthma", "Aspirin", "Malaria"},
        ),
    ],
)
def test_case_and_exclusions_decide_what_is_named(index, tmp_path, title, abstract, expected):
    index.load(corpus.write_mesh(tmp_path / "desc2025.xml", corpus.MESH | MORE_MESH))
    assert named(index, title, abstract) == expected


def test_an_acronym_is_another_term_than_the_name_that_it_spells(index, tmp_path):
    index.load(corpus.write_mesh(tmp_path / "desc2025.xml", corpus.MESH | MORE_MESH))
    [[words]] = index.sql("SELECT (medline._read('FISH in fish, and HIV', NULL)).words")
    assert words[0] != words[2] and words[4] == "hiv"


def test_a_borrowed_name_does_not_make_a_title_foreign(index, tmp_path):
    index.load(corpus.write_mesh(tmp_path / "desc2025.xml", corpus.MESH | MORE_MESH))
    is_read = "SELECT note IS NULL FROM medline._prepare(%s, NULL)"
    assert index.sql(is_read, ["Torsades de pointes in athletes"]) == [(True,)]
    assert index.sql(is_read, ["Torsades de pointes chez un enfant"]) == [(False,)]
