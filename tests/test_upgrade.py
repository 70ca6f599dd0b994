"""Databases of earlier releases, and programs that differ from the database that they meet."""

import gzip
import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus
import pytest
import test_docs
from psycopg.conninfo import make_conninfo
from releases import write_database

from indexer import Index, IndexerError, Training
from indexer.api import upkeep
from indexer.db import schema, scripts
from indexer.db.connection import connect
from indexer.db.programs import program
from indexer.db.recipes import Part
from indexer.db.upgrade import upgrade_schema

RELEASES = Path(__file__).with_name("releases")
ADVICE = "run `indexer db upgrade`"
CALLS = {
    Part.NAMES: "SELECT ui FROM medline.find_descriptors('Asthma')",
    Part.SEARCH_INDEX: "SELECT pmid FROM medline.search_documents('wheeze')",
    Part.TITLE_KEYS: "SELECT ui FROM medline.catalogue_heading WHERE source = 'nlm'",
    Part.PHRASES: "SELECT pmid FROM medline.documents_with_phrase('quality of life')",
    Part.MODEL: "SELECT ui FROM medline.suggest_mesh('Wheeze in asthma')",
}
STRUCTURE = """
    SELECT kind, identity, fingerprint FROM medline._made UNION ALL
    SELECT attrelid::regclass || '.' || attname, format_type(atttypid, atttypmod), col_description(attrelid, attnum)
    FROM pg_attribute JOIN medline._made ON identity = attrelid::regclass::text WHERE attnum > 0 AND NOT attisdropped
    ORDER BY 1, 2"""


def as_written(server, release):
    url = server.url_of(server.clone())
    subprocess.run([program("pg_restore"), "-1", "--no-owner", "-d", url, RELEASES / f"{release}.dump"], check=True)
    return url


@pytest.fixture(scope="module", params=[dump.stem for dump in sorted(RELEASES.glob("*.dump"))])
def upgraded_template(request, server):
    url = as_written(server, request.param)
    with pytest.raises(IndexerError, match=ADVICE):
        Index(url)
    upkeep.upgrade(url)
    return url.partition("dbname=")[2].split()[0], request.param


@pytest.fixture
def upgraded(server, upgraded_template):
    with Index(server.url_of(server.clone(upgraded_template[0]), options="-c timezone=UTC")) as index:
        yield index


def test_a_released_database_is_whole_after_the_upgrade(upgraded, upgraded_template, index):
    before = json.loads(gzip.decompress((RELEASES / f"{upgraded_template[1]}.json.gz").read_bytes()))
    for view, rows in write_database.contents(upgraded).items():
        old_columns = [{column: row[column] for column in before[view][0]} for row in rows]
        assert sorted(old_columns, key=repr) == sorted(before[view], key=repr), view
    assert upgraded.sql(STRUCTURE) == index.sql(STRUCTURE)

    assert upgraded.sql("SELECT (settings ->> 'seed')::int, dimensions FROM medline.model") == [(7, 12)]
    assert upgraded.sql("SELECT count(*) FROM medline.held_out") == [(30,)]
    assert upgraded.sql("SELECT DISTINCT pmid FROM medline.suggestion") == [(2000,)]
    assert ("Asthma",) in upgraded.sql("SELECT name FROM public.my_headings")
    assert ("1", "Aspirin") not in upgraded.sql("SELECT record_id, name FROM public.my_records")
    accepted = "SELECT catalogue, name FROM medline.catalogue_heading WHERE accepted ORDER BY 1"
    assert upgraded.sql(accepted) == [("again", "Malaria"), ("books", "Malaria")]
    assert upgraded.sql("SELECT FROM medline._awaiting_search") == []
    assert upgraded.sql("SELECT proconfig FROM pg_proc WHERE proname = 'my_count'") == [(None,)]
    assert upgraded.sql("SELECT col_description('medline.my_titles'::regclass, 1)") == [(None,)]
    assert upkeep.upgrade(upgraded.database.url) == []


def test_all_that_the_manual_shows_works_after_the_upgrade(upgraded, cli, site, tmp_path, monkeypatch, capsys):
    for query in test_docs.blocks("docs/cookbook.md", "sql"):
        with connect(upgraded.database.url) as connection:
            rows = [result.rowcount for result in connection.execute(query).results()][-1]
        assert rows > 0 or "now()" in query, query
    test_docs.test_the_other_examples_in_sql_and_python(upgraded, monkeypatch, capsys)
    upgraded.sql("DROP SCHEMA library CASCADE")
    test_docs.run_every_command(upgraded, cli, site, tmp_path, monkeypatch)
    assert upgraded.sql("SELECT FROM medline.suggestion_1")  # though model 1 has been cleared
    assert not upgraded.sql("SELECT FROM pg_class WHERE relname = '_term_1'")


def test_released_migrations_are_frozen():
    released = {"0001_schema.py": "74eabb14e4632186"}
    for name, digest in released.items():
        assert hashlib.sha256((schema.MIGRATIONS / "versions" / name).read_bytes()).hexdigest()[:16] == digest


def test_the_edition_is_raised_with_the_scripts():
    assert schema.version().digest == schema.EDITION_DIGEST, "raise EDITION in db/schema.py, and note the new digest"


class NextVersion:
    """A copy of the program, to be changed as a later release might."""

    def __init__(self, root):
        self.root = root
        for folder in "indexer", "sql", "alembic":
            shutil.copytree(scripts.ROOT / folder, root / folder)
        shutil.copy(scripts.ROOT / "pyproject.toml", root)

    def edit(self, old, new):
        sources = [*self.root.glob("sql/**/*.*"), *self.root.glob("indexer/**/*.py")]
        files = [file for file in sources if old in file.read_text()]
        assert files, old
        for file in files:
            file.write_text(file.read_text().replace(old, new))

    def python(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(self.root)}
        return subprocess.run(
            [sys.executable, *arguments], cwd=self.root, env=environment, capture_output=True, text=True
        )

    def upgrade(self, index):
        return self.python("-m", "indexer", "db", "upgrade", "--database", index.database.url)

    def upgrade_only_the_schema(self, index):
        """As an upgrade that is stopped before it rebuilds anything."""
        code = (
            "import sys, indexer.db.upgrade as u, indexer.db.connection as c; u.upgrade_schema(c.connect(sys.argv[1]))"
        )
        assert self.python("-c", code, index.database.url).stderr == ""


@pytest.fixture
def next_version(tmp_path):
    return NextVersion(tmp_path / "next")


def refused(index):
    """The parts whose calls name the upgrade. The others must answer."""
    parts = []
    with connect(index.database.url) as connection:
        for part, call in CALLS.items():
            try:
                assert connection.execute(call).fetchall()
            except connection.DatabaseError as error:
                assert ADVICE in str(error)
                parts.append(part)
    return parts


def test_a_changed_recipe_is_refused_until_the_upgrade_has_rebuilt(full, next_version):
    full.index_texts()
    full.catalogue.import_files(_books(next_version.root), name="again")
    full.sql("CALL medline.decide('books', '1', 'Malaria', true)")
    # Words change, so that what was stored could not be found again.
    next_version.edit(
        "RETURN content;\nEND $$;\nCOMMENT ON FUNCTION medline._plain",
        "RETURN replace(content, 'th', 'dh');\nEND $$;\nCOMMENT ON FUNCTION medline._plain",
    )
    next_version.upgrade_only_the_schema(full)
    assert refused(full) == list(CALLS)

    done = next_version.upgrade(full)
    assert [line for line in done.stderr.splitlines() if line.startswith("Rebuilding")] == [
        f"Rebuilding the {part} ({place} of 5)" for place, part in enumerate(CALLS, 1)
    ]
    assert refused(full) == []
    assert full.sql("SELECT id, dimensions FROM medline.model") == [(2, 24)]
    assert full.sql("SELECT name FROM medline.suggest_mesh('Wheeze in asdhma') LIMIT 1") == [("Asthma",)]
    assert full.sql("SELECT count(*) FROM medline.catalogue_heading WHERE accepted") == [(2,)]


def _books(folder):
    (folder / "books.csv").write_text(
        "id,title\n1,<script>window.hacked = 1</script> Aspirin and wheeze platelet in asthma\n"
    )
    return folder / "books.csv"


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("-- Stop words stay", "-- Stop words are kept", []),
        ("MOST_WORDS = 6", "MOST_WORDS = 5", [Part.PHRASES]),
        ("ln(0.01 + close_votes)", "ln(0.02 + close_votes)", [Part.MODEL]),
    ],
)
def test_only_what_a_change_bears_on_is_stale(full, next_version, old, new, stale):
    next_version.edit(old, new)
    next_version.upgrade_only_the_schema(full)
    assert refused(full) == stale


def test_another_stemmer_is_noticed_by_sql_alone(full, tmp_path):
    full.index_texts()
    full.sql("ALTER TEXT SEARCH DICTIONARY english_stem (Language = porter)")
    stemmed = [Part.NAMES, Part.PHRASES, Part.MODEL]
    assert refused(full) == stemmed
    with Index(full.database.url) as index:
        assert index.status()["awaiting_upgrade"] == sorted(stemmed)
    with Index(full.database.url) as index:
        index.load(corpus.write(tmp_path / "a.xml", corpus.articles(1, 5000)), update=False)
        for call in index.train, index.update, index.phrases.evaluate, lambda: list(index.phrases.mark("A text")):
            with pytest.raises(IndexerError, match=f"stems words differently; {ADVICE}"):
                call()
    assert upkeep.upgrade(full.database.url) == stemmed
    assert refused(full) == []


def test_an_upgrade_drops_and_replaces_private_objects_under_users_views(full, next_version):
    full.sql("CREATE VIEW public.mine AS SELECT s1 FROM medline.phrase_score")
    [[before]] = full.sql("SELECT max(s1) FROM public.mine")
    next_version.edit("document_count / documents AS s1", "2 * document_count / documents AS s1")
    next_version.edit("medline._excess", "medline._deviance")
    next_version.edit("medline._exploded(root text)", "medline._exploded(root text, unused int DEFAULT 0)")
    assert next_version.upgrade(full).stderr == "The database is up to date\n"
    assert full.sql("SELECT max(s1) FROM public.mine") == [(2 * before,)]
    assert full.sql("SELECT proname, pronargs FROM pg_proc WHERE proname ~ '^_(excess|exploded)'") == [("_exploded", 2)]
    assert full.phrases.distinctive("Asthma")
    full.sql("CALL medline.refresh_phrase_scores()")


@pytest.mark.parametrize(
    ("users", "named"),
    [
        ("CREATE VIEW public.mine AS SELECT medline._excess(1, 2)", "built on ours that have to go: view mine;"),
        ("CREATE FUNCTION medline._deviance() RETURNS int RETURN 1", "your function medline._deviance() has a name"),
    ],
)
def test_an_upgrade_that_would_harm_a_users_object_changes_nothing(index, next_version, users, named):
    index.sql(users)
    next_version.edit("medline._excess", "medline._deviance")
    assert named in next_version.upgrade(index).stderr
    Index(index.database.url).close()


def test_an_older_program_neither_uses_nor_downgrades_a_newer_database(index, next_version):
    next_version.edit("'Stored citations.'", "'The stored citations.'")
    assert ADVICE in next_version.python("-m", "indexer", "status", "--database", index.database.url).stderr
    assert next_version.upgrade(index).returncode == 0
    for call in Index, upkeep.upgrade:
        with pytest.raises(IndexerError, match="newer than this program"):
            call(index.database.url)


def test_an_upgrade_behind_an_open_transaction_says_so_and_lets_others_read(server, caplog):
    url = as_written(server, "0.1.0")
    caplog.set_level(logging.INFO, "indexer")
    with (
        ThreadPoolExecutor() as pool,
        connect(make_conninfo(url, application_name="a notebook")) as idle,
        connect(make_conninfo(url, options="-c lock_timeout=100")) as reader,
    ):
        idle.execute("BEGIN; SELECT FROM medline.document")
        upgrading = pool.submit(lambda: upgrade_schema(connect(url)))
        while "a notebook" not in caplog.text:
            assert reader.execute("SELECT FROM medline.document, medline.status").rowcount
            assert not upgrading.done()
            time.sleep(0.05)
        idle.execute("COMMIT")
        upgrading.result()
    Index(url).close()


def test_training_clears_old_models_and_no_table_of_a_users(trained):
    copies = {"suggestion_1": "suggestion", "_term_1_2": "_term_1", "my_labels_1": "_label"}
    for name, original in copies.items():
        trained.sql(f"CREATE TABLE medline.{name} (LIKE medline.{original} INCLUDING COMMENTS)")
    for _ in range(2):
        trained.train(Training(dimensions=8, sample=50))
    tables = {name for (name,) in trained.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'medline'")}
    assert tables >= copies.keys()
    assert "_term_1" not in tables


def test_a_migration_is_generated_from_the_declared_tables(index, next_version):
    column = 'optional("terms", Integer, "How many terms it knows."),'
    next_version.edit(column, column + 'optional("note", Code, "Why."), optional("centre", HALFVEC(3), "Where."),')
    generated = next_version.python("-m", "alembic", "revision", "--autogenerate", "-m", "Notes")
    assert generated.returncode == 0, generated.stderr
    [migration] = next_version.root.glob(f"alembic/versions/{int(schema.REVISION) + 1:04}_notes.py")
    assert migration.read_text().count(" op.") == 2
    assert next_version.upgrade(index).returncode == 0
    assert index.sql("SELECT note, centre FROM medline._model") == []
