"""Has the release that is installed write a database of made-up records, and saves it for test_upgrade.py.

Run it once for each release, with that release on the path:  python tests/releases/write_database.py 0.1.0
It uses only documented calls, and an embedded server in a temporary folder.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))

import corpus  # noqa: E402

from indexer import Index, Training  # noqa: E402
from indexer.db.embedded import EmbeddedServer  # noqa: E402
from indexer.db.programs import program  # noqa: E402

USERS_OBJECTS = """
    CREATE VIEW public.my_headings AS
    SELECT pmid, s.name, p.phrase FROM medline.document, medline.suggest_mesh(title, abstract) s,
         (SELECT min(phrase) AS phrase FROM medline.phrase_score) p
    WHERE pmid = 2000;
    CREATE VIEW public.my_records AS SELECT record_id, name, source FROM medline.catalogue_heading;
    CREATE TABLE medline.suggestion_1 AS TABLE medline.suggestion;
    CREATE VIEW medline.my_titles AS SELECT title FROM medline.document;
    CREATE FUNCTION medline.my_count() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM my_titles); END $$;
    UPDATE medline.phrase_coefficient SET value = 3 WHERE words = 2 AND measure = 's2'"""
# What no upgrade may change. The other public views are derived from these.
STORED = """document abstract_section heading heading_qualifier unresolved_heading author reference keyword chemical
    document_concept funding document_link loaded_file descriptor descriptor_tree qualifier allowed_qualifier concept
    entry_term mesh_change change_log phrase_coefficient catalogue_record catalogue_link catalogue_decision suggestion_1"""


def fill(index, folder):
    inside = (
        "<AuthorList><Author><LastName>Same</LastName><Initials>A</Initials></Author></AuthorList><Language>eng</Language>"
        "<GrantList><Grant><GrantID>G1</GrantID><Agency>A fund</Agency></Grant></GrantList>"
    )
    beside = (
        '<ChemicalList><Chemical><RegistryNumber>0</RegistryNumber><NameOfSubstance UI="C000001">zorbamycin</NameOfSubstance>'
        "</Chemical></ChemicalList><KeywordList><Keyword>wheeze</Keyword></KeywordList>"
    )
    retraction = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><PMID>7</PMID></CommentsCorrections></CommentsCorrectionsList>'  # noqa: E501
    cites = "<ReferenceList><Reference><ArticleIdList><ArticleId>2001</ArticleId></ArticleIdList></Reference></ReferenceList>"
    labelled = '<AbstractText Label="AIM">Airway inhaler.</AbstractText><AbstractText Label="END">Quality of life.</AbstractText>'
    update = [
        corpus.article(2000, "Wheeze in asthma", labelled, revised=2025, inside=inside, beside=beside, data=cites),
        corpus.article(2001, "Aspirin in asthma", "", [corpus.heading("D900011")], inside=inside, beside=retraction),
        corpus.article(2002, "A name alone", headings=[corpus.heading(None, "No Such Thing")]),
        corpus.deletion(5),
    ]
    index.load(
        corpus.write_mesh(folder / "desc2024.xml", corpus.MESH | {"D900097": ("Dropsy", ["C01.097"], [])}),
        corpus.write_mesh(folder / "desc2025.xml"),
        corpus.write_concepts(folder / "supp2025.xml", {"C000001": ("zorbamycin", "D900021")}),
        corpus.write(folder / "mine.xml.gz", corpus.articles(300)),
        corpus.write(folder / "pubmed25n0002.xml.gz", update),
    )
    index.train(Training(dimensions=12, hold_out=30, seed=7))
    index.phrases.build()
    index.index_texts()
    (folder / "books.csv").write_text(
        "id,title,pmid\n1,Aspirin and wheeze platelet in asthma,\n2,,2000\n3,,2001\n4,Quinine and mosquito fever in malaria,\n"
    )
    index.catalogue.import_files(folder / "books.csv")
    index.catalogue.import_files(folder / "books.csv", name="again")
    index.catalogue.suggest()
    index.sql("CALL medline.decide('books', '1', 'Aspirin', false); CALL medline.decide('books', '4', 'Malaria', true)")
    index.sql(USERS_OBJECTS)


def contents(index):
    return {view: [row for (row,) in index.sql(f"SELECT to_jsonb(v) FROM medline.{view} v")] for view in STORED.split()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("INDEXER_DATABASE_URL", None)
        os.environ |= {"INDEXER_HOME": home, "PGTZ": "UTC"}
        try:
            with Index() as index:
                fill(index, Path(home))
                dump = [
                    program("pg_dump"),
                    "--format=custom",
                    "--file",
                    HERE / f"{sys.argv[1]}.dump",
                    index.database.url,
                ]
                subprocess.run(dump, check=True)
                (HERE / f"{sys.argv[1]}.json.gz").write_bytes(gzip.compress(json.dumps(contents(index)).encode()))
        finally:
            EmbeddedServer().stop()
