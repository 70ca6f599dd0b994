import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from indexer.check_tags import FEMALE, MALE
from indexer.errors import IndexerError, InputError
from indexer.headings.evaluation import measures, plots
from indexer.headings.evaluation.hierarchy import Hierarchy
from indexer.headings.evaluation.report import Case, report

TREE = Hierarchy.from_tree_numbers(
    [
        ("organ", "A01"),
        ("heart", "A01.1"),
        ("valve", "A01.1.1"),
        ("lung", "A01.2"),
        ("disease", "C01"),
        (MALE, None),
    ]
)
CASES = [
    Case({"heart", MALE}, {"heart", "lung"}, {"heart": 1.0, "lung": 0.9, MALE: 0.3, "valve": 0.05}, "Automated"),
    Case({"lung", "valve"}, {"lung"}, {"lung": 0.6}, None),
]

letters = st.sampled_from("abcdefgh")
heading_sets = st.sets(letters, min_size=1)
quick = settings(max_examples=40)


def scores(hierarchy, truth, suggested):
    return {name: values[0] for name, values in hierarchy.by_document([(truth, suggested)]).items()}


def by_name(rows):
    return {(row.group, row.measure): row for row in rows}


def test_flat_measures_by_hand():
    pairs = [({"a", "b"}, {"a", "c", "d"}), ({"a"}, {"a"}), ({"a"}, set())]
    assert measures.flat(pairs) == pytest.approx(
        {
            "accuracy": (1 / 4 + 1) / 3,
            "example_p": (1 / 3 + 1) / 3,
            "example_r": (1 / 2 + 1) / 3,
            "example_f": (2 / 5 + 1) / 3,
            "macro_p": 1 / 3,  # over a, c and d
            "macro_r": 2 / 3 / 2,  # over a and b
            "macro_f": 4 / 5 / 2,
            "micro_p": 1 / 2,
            "micro_r": 1 / 2,
            "micro_f": 1 / 2,
        }
    )


@quick
@given(st.lists(st.tuples(heading_sets, st.sets(letters)), min_size=1, max_size=6))
def test_flat_measures_agree_with_scikit_learn(pairs):
    truth, suggested = map(MultiLabelBinarizer(classes=list("abcdefgh")).fit_transform, zip(*pairs, strict=True))
    flat = measures.flat(pairs)
    assert flat["accuracy"] == pytest.approx(metrics.jaccard_score(truth, suggested, average="samples"))
    for kind, average in ("micro", "micro"), ("example", "samples"):
        expected = metrics.precision_recall_fscore_support(truth, suggested, average=average, zero_division=0)
        assert [flat[f"{kind}_{letter}"] for letter in "prf"] == pytest.approx(expected[:3])


def test_nothing_to_measure():
    assert set(measures.flat([]).values()) == {0}
    assert set(scores(TREE, {"heart"}, set()).values()) == {0}
    assert report([], TREE, {}) == []


def test_near_miss_by_hand():
    # Both sets gain organ, A, the root and the top. Only organ is needed to link them.
    assert scores(TREE, {"valve"}, {"lung"}) == pytest.approx(
        {"hier_p": 4 / 5, "hier_r": 4 / 6, "hier_f": 8 / 11, "lca_p": 1 / 2, "lca_r": 1 / 3, "lca_f": 2 / 5}
    )


@pytest.mark.parametrize(
    ("truth", "suggested", "linked"),
    [
        ({"valve", "organ"}, {"valve"}, ({"valve"}, {"valve"})),
        ({"valve"}, {"heart"}, ({"valve", "heart"}, {"heart"})),
        ({"heart", "lung"}, {"heart"}, ({"heart", "lung", "organ"}, {"heart", "organ"})),
        ({MALE}, {FEMALE}, ({MALE, "M"}, {FEMALE, "M"})),
        ({"organ"}, {"disease"}, ({"organ", "A", "MeSH"}, {"disease", "C", "MeSH"})),
    ],
)
def test_links(truth, suggested, linked):
    assert TREE.with_links(truth, suggested) == linked


def test_one_ancestor_is_enough_where_two_tie():
    hierarchy = Hierarchy([("p", "a"), ("p", "b"), ("q", "a"), ("q", "b")])
    assert scores(hierarchy, {"a"}, {"b"})["lca_f"] == 1 / 2


def test_climbing_is_limited():
    chain = Hierarchy(zip("abcdefg", "bcdefgh", strict=True))
    assert chain.with_ancestors({"h"}) == set("cdefgh")
    assert scores(chain, {"h"}, {"d"})["lca_p"] == 1
    assert scores(chain, {"h"}, {"c"})["lca_p"] < 1


def test_unknown_headings_share_only_the_top():
    assert set(scores(TREE, {"new"}, {"newer"}).values()) == {1 / 2}


def test_missing_tree_numbers_still_connect_their_descendants():
    hierarchy = Hierarchy.from_tree_numbers([("organ", "A01"), ("valve", "A01.1.1")])
    assert "organ" in hierarchy.with_ancestors({"valve"})


@given(st.lists(st.tuples(letters, letters), max_size=14), heading_sets, heading_sets)
def test_any_graph_even_with_cycles(edges, truth, suggested):
    hierarchy = Hierarchy(edges)
    found = scores(hierarchy, truth, suggested)
    assert all(0 <= value <= 1 for value in found.values())
    assert found["lca_f"] > 0
    assert found == scores(Hierarchy(reversed(edges)), truth, suggested)
    assert found["hier_p"] == scores(hierarchy, suggested, truth)["hier_r"]
    assert set(scores(hierarchy, truth, truth).values()) == {1}


def test_report_by_hand():
    rows = report(CASES, TREE, {"heart": 9, "lung": 10, MALE: 1000})
    found = {key: row.value for key, row in by_name(rows).items()}
    assert {row.group: (row.value, found[row.group, "micro_r"]) for row in rows if row.measure == "true_headings"} == {
        "all": (4, 1 / 2),
        "check tags": (1, 0),
        "other headings": (3, 2 / 3),
        "frequency 0": (1, 0),
        "frequency 1-9": (1, 1),
        "frequency 10-99": (1, 1),
        "frequency 1000+": (1, 0),
        "indexing Automated": (2, 1 / 2),
        "indexing not stated": (2, 1 / 2),
    }
    assert found["frequency 10-99", "micro_p"] == 1 / 2
    assert found["all", "calibration_error"] == pytest.approx((2 * 0.45 + 0.7 + 0.4) / 4)
    pairs = [(case.truth, case.suggested) for case in CASES]
    expected = measures.flat(pairs) | {name: values.mean() for name, values in TREE.by_document(pairs).items()}
    assert {name: found["all", name] for name in expected} == pytest.approx(expected)


def test_report_leaves_out_what_it_cannot_measure():
    names = {row.measure for row in report([Case({"a"}, set(), {}, None)], None, {})}
    assert names == {*measures.flat([]), "true_headings"}


def test_intervals_are_seeded_and_match_the_binomial():
    cases = [Case({"a"}, {suggested}, {}, None) for suggested in "ab" * 200]
    rows = report(cases, None, {})
    assert rows == report(cases, None, {})
    margin = 1.96 * np.sqrt(0.5 * 0.5 / len(cases))
    for name in "micro_f", "accuracy":
        row = by_name(rows)["all", name]
        assert (row.low, row.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)


def test_curve_counts_headings_that_were_no_candidates():
    precision, recall = plots.precision_recall_curve(CASES)
    assert precision == pytest.approx([1, 1 / 2, 2 / 3, 3 / 4, 3 / 5])
    assert recall == pytest.approx([1 / 4, 1 / 4, 2 / 4, 3 / 4, 3 / 4])


@pytest.mark.parametrize("cases", [CASES, [Case({"a"}, {"a"}, {}, None)]], ids=["scores", "no scores"])
def test_plot(cases, tmp_path):
    plots.draw(cases, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_plot_in_an_unknown_format(tmp_path):
    with pytest.raises(InputError, match="png"):
        plots.draw(CASES, tmp_path / "plot.doc")


def test_plot_without_matplotlib(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(IndexerError, match="install matplotlib"):
        plots.draw(CASES, tmp_path / "plot.png")
