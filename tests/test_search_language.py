"""What each form of a query means, and how a wrong one is refused."""

import corpus
import pytest

from indexer import IndexerError

MESH = corpus.MESH | {
    "D950001": ("Clinical Trial", ["V03.175"], []),
    "D950002": ("Randomized Controlled Trial", ["V03.175.500"], []),
    "D950003": ("Review", ["V02.912"], []),
    "D950004": ("Wit and Humor", ["K01.517"], []),
    "D950005": ("Acquired Immunodeficiency Syndrome", ["C01.778"], ["AIDS"]),
    "D950006": ("Analgesics", ["D27.505"], []),
    "D950007": ("Hepatitis A", ["C01.925"], []),
}
ACTION = (
    "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D950006</DescriptorUI>"
    "</DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>"
)
ODD_TITLE = "Uptake of [3H]thymidine - NOT uridine - in rat* liver (part 2"


def authors(*names):
    written = (
        f"<Author><LastName>{last}</LastName><ForeName>{fore}</ForeName><Initials>{initials}</Initials>{more}</Author>"
        for last, fore, initials, more in names
    )
    return f"<AuthorList>{''.join(written)}</AuthorList>"


def history(**years):
    events = (
        f'<PubMedPubDate PubStatus="{status}"><Year>{year}</Year><Month>3</Month><Day>4</Day></PubMedPubDate>'
        for status, year in years.items()
    )
    return f"<History>{''.join(events)}</History>"


def records():
    article, heading = corpus.article, corpus.heading
    orcid = '<Identifier Source="ORCID">https://orcid.org/0000-0002-1825-009X</Identifier>'
    place = "<AffiliationInfo><Affiliation>Made-up School of Public Health, Tromsø.</Affiliation></AffiliationInfo>"
    ids = '<ArticleIdList><ArticleId IdType="doi">10.1000/S01(02)3-X</ArticleId><ArticleId IdType="pmc">PMC77</ArticleId></ArticleIdList>'
    substance = '<ChemicalList><Chemical><RegistryNumber>0</RegistryNumber><NameOfSubstance UI="C000001">zorbaflozin</NameOfSubstance></Chemical></ChemicalList>'  # noqa: E501
    online = "<ArticleDate><Year>2018</Year><Month>12</Month><Day>30</Day></ArticleDate>"
    return [
        article(1, "Down syndrome and the T cell", "Hepatitis A in children.", inside=authors(("Smith", "John A", "JA", orcid), ("O'Brien", "Julia S", "JS", place))),  # noqa: E501
        article(2, "A syndrome goes down", "Hepatitis in a child, by cell type T.", inside=authors(("Smith", "Jo", "J", ""))),
        article(3, "β-Catenin in the organ", "Tumours in mice.", date="<MedlineDate>1998 Dec-1999 Jan</MedlineDate>", data=ids),
        article(4, "Hearing aid organization", "The WHO on beta-catenin and a tumor.", date="<Year>2019</Year><Season>Spring</Season>", inside=online),  # noqa: E501
        article(5, "AIDS", "NF-κB &amp;amp; <i>Sjögren</i>'s disease", data=history(entrez=2011, pubmed=2005, medline=2012)),
        article(6, "Wheeze", headings=[heading("D900011", qualifiers=[(corpus.THERAPY, True)]), heading(corpus.HUMANS)], inside=corpus.publication_types("Randomized Controlled Trial")),  # noqa: E501
        article(7, "Nodules", headings=[heading("D900012"), heading(corpus.ANIMALS), heading("D900021")], inside="<Language>jpn</Language>"),  # noqa: E501
        article(8, ODD_TITLE, headings=[heading("D950004", "Wit and Humor")], beside=substance, journal="The Lancet", issn="0140-6736"),
        article(9, "Pain of the left hip", inside=corpus.publication_types("Review"), beside="<KeywordList><Keyword>long</Keyword><Keyword>covid</Keyword></KeywordList>" + corpus.other_abstract("Douleur", "fre")),  # noqa: E501
    ]  # fmt: skip


@pytest.fixture(scope="module")
def small(server, empty_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    mesh = corpus.write_mesh(folder / "desc2025.xml", MESH)
    mesh.write_text(
        mesh.read_text().replace("Aspirin</String></DescriptorName>", f"Aspirin</String></DescriptorName>{ACTION}")
    )
    with server.index(empty_template) as index:
        concepts = corpus.write_concepts(folder / "supp2025.xml", {"C000001": ("zorbaflozin", "D900021")})
        index.load(corpus.write(folder / "a.xml", records()), mesh, concepts)
        yield index


HITS = {
    '"Down syndrome"': [1], "“T cell\"": [1], '"hepatitis A"': [1], "hepatitis A": [1], "down syndrome": [1, 2],
    "β-catenin": [3, 4], "beta-catenin[ti]": [3], "NF-kappaB": [5], "sjogren's": [5], "amp[tiab]": [],
    "AIDS": [5], "aids": [5], "aid": [4], "organ": [3], "WHO": [4], "tumor": [3, 4], "tumour[tiab]": [], "mouse": [3],
    "child": [1, 2], "the": [1, 3, 4, 8, 9], "orga*": [3, 4], "organ*tion": [4], '"hearing aid orga*"': [4],
    "hepatitis NOT children[tiab]": [2], "wheeze OR nodules AND animals[mh:noexp]": [7],
    "wheeze OR (nodules AND animals[mh:noexp])": [6, 7],
    "hepatitis AND NOT children[tiab]": [2], "wheeze | nodules": [6, 7], "wheeze or nodules": [],
    "asthma[mh] NOT (Animals[Mesh] not (Animals[Mesh] and Humans[Mesh]/))": [6], "wit and humor[mh]": [8],
    'syndrome -"down syndrome"': [2], "-goes syndrome": [1], "syndrome - goes": [2], "syndrome\n goes": [2],
    "asthma": [6, 7], "asthma [ MeSH Terms : noexp ]": [6], "*Asthma[mh]": [6, 7], "D900012[mh]": [7], "cancer, lung[mh]": [7],
    "analgesic[mh]": [], "asthma[majr]": [6], "Asthma/therapy[mh]": [6], '"Asthma"/dt[majr]': [6],
    "asthma/therapy[mh:noexp]": [], "asthma/therapy": [6],
    "lung neo*[mh]": [7], "th[sh]": [6], "therapy[sh:noexp]": [], "drug therapy[tw]": [6], "drug therapy[tiab]": [],
    "clinical trial[pt]": [6], "clinical trial[pt:noexp]": [], "review": [9], "randomizedcontrolledtrial[Filter]": [6],
    "zorbaflozin[nm]": [8], "aspirin[nm]": [7], "analgesics[pa]": [7],
    '"hip pain"[ti:~3]': [9], '"hip pain"[tiab:~2]': [], '"health made"[ad:~4]': [1], '"long covid"': [], "covid[ot]": [9],
    "douleur[tiab]": [9], "douleur[ab]": [], "tromso[ad]": [1], "tromso[tw]": [],
    "1998/12[dp]": [3], "1999[dp]": [], "2019/04/01[dp]": [4], "2018[pdat]": [4], "1990:2018/11[dp]": [3],
    '"1990"[Date - Publication] : "2019/01/31"[Date - Publication]': [3, 4], '"last 999 years"[edat]': [5],
    "2011[crdt] 2005[edat] 2012/3/4[mhda]": [5], "catenin 1998": [3],
    "Smith J": [1, 2], "Smith JA": [1], "smith ja hepatitis": [1], '"Smith J"[au]': [2], "Smith, J.A.[au]": [1], '"Smith JA"': [1],
    "julia o'brien[au]": [1], "obrien[lastau]": [1], "obrien[1au]": [], "orcid 0000-0002-1825-009x[auid]": [1],
    "lancet[ta]": [8], "0140-6736[is]": [8], "japanese[la]": [7], "hasabstract NOT pubmed pmc[sb]": [1, 2, 4, 5],
    "all[sb] NOT medline[sb]": [], "3": [3], "1, 2\n9": [1, 2, 9], "1 OR 4": [1, 4], "PMID: 5": [5], "4[pmid] AND catenin": [4],
    "10.1000/s01(02)3-x": [3], "(https://doi.org/10.1000/S01(02)3-X)": [3], "pmc77": [3], "doi: 10.1000/s01(02)3-x[doi]": [3],
    ODD_TITLE: [8], "'; DROP TABLE medline._citation; --": [],
    "asthma[mh]\nhumans[mh]\n#1 NOT #2": [7],
    "Search of 4 May\n#1\tasthma[mh]\t1,234\n\n#2 (wheeze OR\n  pain)\n#3 #1 AND #2": [6],
    "#1 Search: wheeze[ti] 1,234\n\nSecond block\n#2 Search pain[ti]\t7\t10:15:00\n"
    "#3 Search: #1 OR #2 Sort by: Most Recent": [6, 9],
    "Smit H[au]": [], "Obrie N": [], "lung-neoplasms": [7], "ß-catenin[ti]": [3], "orga∗": [3, 4], "Asthma/*drug therapy[mh]": [6],
    "3. #1 OR #2\n2. pain\n1. wheeze": [6, 9], "#5 wheeze\n#8 pain\n#9 #5 OR #8": [6, 9],
    "Second block\n5. wheeze\n6. pain\n7. #5 OR #6": [6, 9], "5 wheeze\n6 zebra\npain\n#2 OR #3": [9],
}  # fmt: skip
REFUSALS = {
    "": "nothing to search for", "()": "nothing to search for", "(asthma": r"never closed \(character 1\)",
    "asthma)": r"closes nothing \(character 7\)", 'a "b': r"quotation mark has no partner \(character 3\)", "a[ti": "no partner",
    "asthma AND": "no term after", "OR asthma": "no term before", "NOT asthma": r"all\[sb\]", "a OR AND b": "no term before",
    "asthma[tiabb]": r"\(character 7\); did you mean \[tiab\]", "x[cois]": "cannot be searched", "(a OR b)[ti]": "follows no term",
    "x OR astma[mh]": r'\(character 6\); did you mean "Asthma"', "zorbaflozin[mh]": r"tag it \[nm\]", "review[mh]": r"tag it \[pt\]",
    "asthma/drug terapy[mh]": 'did you mean "drug therapy"', "reviw[pt]": 'did you mean "Review"', "nothing[nm]": "no supplementary",
    "asthma[pa]": "gives no substance", "rat*": "four characters", "*itis": "four characters", "a[ti:noexp]": "cannot take",
    '"a b"[mh:~2]': "no distance", '"hip pain*"[ti:~2]': r"without \*", "2020/13[dp]": "not a date", "2020:2010[dp]": "ends before",
    "klingon[la]": "no language", "free full text[sb]": "cannot be honoured", "pubstatusaheadofprint": "cannot be honoured",
    "abc[pmid]": "not a PMID", "Рак": "no Latin", "asthma.ti,ab.": "Ovid", "exp Asthma/": "Ovid", "hip adj3 pain": "Ovid",
    "#2": "not an earlier line", "a\n#1 AND #5": r"line 2, character 8", "1. a\n2. b\n3. (1 OR 2) AND c": "bare number",
    "#1 a[ti] 123\n#2 b": "may be a count", "pain Filters: Humans": "list of filters", "Asthma/": "Ovid", "x[ti,ab]": r"\[tiab\]",
    "a\nb\n#1-#2": "one line",
    "(" * 101 + "a" + ")" * 101: "limit of 100", "a[ti] OR b[ti] AND " * 200 + "c": "too large", "a" * 1_000_001: "limit",
    "a[ti] b[ti]\n" + "".join(f"#{n} NOT #{n}\n" for n in range(1, 60)): "too large",
}  # fmt: skip


@pytest.mark.parametrize("query", HITS)
def test_hits(small, query):
    assert sorted(hit.pmid for hit in small.search(query)) == HITS[query]


@pytest.mark.parametrize("query", REFUSALS, ids=lambda query: query[:20])
def test_refusals(small, query):
    with pytest.raises(IndexerError, match=REFUSALS[query]):
        small.search(query).count()


def test_a_translation_finds_what_its_query_finds(small):
    for query, hits in HITS.items():
        *earlier, last = small.search(query).explain()
        if not earlier:
            assert sorted(hit.pmid for hit in small.search(last.translation)) == hits, last


def test_the_translation_shows_order_mapping_and_what_was_left_out(small):
    [line] = small.search("tumour of wheeze OR asthma[mh] AND pain[ti]").explain()
    assert line.translation == (
        '((("tumour"[all] OR "tumor"[all] OR "tumors"[all] OR "tumours"[all]) AND "wheeze"[all]) OR "Asthma"[mh]) AND "pain"[ti]'
    )
    assert line.notes == ["Left out as too common: of."]
    assert "left to right" in small.search("hip OR pain\nAND\nleft OR right").explain()[0].notes[0]
    assert "one phrase" in small.search("hip or pain[ti]").explain()[0].notes[0]
    assert small.search("3 404").explain()[0].notes == ["Not stored: 404."]
    assert small.search("pain\nwheeze\n#2 OR hip").explain()[-1].notes == ["No later line uses #1."]


def test_documents_under_takes_types_and_concepts(small):
    def under(name):
        return small.sql("SELECT pmid FROM medline.documents_under(%s)", [name])

    assert (under("Clinical Trial"), under("review"), under("zorbaflozin"), under("C000001")) == (
        [(6,)],
        [(9,)],
        [(8,)],
        [(8,)],
    )
    with pytest.raises(IndexerError, match="never a major topic"):
        small.sql("SELECT FROM medline.documents_under('Review', major_only => true)")


def test_every_way_to_call_it_in_sql(small):
    for arguments in (
        "'wheeze'", "'wheeze'::text, NULL", "'wheeze'::varchar, 5", "'wheeze', 5::smallint", "query => 'wheeze', max_results => 1",
        "'wheeze'::text, suggested => false", "'wheeze', 5, false",
    ):  # fmt: skip
        assert small.sql(f"SELECT pmid, suggested FROM medline.search_documents({arguments})") == [(6, False)]
    assert small.sql("SELECT FROM medline.search_documents(NULL)") == []
    with pytest.raises(IndexerError, match="no model"):
        small.search("asthma", suggested=True).count()
