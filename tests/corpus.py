"""Made-up citations and MeSH, in NLM's layout."""

import gzip
import json
import random
from xml.sax.saxutils import escape

HUMANS, ANIMALS, DISEASES, DRUGS = "D006801", "D000818", "D900003", "D900004"
UNSEEN = "D900099"  # in MeSH, and on no citation
THERAPY, USE, GENETICS = "Q000188", "Q000627", "Q000235"
QUALIFIERS = {THERAPY: "drug therapy", USE: "therapeutic use", GENETICS: "genetics"}
ILLNESSES = {
    "D900011": ("Asthma", "wheeze airway bronchial inhaler spirometry allergen"),
    "D900012": ("Lung Neoplasms", "tumour carcinoma metastasis smoking resection nodule"),
    "D900013": ("Diabetes Mellitus", "glucose islet pancreas glycemic fasting ketosis"),
    "D900014": ("Malaria", "plasmodium mosquito parasite fever falciparum bednet"),
    "D900015": ("Epilepsy", "seizure cortex electrode convulsion focal ictal"),
    "D900016": ("Heart Failure", "ventricle ejection cardiac oedema diastolic myocardium"),
}
MEDICINES = {
    "D900021": ("Aspirin", "platelet salicylate bleeding"),
    "D900022": ("Metformin", "biguanide lactate hepatic"),
    "D900023": ("Quinine", "alkaloid bark tinnitus"),
    "D900024": ("Vitamin D", "calcium sunlight supplement"),
}
FILLER = ["level", "group", "effect", "change", "rate", "response", "measure", "increase", "sample", "week", "model"]
MESH = {
    HUMANS: ("Humans", ["B01.050.150"], []),
    ANIMALS: ("Animals", ["B01.050"], []),
    DISEASES: ("Diseases", ["C01"], []),
    DRUGS: ("Drugs", ["D01"], []),
    UNSEEN: ("Zika Fever", ["C01.099"], ["Zika Virus Infection"]),
    **{ui: (name, [f"C01.{ui[-3:]}"], []) for ui, (name, _) in ILLNESSES.items()},
    **{ui: (name, [f"D01.{ui[-3:]}"], []) for ui, (name, _) in MEDICINES.items()},
    "D900012": ("Lung Neoplasms", ["C01.012", "C01.011.500"], ["Cancer, Lung"]),
}


def heading(ui, name=None, major=False, qualifiers=()):
    def tag(kind, ui, name, major):
        attribute = f' UI="{ui}"' if ui else ""
        return f'<{kind}Name{attribute} MajorTopicYN="{"Y" if major else "N"}">{escape(name)}</{kind}Name>'

    inner = "".join(tag("Qualifier", q if ui else None, QUALIFIERS[q], flag) for q, flag in qualifiers)
    return f"<MeshHeading>{tag('Descriptor', ui, name or MESH[ui][0], major)}{inner}</MeshHeading>"


def article(
    pmid, title="A title.", abstract="", headings=(), *, version=1, date="<Year>2020</Year>", revised=None,
    journal="Made-up Letters", issn="1234-5679", inside="", beside="", data="", attributes="",
):  # fmt: skip
    """`inside` goes in <Article>, `beside` after it, and `data` in <PubmedData>."""
    if abstract and not abstract.startswith("<Abstract"):
        abstract = f"<AbstractText>{abstract}</AbstractText>"
    revision = f"<DateRevised><Year>{revised}</Year><Month>01</Month><Day>02</Day></DateRevised>" if revised else ""
    return (
        f'<PubmedArticle><MedlineCitation Status="MEDLINE" {attributes}><PMID Version="{version}">{pmid}</PMID>{revision}'
        f'<Article><Journal><ISSN IssnType="Print">{issn}</ISSN><JournalIssue><PubDate>{date}</PubDate></JournalIssue>'
        f"<Title>{journal}</Title></Journal><ArticleTitle>{title}</ArticleTitle>"
        f"{f'<Abstract>{abstract}</Abstract>' if abstract else ''}{inside}</Article>{beside}"
        f"<MeshHeadingList>{''.join(headings)}</MeshHeadingList></MedlineCitation>"
        f"<PubmedData>{data}</PubmedData></PubmedArticle>\n"
    )


def deletion(*pmids):
    return "<DeleteCitation>" + "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in pmids) + "</DeleteCitation>"


def version_deletion(pmid, version):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def other_abstract(text, language):
    return f'<OtherAbstract Type="Publisher" Language="{language}"><AbstractText>{text}</AbstractText></OtherAbstract>'


def articles(count, first=1, seed=0, indexed=True):
    """Each is about an illness, mostly with a medicine, in patients or in mice."""
    rng = random.Random(seed)
    for pmid in range(first, first + count):
        illness, medicine = rng.choice(list(ILLNESSES)), rng.choice([*MEDICINES, None])
        human = rng.random() < 0.7
        (name, words), (drug, drug_words) = ILLNESSES[illness], MEDICINES.get(medicine, ("Mutation", "gene allele"))
        pool = [*words.split() * 2, *drug_words.split() * 2, *FILLER]
        sentences = [" ".join(rng.choices(pool, k=3)) + " of the " + " ".join(rng.choices(pool, k=3)) for _ in range(5)]
        sentences.insert(1, f"We studied {name.lower()} in {'patients' if human else 'mice'} and their quality of life")
        headings = [heading(illness, qualifiers=[(THERAPY if medicine else GENETICS, True)])]
        headings += [heading(HUMANS if human else ANIMALS)]
        headings += [heading(medicine, qualifiers=[(USE, False)])] if medicine else []
        yield article(
            pmid,
            f"{drug} and {' '.join(rng.sample(pool, 3))} in {name.lower()}: cohort {pmid}.",
            ". ".join(sentence.capitalize() for sentence in sentences) + ".",
            headings if indexed else [],
            date=f"<Year>{2000 + pmid % 20}</Year>",
            journal=f"Journal {pmid % 3}",
            data=f'<ArticleIdList><ArticleId IdType="doi">10.1000/Made.{pmid}</ArticleId></ArticleIdList>',
        )


def subtle_articles(count, first=1):
    """Half are on DISEASES, which only the order of two words shows, among many words that mean nothing."""
    rng, noise = random.Random(first), [f"{a}{b}{c}ix" for a in "bdfgklmnpr" for b in "aeiou" for c in "bdgkmntvz"]
    for record in articles(count, first):
        is_on_it = rng.random() < 0.5
        words = " ".join(
            [*rng.choices(noise, k=40), "harm benefit" if is_on_it else "benefit harm", *rng.choices(noise, k=40)]
        )
        record = record.replace("</AbstractText>", f" Then {words}.</AbstractText>")
        yield record.replace("<MeshHeadingList>", "<MeshHeadingList>" + heading(DISEASES)) if is_on_it else record


def write(path, records, root="PubmedArticleSet"):
    content = f'<?xml version="1.0" encoding="utf-8"?>\n<{root}>\n{"".join(records)}</{root}>\n'.encode()
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return path


def write_mesh(path, mesh=MESH):
    def record(ui, name, numbers, terms):
        allowed = {"C": [THERAPY, GENETICS], "D": [USE]}.get(numbers[0][0], [])
        return (
            f'<DescriptorRecord DescriptorClass="1"><DescriptorUI>{ui}</DescriptorUI>'
            f"<DescriptorName><String>{name}</String></DescriptorName><AllowableQualifiersList>"
            + "".join(
                f"<AllowableQualifier><QualifierReferredTo><QualifierUI>{q}</QualifierUI><QualifierName>"
                f"<String>{QUALIFIERS[q]}</String></QualifierName></QualifierReferredTo></AllowableQualifier>"
                for q in allowed
            )
            + "</AllowableQualifiersList><TreeNumberList>"
            + "".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)
            + "</TreeNumberList><ConceptList><Concept><TermList>"
            + "".join(f"<Term><String>{term}</String></Term>" for term in [name, *terms])
            + "</TermList></Concept></ConceptList></DescriptorRecord>\n"
        )

    return write(path, [record(ui, *rest) for ui, rest in mesh.items()], "DescriptorRecordSet")


def write_concepts(path, concepts):
    records = [
        f'<SupplementalRecord SCRClass="1"><SupplementalRecordUI>{ui}</SupplementalRecordUI><SupplementalRecordName>'
        f"<String>{name}</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo>"
        f"<DescriptorUI>*{mapped}</DescriptorUI></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>"
        "</SupplementalRecord>"
        for ui, (name, mapped) in concepts.items()
    ]
    return write(path, records, "SupplementalRecordSet")


def write_qualifiers(path, qualifiers):
    records = [
        f"<QualifierRecord><QualifierUI>{ui}</QualifierUI><QualifierName><String>{name}</String></QualifierName></QualifierRecord>"
        for ui, name in qualifiers.items()
    ]
    return write(path, records, "QualifierRecordSet")


def write_bioasq(path, headings):
    """`headings` has the UIs for each PMID."""
    listed = [
        {"pmid": pmid, "title": path.stem, "meshMajor": [MESH[ui][0] for ui in uis]} for pmid, uis in headings.items()
    ]
    path.write_text(json.dumps({"articles": listed}))
    return path


def write_medline(path, headings):
    records = [
        f"PMID- {pmid}\nTI  - {path.stem}\n" + "".join(f"MH  - {MESH[ui][0]}\n" for ui in uis)
        for pmid, uis in headings.items()
    ]
    path.write_text("\n".join(records))
    return path


def titles(index):
    """What an index has stored, by PMID."""
    return dict(index.sql("SELECT pmid, title FROM medline.document"))


def publication_types(*names):
    listed = "".join(f"<PublicationType>{name}</PublicationType>" for name in names)
    return f"<PublicationTypeList>{listed}</PublicationTypeList>"


DESIGNS = {
    "Randomized Controlled Trial": "Volunteers were allocated by lot to a dummy pill.",
    "Review": "We survey the literature of the decade.",
    "Case Reports": "A woman presented to our clinic.",
    "Journal Article": "Samples were assayed in triplicate.",
}


def typed_articles(count, first=1, indexed=True):
    """A sentence shows each one's type without naming it. Until NLM has indexed one, only a Review is marked."""
    for number, record in enumerate(articles(count, first, indexed=indexed)):
        name = list(DESIGNS)[number % len(DESIGNS)]
        names = {"Journal Article", "Research Support, Made-up"} | ({name} if indexed or name == "Review" else set())
        yield record.replace(
            "</AbstractText></Abstract>",
            f" {DESIGNS[name]}</AbstractText></Abstract>{publication_types(*sorted(names))}",
        )
