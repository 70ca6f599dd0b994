"""An older, undated or partial MeSH file reverts nothing."""

import corpus
import pytest
from corpus import THERAPY, article, heading, write

NAMES = "SELECT name FROM medline._mesh WHERE in_mesh ORDER BY ui"
WRITERS = {
    "desc": lambda path, names: corpus.write_mesh(
        path, {f"D9{n:05}": (name, ["B01"], []) for n, name in enumerate(names)}
    ),
    "qual": lambda path, names: corpus.write_qualifiers(path, {f"Q9{n:05}": name for n, name in enumerate(names)}),
    "supp": lambda path, names: corpus.write_concepts(
        path, {f"C9{n:05}": (name, "D1") for n, name in enumerate(names)}
    ),
}


def names(word, count=20):
    return [f"{word} {number}" for number in range(count)]


@pytest.mark.parametrize("kind", WRITERS)
def test_the_newest_whole_editions_names_stay(index, cli, tmp_path, kind):
    index.load(WRITERS[kind](tmp_path / f"{kind}2026.xml", names("New")))
    for name, count in (f"{kind}2024.xml", 20), ("undated.xml", 19), ("part.xml", 2), (f"{kind}2026-part.xml", 3):
        assert f"{count} skipped" in cli(index, "load", WRITERS[kind](tmp_path / name, names("Old", count))).stderr
        assert [name for (name,) in index.sql(NAMES)] == names("New")
    assert not index.sql("TABLE medline.mesh_change")
    [corrected] = index.load(WRITERS[kind](tmp_path / f"{kind}2026.xml", ["Newer", *names("New")[1:]]))
    assert (corrected.mesh_changes, corrected.skipped) == ({"renamed": 1}, 0)
    [dated] = index.load((tmp_path / "undated.xml").rename(tmp_path / f"{kind}2027.xml"))
    assert dated.mesh_changes == {"renamed": 19, "retired": 1}


def test_a_year_in_the_dtd_counts(index, tmp_path):
    for year, word in (2026, "New"), (2024, "Old"):
        path = WRITERS["desc"](tmp_path / "mesh.xml", names(word))
        doctype = f'<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset_{year}0101.dtd">'
        path.write_text(path.read_text().replace("?>", f"?>{doctype}"))
        [loaded] = index.load(path)
    assert (loaded.skipped, index.sql(NAMES)[0]) == (20, ("New 0",))


@pytest.mark.parametrize("order", [1, -1])
def test_the_names_in_a_file_of_descriptors_outrank_older_qualifiers_and_citations(index, tmp_path, order):
    cited = heading("D900014", "Paludism", qualifiers=[(THERAPY, False)]).replace("drug therapy", "physic")
    files = [
        corpus.write_mesh(tmp_path / "desc2026.xml"),
        corpus.write_qualifiers(tmp_path / "qual2020.xml", {THERAPY: "chemotherapy"}),
        write(tmp_path / "a.xml", [article(1, headings=[cited])]),
    ]
    index.load(*files[::order])
    assert index.sql(
        """SELECT d.name, q.name FROM medline.heading_qualifier JOIN medline.descriptor d USING (ui)
           JOIN medline.qualifier q ON q.ui = qualifier_ui"""
    ) == [("Malaria", "drug therapy")]
