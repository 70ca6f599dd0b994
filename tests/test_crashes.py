"""Kills the client or the server at random moments. `make crashes` runs many more of these than CI does."""

import os
import random
import resource
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress

import corpus
import nlm_site
import psutil
import pytest
from conftest import Server
from waiting import WAITERS, sessions, until

from indexer import IndexerError, Training
from indexer.db.connection import connect
from indexer.db.embedded import EmbeddedServer

STORED = [
    "SELECT pmid, title, abstract FROM medline.document ORDER BY 1",
    "SELECT pmid, ui FROM medline.heading ORDER BY 1, 2",
    "SELECT file, pmid, change FROM medline.change_log ORDER BY 1, 2, 3",
    "SELECT * FROM medline.ngram ORDER BY 1",
    "SELECT pmid FROM medline.document_vector ORDER BY 1",
    "SELECT DISTINCT pmid FROM medline.suggestion ORDER BY 1",
    "SELECT pending_vectors, pending_phrase_counts FROM medline.status",
]
READS = "SELECT (SELECT count(*) FROM medline.suggest_mesh('Asthma and wheeze')), (SELECT count(*) FROM medline.phrase_score)"
VERBS = ["load", "sync", "update", "train"]
# Counts the statements that write. Once the count is positive, each waits for as long as the test holds the gate's lock.
GATE = """
    CREATE SEQUENCE public.writes MINVALUE -1000000 START 1;
    CREATE FUNCTION public.pass() RETURNS void LANGUAGE sql
        AS $$ SELECT pg_advisory_xact_lock_shared(1) WHERE nextval('public.writes') > 0 $$;
    CREATE FUNCTION public.on_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM public.pass(); RETURN NULL; END $$;
    CREATE FUNCTION public.on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM public.pass(); END $$;
    DO $$ DECLARE name regclass; BEGIN
        FOR name IN SELECT oid FROM pg_class WHERE relnamespace = 'medline'::regnamespace AND relkind IN ('r', 'p') LOOP
            EXECUTE format('CREATE TRIGGER gate BEFORE INSERT OR UPDATE OR DELETE ON %s EXECUTE FUNCTION public.on_write()', name);
        END LOOP;
    END $$;
    CREATE EVENT TRIGGER gate ON ddl_command_start EXECUTE FUNCTION public.on_ddl()"""


def pytest_generate_tests(metafunc):
    if "crash" in metafunc.fixturenames:
        metafunc.parametrize("crash", range(metafunc.config.getoption("--crashes")))


class Stage:
    """A server of its own, with a model and phrases, and for each verb some work and its undisturbed result."""

    def __init__(self, folder, site):
        self.embedded = EmbeddedServer(folder / "home")
        self.embedded.start()
        self.server = Server(self.embedded.url())
        self.template = self.server.clone()
        with self.server.open(self.template) as index:
            index.load(
                site.publish("baseline", 25, 1, corpus.articles(1200)), corpus.write_mesh(folder / "desc2025.xml")
            )
            index.train(Training(dimensions=24, hold_out=200))
            index.phrases.build()
        site.publish("updatefiles", 25, 2, [*corpus.articles(30, 1190, seed=1), corpus.deletion(5, 6)])
        site.publish("updatefiles", 25, 3, corpus.articles(400, 2000, seed=2, indexed=False))
        self.pending = self.server.clone(self.template)
        with self.server.open(self.pending) as index:
            index.load(site.root / "updatefiles", update=False)
        self.arguments = {
            "load": [site.root / "updatefiles"], "sync": ["--from", site.url], "update": [], "train": ["--dimensions=24", "--hold-out=200"],
        }  # fmt: skip
        self.expected = {}

    def clone(self, verb):
        name = self.server.clone(self.pending if verb == "update" else self.template)
        with connect(self.server.url_of(name)) as connection:
            connection.execute(GATE)
        return name

    def start(self, verb, name=None, **options):
        name = name or self.clone(verb)
        command = [sys.executable, "-m", "indexer", "--database", self.server.url_of(name), verb, *self.arguments[verb]]
        return name, subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True, **options)

    def finish(self, verb, name=None):
        name, process = self.start(verb, name)
        assert process.wait() == 0, process.stderr.read()
        with self.server.open(name) as index:
            [[writes]] = index.sql("SELECT last_value FROM public.writes")
            score = next(row.value for row in index.evaluate().measures if row.measure == "micro_f")
            return writes, list(map(index.sql, STORED)), score

    @contextmanager
    def halted(self, verb, name, share):
        """The command, alive, with this share of its writes behind it and the next one waiting."""
        done = int(share * self.undisturbed(verb)[0])
        assert done > 0
        with closing(connect(self.server.url_of(name))) as gate:
            gate.execute("SELECT pg_advisory_lock(1), setval('public.writes', %s)", [-done])
            _, process = self.start(verb, name)
            until(lambda: process.poll() is not None or gate.execute(WAITERS).rowcount)
            assert process.poll() is None, process.stderr.read()
            assert gate.execute("SELECT last_value > 0 FROM public.writes").fetchone() == (True,)
            yield process

    def undisturbed(self, verb):
        if verb not in self.expected:
            self.expected[verb] = self.finish(verb)
        return self.expected[verb]

    def check_rerun(self, verb, name):
        _, stored, score = self.finish(verb, name)
        assert (stored, score) == (self.undisturbed(verb)[1], pytest.approx(self.undisturbed(verb)[2], abs=0.005))


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    with nlm_site.serving(folder / "site") as site:
        made = Stage(folder, site)
        yield made
        made.embedded.stop()


@contextmanager
def reading(url):
    """Queries go on throughout the block, and none may fail or come back empty. Yields a wait for one more."""
    answers, done = [], threading.Event()

    def read():
        with connect(url) as connection:
            while not done.wait(0.03):
                try:
                    answers.append(all(connection.execute(READS).fetchone()))
                except Exception as error:
                    answers.append(error)

    reader = threading.Thread(target=read)
    reader.start()

    def await_answer():
        before = len(answers)
        until(lambda: len(answers) > before)

    try:
        yield await_answer
    finally:
        done.set()
        reader.join()
    assert set(answers) == {True}


def test_a_killed_command_is_finished_by_running_it_again(stage, crash):
    round_number, turn = divmod(crash, len(VERBS))
    verb, kills_server = VERBS[turn], (round_number + turn) % 2 == 1  # each verb meets both kinds of crash in turn
    name, share = stage.clone(verb), random.Random(crash).uniform(0.25, 0.9)
    url = stage.server.url_of(name)
    if kills_server:
        with stage.halted(verb, name, share) as process:
            postmaster = psutil.Process(int((stage.embedded.data / "postmaster.pid").read_text().split()[0]))
            postmaster.suspend()  # so that it starts no process that the list would miss
            # The newest first, or the command would pass the gate when the gate's session died.
            for victim in *sorted(postmaster.children(), key=lambda child: -child.create_time()), postmaster:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        stage.embedded.start()
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 1
    with reading(url) as await_answer:
        if not kills_server:
            with stage.halted(verb, name, share) as process:
                await_answer()
                os.killpg(process.pid, signal.SIGKILL)
                assert process.wait() == -signal.SIGKILL
                until(lambda: not sessions(url, f"application_name = 'indexer {verb}'"))
        stage.check_rerun(verb, name)
        await_answer()


def test_a_full_disk_under_the_downloads(stage):
    name, process = stage.start("sync", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert (process.wait(), process.stderr.read().splitlines()[-1]) == (1, "indexer: [Errno 27] File too large")
    stage.check_rerun("sync", name)


def test_a_full_disk_under_the_database(stage):
    name = stage.clone("load")
    with stage.server.open(name) as index:
        index.sql(
            """CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
               CREATE TRIGGER refuse AFTER INSERT ON medline._change FOR EACH ROW WHEN (NEW.pmid = 2300) EXECUTE FUNCTION refuse()"""
        )
        with pytest.raises(IndexerError, match="disk_full"):
            index.load(*stage.arguments["load"])
        index.sql("DROP FUNCTION refuse CASCADE")
    stage.check_rerun("load", name)
