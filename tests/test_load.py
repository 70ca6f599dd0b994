import gzip
import random

import corpus
import pytest
from corpus import GENETICS, HUMANS, THERAPY, article, deletion, heading, titles, write

from indexer import IndexerError
from indexer.db import late_indexes
from indexer.db.recipes import Part
from indexer.formats import xml

ASTHMA = "D900011"


def test_keeps_what_analysts_ask_about(index, tmp_path):
    author = (
        "<Author><LastName>Same</LastName><AffiliationInfo><Affiliation>{}</Affiliation></AffiliationInfo></Author>"
    )
    record = article(
        1,
        abstract='<AbstractText Label="AIM">Why.</AbstractText><AbstractText Label="END">So.</AbstractText>',
        headings=[heading(ASTHMA, qualifiers=[(THERAPY, True), (THERAPY, False), (GENETICS, False)]), heading(HUMANS)],
        inside=f"<AuthorList>{author.format('Here')}{author.format('There')}</AuthorList><Language>eng</Language>"
        "<GrantList><Grant><GrantID>G1</GrantID><Agency>A fund</Agency></Grant></GrantList>",
        beside='<ChemicalList><Chemical><RegistryNumber>0</RegistryNumber><NameOfSubstance UI="C1">salt</NameOfSubstance>'
        "</Chemical></ChemicalList><KeywordList><Keyword>wheeze</Keyword></KeywordList>",
    )
    index.load(write(tmp_path / "a.xml.gz", [record]))
    assert index.sql("SELECT label, text FROM medline.abstract_section") == [("AIM", "Why."), ("END", "So.")]
    assert index.sql("SELECT affiliations FROM medline.author ORDER BY position") == [(["Here"],), (["There"],)]
    assert index.sql(
        "SELECT name, major, descriptor_major FROM medline.heading JOIN medline.descriptor USING (ui) ORDER BY 1"
    ) == [("Asthma", True, False), ("Humans", False, False)]
    assert index.sql("SELECT qualifier_ui, major FROM medline.heading_qualifier") == [
        (THERAPY, True),
        (GENETICS, False),
    ]
    assert index.sql(
        "SELECT languages, agency, keyword, c.name FROM medline.document, medline.funding, medline.keyword, medline.chemical c"
    ) == [(["eng"], "A fund", "wheeze", "salt")]


@pytest.mark.parametrize("odd", ["\\N", "a\\", "\\.", 'x\t"y",{z}', "a\r\nb\n\\.\n", "NULL"])
def test_what_means_something_to_copy_stays_text(index, tmp_path, odd):
    written = "".join(f"&#{ord(character)};" for character in odd)
    one_line = " ".join(odd.split())
    author = f"<AuthorList><Author><LastName>{written}</LastName></Author></AuthorList>"
    keyword = f'<KeywordList Owner="{written}"><Keyword>k</Keyword></KeywordList>'
    record = article(
        1, written, headings=[heading(None, one_line)], inside=f"{author}<Language>{written}</Language>", beside=keyword
    )
    index.load(write(tmp_path / "a.xml", [record]))
    assert index.sql(
        """SELECT title, languages, last_name, owner, name
           FROM medline.document, medline.author, medline.keyword, medline.unresolved_heading"""
    ) == [(one_line, [one_line], odd, odd, one_line)]


def test_revisions_replace_deletions_delete_and_repeats_change_nothing(index, tmp_path):
    first = write(tmp_path / "a.xml", [article(n, "Old", headings=[heading(HUMANS)]) for n in (1, 2, 3)])
    second = write(tmp_path / "b.xml", [article(1, "New", headings=[heading(ASTHMA)]), deletion(2, 77)])
    assert [(file.records, file.deletions) for file in index.load(first, second)] == [(3, 0), (1, 2)]
    assert index.load(first)[0].already_loaded
    assert titles(index) == {1: "New", 3: "Old"}
    assert index.sql("SELECT pmid, ui FROM medline.heading ORDER BY 1") == [(1, ASTHMA), (3, HUMANS)]


def test_the_highest_version_stands(index, tmp_path):
    index.load(write(tmp_path / "a.xml", [article(1, "Two", version=2), article(1, "One")]))
    index.load(write(tmp_path / "b.xml", [article(1, "One again")]))
    assert titles(index) == {1: "Two"}


def test_an_older_file_undoes_nothing_and_a_newer_one_can_restore(index, tmp_path):
    index.load(write(tmp_path / "pubmed25n0002.xml", [article(1, "New", revised=2024), deletion(2)]))
    index.load(write(tmp_path / "pubmed25n0001.xml", [article(1, "Old"), article(2, "Old"), article(3, "Old")]))
    index.load(write(tmp_path / "mine.xml", [article(1, "Older", revised=2020), article(2, "Older", revised=2020)]))
    assert titles(index) == {1: "New", 3: "Old"}
    index.load(write(tmp_path / "pubmed25n0003.xml", [article(2, "Back")]))
    assert titles(index)[2] == "Back"


@pytest.mark.parametrize("order", [1, -1])
def test_names_resolve_through_mesh_in_either_order(index, tmp_path, order):
    named = [heading(None, "cancer, lung", qualifiers=[(THERAPY, True)]), heading(None, "No Such Thing")]
    index.load(
        *[write(tmp_path / "a.xml", [article(1, headings=named)]), corpus.write_mesh(tmp_path / "m.xml")][::order]
    )
    assert index.sql("SELECT ui, qualifier_ui, major FROM medline.heading_qualifier") == [("D900012", THERAPY, True)]
    assert index.sql("SELECT name FROM medline.unresolved_heading") == [("No Such Thing",)]
    assert index.sql("SELECT count(*) FROM medline.descriptor_tree WHERE ui = 'D900012'") == [(2,)]


def test_supplementary_concepts(index, tmp_path):
    index.load(corpus.write_concepts(tmp_path / "supp.xml", {"C000001": ("madeupamide", "D900021")}))
    assert index.sql("SELECT name, mapped_to FROM medline.concept") == [("madeupamide", ["D900021"])]


def test_many_pieces_on_several_processes(index, tmp_path, monkeypatch):
    monkeypatch.setattr(xml, "PIECE_BYTES", 5000)
    index.load(write(tmp_path / "a.xml.gz", [*corpus.articles(60), article(5, "Revised"), deletion(6)]))
    stored = titles(index)
    assert (len(stored), stored[5]) == (59, "Revised")


@pytest.mark.parametrize("usual", ["PMC7", "1234-5679", ASTHMA, THERAPY])
def test_an_identifier_that_no_index_could_hold_is_left_out_and_named(index, cli, tmp_path, usual):
    late_indexes.ensure(index.database, Part.TITLE_KEYS)
    headings = [heading(ASTHMA, qualifiers=[(THERAPY, True)])]
    pmcid = '<ArticleIdList><ArticleId IdType="pmc">PMC7</ArticleId></ArticleIdList>'
    odd = article(2, headings=headings, data=pmcid).replace(usual, random.Random(0).randbytes(5000).hex())
    said = cli(index, "load", write(tmp_path / "pubmed25n0001.xml", [article(1, headings=headings), odd])).stderr
    assert "left out identifiers of over 500 characters in PMID 2" in said
    assert index.sql("SELECT pmid, ui, qualifier_ui FROM medline.heading_qualifier ORDER BY 1") == [
        (pmid, ASTHMA, THERAPY) for pmid in (1, 2)
    ]


def test_a_mesh_record_with_such_a_ui_is_named(index, tmp_path):
    odd = {random.Random(0).randbytes(5000).hex(): ("Oddity", ["C01"], [])}
    with pytest.raises(IndexerError, match="'Oddity' has a UI longer than the limit of 500"):
        index.load(corpus.write_mesh(tmp_path / "desc2026.xml", odd))


def test_digests_are_those_of_the_first_release(index, tmp_path):
    """Or else the next baseline would rewrite every citation."""
    records = [*corpus.articles(1), article(2, beside=corpus.other_abstract("A text.", "eng"))]
    index.load(write(tmp_path / "a.xml", records))
    assert index.sql("SELECT digest FROM medline._citation ORDER BY pmid") == [
        (8678626273098049141,),
        (8966461874698327077,),
    ]


def test_a_new_baseline_rewrites_no_unchanged_row(index, tmp_path):
    rows = "SELECT pmid, ctid, xmin FROM medline._citation ORDER BY 1"
    index.load(write(tmp_path / "pubmed25n0001.xml", corpus.articles(5)))
    before = index.sql(rows)
    for year in 26, 27:
        index.load(write(tmp_path / f"pubmed{year}n0002.xml", corpus.articles(5)))
    index.load(write(tmp_path / "pubmed27n0001.xml", [article(1, "Outranked")]))
    assert index.sql(rows) == before
    assert index.sql("SELECT DISTINCT name FROM medline.document JOIN medline.loaded_file ON id = file_id") == [
        ("pubmed27n0002.xml",)
    ]


WHOLE = f"<PubmedArticleSet>{''.join(corpus.articles(60))}</PubmedArticleSet>".encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (WHOLE[:-500], "cut short"),
        (WHOLE.removesuffix(b"</PubmedArticleSet>"), "cut short"),
        (gzip.compress(WHOLE)[:-20], "cut short"),
        (gzip.compress(WHOLE)[:-8] + bytes(8), "damaged"),
        (WHOLE.replace(b">59<", b">x<"), "PMID is 'x'"),
        (b"<PubmedArticleSet></PubmedArticleSet>", "no records"),
        (b"<!DOCTYPE html><html><body>404", "HTML page"),
        (b"<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>", "Empty id list"),
        (b"<rss></rss>", "<rss>"),
        (b"\x89PNG\0\0\0\x01", "binary"),
        (b"Dear reader", "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_changes_nothing(index, tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(xml, "PIECE_BYTES", 5000)
    index.load(write(tmp_path / "good.xml", [article(1, "Kept")]))
    (tmp_path / "bad.xml").write_bytes(content)
    with pytest.raises(IndexerError, match=rf"bad\.xml: .*{cause}"):
        index.load(tmp_path / "bad.xml")
    assert titles(index) == {1: "Kept"}
    assert index.sql("SELECT name FROM medline.loaded_file") == [("good.xml",)]
