"""Every test that asks for a database gets a real one of its own, cloned from a template."""

import itertools
import os

import corpus
import nlm_site
import pytest
from hypothesis import HealthCheck, settings
from psycopg.conninfo import make_conninfo
from serving import serving
from typer.testing import CliRunner

from indexer import Index, Training
from indexer.cli import app
from indexer.db.connection import connect
from indexer.db.embedded import EmbeddedServer
from indexer.ingest import mirror

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--testcontainers", action="store_true", help="test against PostgreSQL in Docker")
    parser.addoption("--crashes", type=int, default=4, help="how many times test_crashes.py kills a process")


class Server:
    def __init__(self, url):
        self.url = url
        self.numbers = itertools.count()

    def clone(self, template="template1"):
        name = f"test_{next(self.numbers)}"
        with connect(self.url) as connection:
            # Copied through the log, a sequence would step back after a crash, to numbers that are in use.
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        return name

    def url_of(self, name, **options):
        return make_conninfo(self.url, dbname=name, **options)

    def open(self, name):
        return Index(self.url_of(name))

    def index(self, template):
        return self.open(self.clone(template))


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    os.environ.pop("INDEXER_DATABASE_URL", None)
    os.environ["INDEXER_HOME"] = str(tmp_path_factory.mktemp("home"))
    yield
    EmbeddedServer().stop()


@pytest.fixture(scope="session")
def server(request, private_home):
    if request.config.getoption("--testcontainers"):
        from testcontainers.postgres import PostgresContainer

        with PostgresContainer("pgvector/pgvector:pg16", driver=None) as container:
            server = Server(container.get_connection_url())
            with connect(server.url_of("template1")) as connection:
                connection.execute("CREATE EXTENSION vector")
            yield server
    else:
        embedded = EmbeddedServer()
        embedded.start()
        with connect(embedded.url()) as connection:  # test_crashes.py has a server of its own
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        yield Server(embedded.url())


@pytest.fixture(scope="session")
def empty_template(server):
    name = server.clone()
    Index(server.url_of(name)).close()
    return name


@pytest.fixture(scope="session")
def trained_template(server, empty_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    name = server.clone(empty_template)
    with Index(server.url_of(name)) as index:
        index.load(
            corpus.write(folder / "corpus.xml", corpus.articles(900)), corpus.write_mesh(folder / "desc2025.xml")
        )
        index.train(Training(dimensions=24, hold_out=100))
    return name


@pytest.fixture
def index(server, empty_template):
    with server.index(empty_template) as opened:
        yield opened


@pytest.fixture
def trained(server, trained_template):
    with server.index(trained_template) as opened:
        yield opened


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "FIRST_WAIT", 0)
    with nlm_site.serving(tmp_path / "site") as served:
        yield served


@pytest.fixture
def cli(monkeypatch):
    """Runs a command on an index, and returns its result."""

    def run(index, *arguments, stdin=None):
        monkeypatch.setenv("INDEXER_DATABASE_URL", index.database.url)
        return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def full_template(server, trained_template, tmp_path_factory):
    """With phrases, a catalogue, and a citation whose title is a script."""
    folder, name = tmp_path_factory.mktemp("full"), server.clone(trained_template)
    hostile = "&lt;script&gt;window.hacked = 1&lt;/script&gt; wheeze in asthma"
    retracted = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"
    cites = "<ReferenceList><Reference><ArticleIdList><ArticleId>2001</ArticleId></ArticleIdList></Reference></ReferenceList>"
    author = "<AuthorList><Author><LastName>Same</LastName></Author></AuthorList>"
    records = [
        corpus.article(2000, hostile, "Airway inhaler and quality of life.", data=cites, inside=author),
        corpus.article(2001, "Aspirin in asthma", headings=[corpus.heading("D900011")], inside=retracted + author),
    ]
    (folder / "books.csv").write_text(
        "id,title,pmid\n1,<script>window.hacked = 1</script> Aspirin and wheeze platelet in asthma,\n2,,2000\n3,,2001\n"
    )
    with server.open(name) as index:
        index.load(corpus.write(folder / "a.xml", records))
        index.phrases.build()
        index.catalogue.import_files(folder / "books.csv")
    return name


@pytest.fixture
def full(server, full_template):
    with server.index(full_template) as opened:
        yield opened


@pytest.fixture
def service(full):
    with serving(full.database.url) as url:
        yield url
