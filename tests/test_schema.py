import subprocess

import corpus
import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from indexer import Index, IndexerError, Training
from indexer.db.connection import connect
from indexer.db.programs import program
from indexer.db.tables import metadata

QUERY = "SELECT ui FROM medline.suggest_mesh_paper('wheeze and airway inhaler') ORDER BY ui"


def test_migrations_build_the_declared_tables(index):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: connect(index.database.url))
    with engine.connect() as connection:
        options = {"include_schemas": True, "version_table": "_revision", "version_table_schema": "medline"}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_everything_has_a_comment(trained):
    assert not trained.sql(
        """WITH relation AS (SELECT * FROM pg_class WHERE relnamespace = 'medline'::regnamespace AND relkind IN ('r', 'p', 'v', 'm'))
           SELECT relname FROM relation WHERE obj_description(oid, 'pg_class') IS NULL
           UNION SELECT relname || '.' || attname FROM relation r JOIN pg_attribute ON attrelid = r.oid
                 WHERE attnum > 0 AND NOT attisdropped AND col_description(r.oid, attnum) IS NULL
           UNION SELECT proname FROM pg_proc
                 WHERE pronamespace = 'medline'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL"""
    )


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("UPDATE medline._revision SET version_num = '9999'", "newer than this program"),
        ("UPDATE medline._scripts SET digest = 'other'", "run `indexer db upgrade`"),
    ],
)
def test_a_schema_of_another_age_says_what_to_do(index, cli, change, advice):
    index.sql(change)
    with pytest.raises(IndexerError, match=advice):
        Index(index.database.url)
    assert cli(index, "db", "url").stdout == index.database.url + "\n"  # for a backup


def test_a_server_that_cannot_be_used_says_what_to_do(server, tmp_path):
    with pytest.raises(IndexerError, match="CREATE EXTENSION vector"):
        Index(server.url_of(server.clone("template0")))
    with pytest.raises(IndexerError, match=r"cannot reach .* INDEXER_DATABASE_URL"):
        Index(f"host={tmp_path}")
    with pytest.raises(IndexerError, match="must look like") as error:
        Index("mysql://me:hunter2@/db")
    assert "hunter2" not in str(error.value)


def test_a_hosts_own_version_of_pgvector(server, tmp_path):
    url = server.url_of(server.clone())
    with connect(url) as connection:
        connection.execute("UPDATE pg_extension SET extversion = '0.8.0.google-3' WHERE extname = 'vector'")
    with Index(url) as index:
        index.load(corpus.write(tmp_path / "a.xml", corpus.articles(50)))
        assert index.train(Training(dimensions=8)).documents == 50


def test_users_views_outlive_upgrades_and_retraining(trained, cli):
    trained.sql(f"CREATE VIEW public.mine AS SELECT q.ui, v.* FROM ({QUERY}) q, medline.document_vector v")
    assert cli(trained, "db", "upgrade").exit_code == 0
    trained.train(Training(dimensions=8))
    assert trained.sql("SELECT DISTINCT vector_dims(embedding) FROM public.mine") == [(8,)]


def test_a_read_only_role_under_any_search_path(trained):
    expected = trained.sql(QUERY)
    with connect(trained.database.url) as connection:
        connection.execute(
            """CREATE ROLE analyst; CALL medline.allow_reading('analyst');
               SET ROLE analyst; SET search_path = ''; SET default_transaction_read_only = on"""
        )
        assert connection.execute(QUERY).fetchall() == expected != []


def test_no_superuser_is_needed_to_build_train_dump_or_restore(server, tmp_path):
    with connect(server.url) as connection:
        connection.execute("CREATE ROLE librarian LOGIN PASSWORD 'test'")
    urls = []
    for name in server.clone("template0"), server.clone("template0"):
        with connect(server.url_of(name)) as connection:
            connection.execute(
                """CREATE SCHEMA "Add-ons"; CREATE EXTENSION vector SCHEMA "Add-ons";
                   GRANT USAGE ON SCHEMA "Add-ons" TO librarian; CREATE SCHEMA medline AUTHORIZATION librarian"""
            )
        urls.append(server.url_of(name, user="librarian", password="test"))
    with Index(urls[0]) as index:
        index.load(corpus.write(tmp_path / "a.xml", corpus.articles(50)))
        index.train()
        expected = index.sql(QUERY)
    subprocess.run([program("pg_dump"), "-Fc", "--schema=medline", "-f", tmp_path / "dump", urls[0]], check=True)
    subprocess.run(
        [program("pg_restore"), "-1", "-O", "--schema=medline", "-d", urls[1], tmp_path / "dump"], check=True
    )
    with Index(urls[1]) as restored:
        assert restored.sql(QUERY) == expected != []
