"""Trained models. Each has its own partitions, which are attached before one row is switched to it."""

from functools import partial

from pgvector.sqlalchemy import HALFVEC, SPARSEVEC, VECTOR
from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Identity,
    Index,
    Integer,
    SmallInteger,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from indexer.db.tables.base import Code, Codes, key, optional, partitioned, pointer, required, table
from indexer.db.tables.citations import PMID

part = partial(partitioned, "model")

table(
    "_model",
    "Models: the current one, the one before it, and any being trained.",
    Column("id", Integer, Identity(), primary_key=True, comment="Number of the model."),
    required("settings", JSONB, "The options that it was trained with."),
    optional("documents", Integer, "How many citations it was trained on."),
    optional("dimensions", SmallInteger, "Dimensions of its LSA space."),
    optional("eras", ARRAY(Integer), "The years that divide its citations into eras of about equal size."),
    optional("terms", Integer, "How many terms it knows."),
    optional("shards", SmallInteger, "Partitions that hold the vectors of citations outside its pool."),
    optional("finished_at", DateTime(timezone=True), "When it became current."),
    optional("provenance", JSONB, "What it learned from, how it measured, and the file that it was imported from."),
)

pointer("model", "The model that answers queries.")

part(
    "_held_out",
    "Indexed citations that a model never learns from.",
    required("pmid", BigInteger, PMID),
)

part(
    "_learned",
    "The citations that a model has learned from, and is therefore never measured on.",
    required("pmid", BigInteger, PMID),
)

part(
    "_term",
    "The terms that a model knows, of the kinds that _terms finds.",
    required("key", BigInteger, "Hash of the term."),
    required("feature", Integer, "Its place in a sparse vector, from 1."),
    required("weight", REAL, "Its IDF, times the weight of its kind."),
    optional("topic", VECTOR(), "Its vector in the space of topics."),
    optional("cues", Codes, "The three descriptors that it speaks most for, if it speaks much for any."),
    optional("cue_strengths", ARRAY(REAL), "How much: the term's weight, times its weight in each one's classifier."),
)

part(
    "_word",
    "The words of Adams and Bedrick's LSA space.",
    required("key", BigInteger, "Hash of the word's stem."),
    required("embedding", VECTOR(), "Its vector, already multiplied by its IDF."),
)

part(
    "_document_vector",
    "Citations in the LSA space.",
    required("shard", SmallInteger, "0 for the pool of neighbours that vote on headings; the rest is spread by PMID."),
    required("pmid", BigInteger, PMID),
    required("embedding", HALFVEC(), "The citation's vector, of length 1."),
    by="RANGE (model_id, shard)",
)

part(
    "_example",
    "The pool of indexed citations that vote on headings.",
    required("pmid", BigInteger, PMID),
    required("uis", Codes, "Its descriptors."),
    optional("embedding", HALFVEC(200), "Its vector in the space of topics, of length 1."),
    required("features", SPARSEVEC(), "Its weighted terms, of length 1."),
    optional("qualifiers", Codes, "Its qualifiers. NULL if it has no major topic, and so has lost them too."),
    optional("pairs", Codes, "Each descriptor with each of its qualifiers, as D000001/Q000001. NULL likewise."),
)

part(
    "_label",
    "What a model has learned of each descriptor and qualifier.",
    required("ui", Code, "Unique identifier in MeSH."),
    required("documents", Integer, "Training citations that carry it."),
    required("bias", REAL, "Its classifier's score for an empty text."),
    required("reliability", REAL, "How often it was right when a text named it."),
    optional("centre", HALFVEC(), "Its vector in the space of topics."),
    required("by_era", ARRAY(REAL), "For each era, how much more it was used, and how much more often when named."),
    required("traits", VECTOR(), "The features of fusion that do not depend on the text."),
    required("qualifier_shares", JSONB, "How often it takes each qualifier."),
    required("weights", SPARSEVEC(), "Its classifier's weights."),
    optional(
        "key_terms", ARRAY(BigInteger), "Hashes of the words and pairs that speak most for it, the strongest first."
    ),
)

part(
    "_publication_type",
    "What a model has learned of each publication type.",
    required("name", Code, "Its name, as citations give it."),
    optional("ui", Code, "Unique identifier in MeSH, if that was loaded."),
    required("words", Codes, "The stemmed words of its name."),
    required("documents", Integer, "Training citations that have it."),
    required("share", REAL, "Their share of the citations that could have it."),
    required("bias", REAL, "Its classifier's score for an empty text."),
    required("weights", SPARSEVEC(), "Its classifier's weights."),
)

part(
    "_journal",
    "What each journal's citations are indexed with.",
    required("name", Code, "Its title or abbreviation, in lower-case words."),
    required("documents", Integer, "Training citations from it."),
    required("counts", JSONB, "How many of them carry each descriptor."),
)

part(
    "_network",
    "The networks that turn evidence into probabilities.",
    required("name", Code, "heading, title (for texts that are only a title), major, qualifier or publication type."),
    required("units", ARRAY(VECTOR()), "Weights of the hidden units."),
    required("output", VECTOR(), "Weight of each unit, then the bias."),
    required("threshold", REAL, "The probability from which a candidate is suggested."),
)

table(
    "_suggestion",
    "Headings suggested for the citations that NLM has not indexed.",
    key("pmid", BigInteger, PMID),
    required("score", REAL, "Probability that NLM would give the heading."),
    required("model_id", Integer, "The model that suggested it."),
    required("major", Boolean, "Whether it is likely to be a major topic."),
    key("ui", Code, "Unique identifier of the MeSH descriptor."),
    Index("_suggestion_ui", "ui"),
)

table(
    "_type_suggestion",
    "Publication types suggested for the citations that NLM has not indexed.",
    key("pmid", BigInteger, PMID),
    required("score", REAL, "Probability that NLM would give the type."),
    required("model_id", Integer, "The model that suggested it."),
    key("name", Text, "Name of the publication type."),
    Index("_type_suggestion_name", "name"),
)
