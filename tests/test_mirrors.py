"""Mirrors that fail, ask for a pause, or change a file under its name."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import corpus
import pytest
from corpus import article, deletion, titles

from indexer import IndexerError
from indexer.ingest import listings, reissues

ERROR_PAGE = 200, "<html><title>Sorry</title>We are down for maintenance</html>"


@pytest.fixture
def nlm(site):
    site.publish("baseline", 25, 1, [article(1, "One"), article(2, "Two"), article(3, "Three"), article(4, "Four")])
    site.publish("updatefiles", 25, 2, [article(2, "Later"), deletion(3)])
    return site


@pytest.mark.parametrize("folder", ["/baseline/", "/updatefiles/"])
@pytest.mark.parametrize(("answer", "cause"), [((403, ""), "403"), (ERROR_PAGE, "no list of files")])
def test_a_folder_that_hides_its_files_is_an_error(index, nlm, folder, answer, cause):
    nlm.folders[folder] = answer
    with pytest.raises(IndexerError, match=f"{folder} answers .*{cause}"):
        index.sync(nlm.url)


@pytest.mark.parametrize("place", ["url", "root"])
@pytest.mark.parametrize("folder", ["baseline", "updatefiles", "mesh"])
def test_a_folder_that_earlier_syncs_used_may_be_empty_but_not_missing(index, nlm, place, folder):
    (nlm.root / "mesh").mkdir()
    corpus.write_mesh(nlm.root / "mesh/desc2025.gz")
    index.sync(getattr(nlm, place))
    shutil.rmtree(nlm.root / folder)
    with pytest.raises(IndexerError, match=f"{folder}.*earlier syncs"):
        index.sync(getattr(nlm, place))
    (nlm.root / folder).mkdir()
    assert index.sync(getattr(nlm, place)) == []


def test_an_unreadable_local_folder_is_an_error(index, nlm, monkeypatch):
    def iterdir(path, listed=Path.iterdir):  # no permission would stop root
        if path.name == "updatefiles":
            raise PermissionError(13, "Permission denied")
        return listed(path)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    with pytest.raises(IndexerError, match=r"updatefiles \(Permission denied\)"):
        index.sync(nlm.root)


@pytest.mark.parametrize("folder", ["", "pubmed/baseline"])
@pytest.mark.parametrize("absent", [(403, ""), (404, ""), ERROR_PAGE])
def test_other_layouts_work_however_the_server_says_that_a_folder_is_absent(index, site, folder, absent):
    site.publish(folder, 25, 1, [article(1, "One")])
    if folder:
        (site.root / "pubmed/updatefiles").mkdir()
    tried = "baseline updatefiles pubmed/baseline pubmed/updatefiles mesh xmlmesh projects/mesh/MESH_FILES/xmlmesh MESH_FILES/xmlmesh"
    site.folders = {f"/{name}/": absent for name in tried.split() if not (site.root / name).exists()}
    assert [len(index.sync(site.url)) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(
    "row",
    [
        '<a href="{0}">{0}</a>      2026-01-30 {1}   19M\n',
        '<tr>\n<td><a href="{0}">{0}</a></td>\n<td>2026-01-30 {1}</td></tr>',
        '1/30/2026 {1} PM 1900 <A HREF="/baseline/{0}">{0}</A><br>',
        '{{"name": "{0}", "mtime": "Fri, 30 Jan 2026 {1}:00 GMT"}},',
    ],
    ids=["lines", "table", "date first", "json"],
)
def test_a_stamp_changes_with_its_own_file_only(row):
    names = [f"pubmed26n000{number}.xml.gz" for number in (1, 2, 3)]
    before, after = (
        listings.read("".join(map(row.format, names, ["11:00", time, "11:00"], strict=False)), "")
        for time in ("11:00", "11:05")
    )
    assert all(before.values())
    assert [name for name in names if before[name] != after[name]] == [names[1]]


@pytest.mark.parametrize("way", ["dated", "undated", "folder", "load"])
def test_a_reissued_file_is_applied_and_later_files_still_win(index, nlm, cli, way):
    nlm.lists_dates = way == "dated"
    command = {"folder": ["sync", "--from", nlm.root], "load": ["load", nlm.root]}.get(way, ["sync", "--from", nlm.url])
    cli(index, *command)
    nlm.publish("baseline", 25, 1, [article(pmid, "Mended") for pmid in (1, 2, 3, 5)])
    said = cli(index, *command).stderr
    assert titles(index) == {1: "Mended", 2: "Later", 4: "Four", 5: "Mended"}
    assert "pubmed25n0001.xml.gz: reissued, 4 citations" in said
    assert "kept what only its earlier issue held, PMID 4" in said
    assert "reissued" not in cli(index, *command).stderr
    assert (5,) in index.sql("SELECT pmid FROM medline.changes_since('pubmed25n0001')")


def test_only_files_whose_rows_changed_are_checked_and_a_first_issue_can_return(index, nlm):
    index.load(nlm.root)
    assert index.sync(nlm.url) == []
    nlm.requests.clear()
    (nlm.root / "baseline/pubmed25n0001.xml.gz").touch()
    assert index.sync(nlm.url) == index.sync(nlm.url) == []
    assert nlm.requests == [("pubmed25n0001.xml.gz.md5", None)]
    for records in [article(2, "Mistake")], [article(2, "Later"), deletion(3)]:
        nlm.publish("updatefiles", 25, 2, records)
        assert [file.reissued for file in index.sync(nlm.url)] == [True]
    assert titles(index)[2] == "Later"


def test_without_dates_each_sync_checks_a_few_files_in_turn(index, site, monkeypatch):
    monkeypatch.setattr(reissues, "NEWEST", 1)
    monkeypatch.setattr(reissues, "IN_TURN", 2)
    site.lists_dates = False
    for number in range(1, 8):
        site.publish("baseline", 25, number, [article(number)])
    index.sync(site.url)
    site.requests.clear()
    for _ in range(3):
        index.sync(site.url)
    assert [int(name[9:13]) for name, _ in site.requests] == [7, 1, 2, 7, 3, 4, 7, 5, 6]


def test_retry_after_is_honoured_up_to_a_limit(index, nlm, cli, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=waits.append))
    dated = {"Date": "Fri, 30 Jan 2026 10:00:00 GMT", "Retry-After": "Fri, 30 Jan 2026 10:02:00 GMT"}
    nlm.faults = {"pubmed25n0001.xml.gz": [{"Retry-After": "7"}, dated, {"Retry-After": "soon"}]}
    assert "asks for a pause of 7 s; waiting" in cli(index, "sync", "--from", nlm.url).stderr
    nlm.publish("updatefiles", 25, 3, [])
    nlm.faults = {"pubmed25n0003.xml.gz": [{"Retry-After": "3600"}]}
    with pytest.raises(IndexerError, match="3,600 s, more than the limit of 600 s"):
        index.sync(nlm.url)
    assert waits == [7, 120, 0]


@pytest.mark.parametrize("way", ["api", "command"])
def test_citations_are_synced_and_updated_though_mesh_is_down(trained, site, cli, way):
    site.publish("baseline", 25, 1, corpus.articles(1, 5000, indexed=False))
    site.folders["/elsewhere/"] = 503, ""
    run = {
        "api": lambda: trained.sync(site.url, site.url + "elsewhere"),
        "command": lambda: cli(trained, "sync", "--from", site.url, "--mesh-from", site.url + "elsewhere"),
    }
    with pytest.raises(IndexerError, match=r"MeSH failed: .*503"):
        run[way]()
    assert trained.sql("SELECT FROM medline.suggestion WHERE pmid = 5000")
