"""Phrase statistics. Like a model, each build has its own partitions."""

from functools import partial

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    Identity,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from indexer.db.tables.base import Code, key, optional, partitioned, pointer, required, table
from indexer.db.tables.citations import PMID

part = partial(partitioned, "build")
KEY = "Hash of the phrase."


def _counts() -> list[Column[int]]:
    return [
        required("document_count", Integer, "Documents that contain it."),
        required("occurrence_count", Integer, "Its occurrences."),
        required("end_count", Integer, "Occurrences that end a segment."),
        required("cooccurrence_count", Integer, "Documents that hold both its first word and the rest, anywhere."),
    ]


table(
    "_build",
    "Builds of the phrase statistics: the current one, the one before it, and any in progress.",
    Column("id", Integer, Identity(), primary_key=True, comment="Number of the build."),
    required("stop_words", ARRAY(Text), "Its stop list."),
    optional("gold", LargeBinary, "Its gold terms, compressed, for rebuilding. NULL if it used MeSH."),
    required("scores_only", Boolean, "Whether it has only the counts and scores of Kim and Wilbur."),
    optional("documents", Integer, "N: how many citations had any text."),
    required("changes", Integer, "How many texts have been added, changed or removed since.", server_default="0"),
    optional(
        "latest_year", Integer, "The newest year of publication that at least one citation in a thousand reaches."
    ),
    optional("recent_share", Double, "Of the abstracts of the last fifteen years, the share from the last five."),
    optional("finished_at", DateTime(timezone=True), "When it became current."),
)

pointer("build", "The phrase build that answers queries.")

part(
    "_ngram",
    "The candidate phrases, with their counts at the time of the build.",
    required("key", BigInteger, KEY),
    required("first_key", BigInteger, "Hash of its first word."),
    required("rest_key", BigInteger, "Hash of its second part."),
    required("s4", Double, "Odds of its last three letters among gold terms."),
    required("s5", Double, "-log10 of the chance that its parts share so many documents."),
    required("s6", Double, "-log10 of the chance that its occurrences fall in so few documents."),
    required("id", Integer, "Its number within the build."),
    *_counts(),
    optional("learned", REAL, "Probability that it is a term of the gold vocabulary."),
    required("words", SmallInteger, "Its number of words."),
    required("plain", Boolean, "Whether it is free of stop words, as Kim and Wilbur's phrases are."),
    required("known", Boolean, "Whether the gold vocabulary has it, in this form or another."),
    required("usable", Boolean, "False for a fragment, a throw-away, and a phrase that the ranking finds unlikely."),
    required("phrase", Code, "The phrase, in lower case, with spaces for hyphens."),
    optional("variant_of", Code, "Its commonest form, if that is another: lung cancer for cancers of the lung."),
)

part(
    "_ngram_change",
    "What has been added to the counts since the build.",
    required("key", BigInteger, KEY),
    *_counts(),
)

part(
    "_document_phrases",
    "The candidate phrases of each citation.",
    required("pmid", BigInteger, PMID),
    required("ids", ARRAY(Integer), "Their numbers."),
)

part(
    "_heading_share",
    "How common each of NLM's headings is, by a sample of the indexed citations.",
    required("ui", Code, "Unique identifier of the MeSH descriptor."),
    required("share", REAL, "Share of the citations that have it."),
)

part(
    "_word_swap",
    "The words that stand for one another in MeSH's names, as renal does for kidney.",
    required("word", Code, "A stem."),
    required("other", Code, "The stem that takes its place."),
    required("descriptors", Integer, "How many have two names that differ only so."),
)

table(
    "_phrase_decision",
    "The phrases that a user has accepted as local names for descriptors, or has rejected.",
    key("spelling", Code, "The phrase in lower-case ASCII, with US spellings and without punctuation."),
    required("phrase", Text, "The phrase as the user wrote it."),
    optional("ui", Code, "The descriptor that it names. NULL if it was rejected."),
    optional("set_aside", Text, "Why a later edition of MeSH has put the name out of use. NULL while it is in use."),
    required("decided_by", Text, "The database role that made the decision."),
    required("decided_at", DateTime(timezone=True), "When it was made."),
    Index("_phrase_decision_ui", "ui"),
)

table(
    "_coefficient",
    "The weights of the composite score.",
    key("words", SmallInteger, "2 for pairs; 3 for triples and longer phrases."),
    key("measure", Code, "s1 to s6."),
    required("value", Double, "Weight of the measure's logarithm."),
    CheckConstraint("abs(value) < 1000", name="_coefficient_is_finite"),
)
