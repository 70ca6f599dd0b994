"""Runs what the manual shows."""

import re
import runpy
import shlex
from itertools import takewhile
from pathlib import Path

import corpus
import pytest
import typer
from books import as_file, marc, mesh
from psycopg import conninfo

from indexer import IndexerError, Training
from indexer.cli import app
from indexer.db.connection import connect

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNER = runpy.run_path(ROOT / "docs/try_walk_throughs.py")  # which runs the walk-throughs, on the demo's real data
REFERENCE = [page for page in PAGES if page not in RUNNER["WALK_THROUGHS"]]
ONLY_PARSED = [
    r"--scheduler|--replica|db restore",  # test_beyond_one_machine.py and test_backup.py run these
    r"\bdemo\b|db stop|^indexer sql$",  # the demo takes minutes; the others end the tests' server or process
    r"://|\$[A-Z(]",  # an address, or a variable of the reader's shell
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def examples(page):
    """Each `indexer` command in the page's order, and whether the page shows it being refused."""
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", page.read_text(), re.S):
        if language == "sh":
            block = re.sub(r"^(?=indexer )", "$ ", block, flags=re.M)
        _, *parts = RUNNER["COMMAND"].split(block)
        for command, output in zip(parts[::2], parts[1::2], strict=True):
            if command.startswith("indexer "):
                yield command, "\nindexer: " in output


def arguments(command):
    """Up to any pipe or redirection."""
    words = shlex.split(command.replace("\\\n", " "), comments=True)[1:]
    return list(takewhile(lambda word: not re.fullmatch(r"2?[<>|&]+[\w./]*", word), words))


@pytest.mark.parametrize("query", blocks("docs/cookbook.md", "sql"), ids=lambda query: query[7:30])
def test_every_query_of_the_cookbook_finds_something(full, query):
    with connect(full.database.url) as connection:
        connection.execute("SET default_transaction_read_only = on; SET search_path = ''")
        assert [result.rowcount for result in connection.execute(query).results()][-1] > 0


def test_the_other_examples_in_sql_and_python(full, monkeypatch, capsys):
    monkeypatch.setenv("INDEXER_DATABASE_URL", full.database.url)
    full.sql(
        "CREATE SCHEMA library; CREATE TABLE library.thesis AS SELECT 1 AS id, 'Asthma' AS title, NULL::text AS summary"
    )
    assert full.sql(blocks("README.md", "sql")[0])
    for query in (
        query
        for page in ("phrases", "new-phrases", "sync", "search", "files")
        for query in blocks(f"docs/{page}.md", "sql")
    ):
        full.sql(query)
    for code in (code for page in PAGES for code in blocks(page, "python")):
        exec(code, {})
        assert capsys.readouterr().out


def run_every_command(full, cli, site, tmp_path, monkeypatch):
    """It takes a minute, so only test_upgrade.py calls it, on a database that it shows to be like a new one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("indexer.ingest.sync.NLM", site.url)
    monkeypatch.setattr("indexer.ingest.sync.NLM_MESH", site.url)
    monkeypatch.setattr("uvicorn.run", lambda *_, **options: None)
    phrase = [
        corpus.article(n, "Insulin resistance in health care workers", headings=[corpus.heading(corpus.HUMANS)])
        for n in range(3000, 3009)
    ]
    site.publish("baseline", 26, 1, phrase)
    for folder in site.root, tmp_path:
        corpus.write_mesh(folder / "desc2026.gz", corpus.MESH | {"D006282": ("Health Personnel", ["M01"], [])})
    corpus.write(tmp_path / "indexed.xml.gz", corpus.articles(20, 5000))
    full.load(corpus.write(tmp_path / "typed.xml", corpus.typed_articles(60, 6000)))
    full.train(Training(dimensions=24, hold_out=0.1))  # so that the model knows publication types
    full.model.export_file(tmp_path / "medline-model.zip")
    as_file(tmp_path / "export.mrc")
    as_file(tmp_path / "catalogued.mrc", [marc(str(n), f"Asthma {n}", mesh("aAsthma")) for n in range(20)])
    (tmp_path / "kbart.txt").write_text("publication_title\tprint_identifier\nLetters\t1234-5679\n")
    (tmp_path / "strategy.txt").write_text("asthma[mh]\nwheez*[tiab]\n#1 OR #2\n")
    (tmp_path / "theses.csv").write_text("id,title\n1,Asthma\n")
    full.sql(
        """CREATE SCHEMA library; CREATE TABLE library.holding AS SELECT pmid AS id, title, year, doi FROM medline.document;
           CREATE TABLE library.journal AS SELECT 1 AS id, '1234-5679' AS issn, 2001 AS first_year, 2002 AS last_year"""
    )
    for command, is_refused in dict(example for page in REFERENCE for example in examples(page)).items():  # each once
        if re.search("|".join(ONLY_PARSED), command):
            continue
        try:
            assert cli(full, *arguments(command)).exit_code == 0, command
        except IndexerError as error:
            assert is_refused, f"{command}: {error}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_has_a_known_verb_and_known_options(page):
    program = typer.main.get_command(app)
    for command, _ in examples(page):
        verb, words = program, arguments(command)
        while words := verb.make_parser(typer.Context(verb)).parse_args(words)[1]:
            assert words[0] in getattr(verb, "commands", {}), command
            verb = verb.commands[words.pop(0)]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in {*PAGES, *ROOT.glob("*.md")}:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_figures_of_the_readme_are_those_of_the_benchmarks():
    def figures(row):
        return set(re.findall(r"\d+\.\d+", row))

    measured = [figures(row) for row in (ROOT / "docs/benchmarks.md").read_text().splitlines() if row.startswith("|")]
    section = (ROOT / "README.md").read_text().split("## Figures")[1].split("\n## ")[0]
    quoted = [row for row in section.splitlines() if row.startswith("|") and figures(row)]
    assert quoted
    assert [row for row in quoted if not any(figures(row) <= found for found in measured)] == []


def test_every_verb_is_in_the_manual():
    def verbs(command, path):
        for name, inner in getattr(command, "commands", {}).items():
            yield from verbs(inner, f"{path} {name}") if hasattr(inner, "commands") else [f"{path} {name}"]

    manual = "".join(page.read_text() for page in PAGES)
    assert [verb for verb in verbs(typer.main.get_command(app), "indexer") if verb not in manual] == []


def test_the_schema_page_is_current(index):
    assert runpy.run_path(ROOT / "docs/schema_page.py")["page"](index) == (ROOT / "docs/schema.md").read_text()


def test_a_catalogue_behind_postgres_fdw(full, server):
    other = server.clone()
    with connect(server.url_of(other)) as remote:
        remote.execute(
            "CREATE SCHEMA library; CREATE TABLE library.holding AS SELECT 1 AS id, 'doi:10.1000/made.7' AS doi"
        )
        [[host]] = remote.execute("SELECT split_part(current_setting('unix_socket_directories'), ',', 1)")
    recipe = blocks("docs/catalogues.md", "sql")[0].replace("ils.example.org", host).replace("'ils'", f"'{other}'")
    full.sql(recipe.replace("'reader'", f"'{conninfo.conninfo_to_dict(server.url)['user']}'"))
    assert full.catalogue.link("remote.holding", id="id", doi="doi").linked == 1


def test_the_views_for_library_systems(full):
    full.sql(
        """CREATE SCHEMA biblio; CREATE SCHEMA mod_inventory_storage;
           CREATE TABLE biblio.record_entry AS SELECT 1 AS id, false AS deleted, '<record xmlns="http://www.loc.gov/MARC21/slim">
               <controlfield tag="008">070101s2007</controlfield><datafield tag="245"><subfield code="a">A</subfield></datafield>
               <datafield tag="024"><subfield code="a">10.1000/made.7</subfield><subfield code="2">doi</subfield></datafield>
               </record>' AS marc;
           CREATE TABLE mod_inventory_storage.instance AS SELECT 1 AS id, '{"title": "A", "publication": [{"dateOfPublication": "2007"}],
               "identifiers": [{"value": "(OCoLC)1"}, {"value": "10.1000/made.7"}]}'::jsonb;
           CREATE TABLE metadatafieldregistry (metadata_field_id, element, qualifier) AS
               VALUES (1, 'title', NULL), (2, 'date', 'issued'), (3, 'identifier', 'doi');
           CREATE TABLE metadatavalue (dspace_object_id, metadata_field_id, text_value) AS
               VALUES (1, 1, 'A'), (1, 2, '2007'), (1, 3, '10.1000/made.7');"""
        + blocks("docs/catalogues.md", "sql")[1]
    )
    for view in "evergreen_record", "folio_record", "dspace_record":
        assert full.sql(f"TABLE {view}") == [(1, "A", "2007", "10.1000/made.7")]
        assert full.catalogue.link(view, id="id", title="title", year="year", doi="doi").linked == 1
