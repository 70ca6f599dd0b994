"""Building the phrase statistics beside the current ones, then switching to them."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from indexer import progress
from indexer.db import partitions
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.locks import lock_until_commit
from indexer.db.partitions import Columns, Family, Partition
from indexer.db.recipes import Part
from indexer.db.vectors import int_arrays
from indexer.errors import InputError
from indexer.parallel.executors import Threads
from indexer.phrases import candidates, learning, ranking, topics
from indexer.phrases.candidates import LONGEST
from indexer.phrases.corpus import Chunks
from indexer.phrases.counts import DOCUMENTS, ENDS, OCCURRENCES, Postings, Tally
from indexer.phrases.forms import Forms
from indexer.phrases.gold import Gold
from indexer.phrases.measure import Measured, measure
from indexer.phrases.segments import Segmenter
from indexer.phrases.snapshot import Snapshot, snapshot
from indexer.phrases.statistics import Floats
from indexer.phrases.topics import Topics

BUILDS = Family(owners="_build", pointer="_current_build", column="build_id", sentinel="_ngram", part=Part.PHRASES)
_SURE_TO_LEARN = 10_000  # citations; a smaller build may not need LightGBM
_TABLES = "_ngram", "_ngram_change", "_document_phrases", "_heading_share", "_word_swap"


@dataclass(frozen=True)
class Recipe:
    """What a build is made from, kept with it so that `update` can rebuild."""

    stop_words: Sequence[str]
    gold: Gold | None  # None for the loaded MeSH
    scores_only: bool

    @classmethod
    def of_current_build(cls, database: Database) -> Recipe:
        query = "SELECT stop_words, gold, scores_only FROM medline._build JOIN medline._current_build ON id = build_id"
        [[stop_words, gold, scores_only]] = database.rows(query)
        return cls(stop_words, gold and Gold(set(zlib.decompress(gold).decode().split("\n")), set()), scores_only)

    def store(self, connection: Connection) -> int:
        gold = self.gold and zlib.compress("\n".join(self.gold.terms).encode(), 1)
        insert = "INSERT INTO medline._build (stop_words, gold, scores_only) VALUES (%s, %b, %s) RETURNING id"
        return int(scalar(connection, insert, [list(self.stop_words), gold, self.scores_only]))


@dataclass(frozen=True)
class Built:
    documents: int
    phrases: int
    gold_terms: int
    learned: bool  # False if too few candidates are gold terms, or none was to be learned


def build(database: Database, recipe: Recipe) -> Built:
    """Loads go on meanwhile, but for a moment at each end. What they change is left in the queue, for `update`."""
    with database.locked(Lock.PHRASES) as connection:
        partitions.drop_unused(connection, BUILDS)
        with connection.transaction():
            lock_until_commit(connection, Lock.LOAD)  # every later load sees a build, and queues its changes
            if not scalar(connection, "SELECT EXISTS (SELECT FROM medline._citation)"):
                raise InputError("there are no citations to find phrases in; load some with `indexer load`")
            number = recipe.store(connection)
        with snapshot(database) as citations:
            built = _fill(database, citations, number, recipe)
            with progress.step("Refreshing the scores"), connection.transaction():
                connection.execute("CALL medline._describe_corpus(%s, %s)", [number, built.documents])
                partitions.switch(connection, BUILDS, number)
                connection.execute("CALL medline.refresh_phrase_scores()")
                lock_until_commit(connection, Lock.LOAD)
                citations.requeue(connection)
        connection.execute("SET default_statistics_target = 3; ANALYZE medline._phrase_score")
    return built


def _fill(database: Database, citations: Snapshot, number: int, recipe: Recipe) -> Built:
    segmenter = Segmenter(recipe.stop_words, paper=recipe.scores_only)
    [[total]] = citations.rows("SELECT count(*) FROM medline._citation")
    ngrams, changes, postings, headings, swaps = (Partition(database, BUILDS, number, name) for name in _TABLES)
    turns = cycle(range(math.ceil(total / topics.SAMPLE) or 1))  # one chunk in so many is kept for the topics
    sampled: list[Postings] = []

    def post(tally: Tally) -> None:
        if not recipe.scores_only:
            postings.write(postings_of(tally.postings), packed=["ids"])
            if next(turns) == 0:
                sampled.append(tally.postings)

    # Segmenting and counting seldom hold the interpreter lock, so work that does goes on beside them.
    with Threads(1) as beside:
        loading = beside.submit(lambda: recipe.gold or Gold.from_mesh(database, with_concepts=not recipe.scores_only))
        if not recipe.scores_only and total >= _SURE_TO_LEARN:
            beside.submit(learning.library)
        with progress.step("Finding candidates"):
            units = candidates.find(segmenter, Chunks.sample(citations, total))
        gold = loading.result()
        forms = None if recipe.scores_only else beside.submit(Forms.of, database, units.phrases.tolist(), gold.terms)
        swapping = beside.submit(_store_word_swaps, swaps, recipe)
        with progress.step("Counting", total) as advance:
            measured = measure(segmenter, units, Chunks(citations, advance=advance), post)
        if overlong := measured.overlong:
            progress.log.warning(
                f"Left out {len(overlong):,} phrases of over {LONGEST} characters, such as {overlong[0][:40]}…"
            )
        with progress.step("Scoring"):
            indexing = beside.submit(postings.attach, "USING gin (ids)", primary_key="pmid")
            six = measured.scores(gold.without(recipe.stop_words))
            if forms and measured.phrases:
                subjects = Topics.of(citations, sampled)
                headings.write({"ui": subjects.uis, "share": subjects.shares().tolist()})
                ranked = ranking.rank(measured, six, gold, forms.result(), subjects)
            else:
                ranked = ranking.unlearned(measured, gold)
            indexing.result()
        swapping.result()
    with progress.step("Storing"):
        ngrams.write(_columns(measured, six, ranked))
        for_documents = [] if recipe.scores_only else ["(id)", "((coalesce(variant_of, phrase)))"]
        ngrams.attach("(phrase)", *for_documents, primary_key="key")
        changes.attach(primary_key="key")
        headings.attach(primary_key="ui")
    return Built(measured.documents, len(measured.candidates), len(gold.terms), ranked.scores is not None)


def _store_word_swaps(swaps: Partition, recipe: Recipe) -> None:
    if not recipe.scores_only:
        swaps.execute("INSERT INTO {part} (word, other, descriptors) SELECT * FROM medline._word_swaps()")
    swaps.attach(primary_key="word, other")


def postings_of(postings: Postings) -> Columns:
    return {"pmid": postings.pmids, "ids": int_arrays(postings.phrases)}


def _columns(measured: Measured, six: Floats, ranked: ranking.Ranked) -> Columns:
    keys, parts, own = measured.units.table.keys, measured.units.parts, measured.candidates
    arrays = {
        "key": keys[own],
        "first_key": keys[parts.first[own]],
        "rest_key": keys[parts.rest[own]],
        "s4": six[:, 3],
        "s5": six[:, 4],
        "s6": six[:, 5],
        "id": own,
        "document_count": measured.counts[own, DOCUMENTS],
        "occurrence_count": measured.counts[own, OCCURRENCES],
        "end_count": measured.counts[own, ENDS],
        "cooccurrence_count": measured.cooccurrences[own],
        "learned": np.full(len(own), None) if ranked.scores is None else ranked.scores,
        "words": measured.words,
        "plain": measured.plain,
        "known": ranked.known,
        "usable": ranked.usable,
    }
    columns: Columns = {name: values.tolist() for name, values in arrays.items()}
    return columns | {"phrase": measured.phrases, "variant_of": ranked.variant_of}
