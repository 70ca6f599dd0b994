"""PubMed's language evaluated plainly, one citation at a time. It shares no code with the product, and reads only public views.

It knows the tags that published strategies use, and maps an untagged term only if that is a single word.
"""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache

TAGS = {
    "title/abstract": "tiab", "title": "ti", "mesh": "mh", "mesh terms": "mh", "subheading": "sh", "publication type": "pt",
    "supplementary concept": "nm", "jour": "ta",
}  # fmt: skip
FIELDS = {
    "tiab": ["ti", "ab", "other"],
    "tw": ["ti", "ab", "other", "indexing"],
    "all": ["ti", "ab", "other", "indexing", "rest"],
}
NARROWER_SUBHEADINGS = {
    "adverse effects": ["poisoning", "toxicity"],
    "diagnosis": ["diagnostic imaging"],
    "epidemiology": ["ethnology", "mortality"],
    "etiology": [
        "chemically induced", "complications", "secondary", "congenital", "embryology", "genetics", "immunology",
        "microbiology", "virology", "parasitology", "transmission",
    ],
    "statistics numerical data": ["epidemiology", "ethnology", "mortality", "supply distribution"],
    "therapeutic use": ["administration dosage", "adverse effects", "poisoning"],
    "therapy": [
        "diet therapy", "drug therapy", "nursing", "prevention control", "radiotherapy", "rehabilitation", "surgery",
        "transplantation",
    ],
}  # fmt: skip
LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "\xad": ""}
    | {
        chr(code): unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
        for code in range(945, 970)
    }
)
TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[()]|[^\s()"[]+')


def words(text, wildcards=""):
    text = text or ""
    if not text.isascii() or "&" in text or "<" in text:
        text = re.sub(r"</?(i|b|u|em|su[bp]|scp)>", "", html.unescape(text).replace("™", " "))
        text = "".join(c for c in unicodedata.normalize("NFKD", text).lower() if not unicodedata.combining(c))
        text = text.translate(LETTERS)
    return " ".join(re.findall(f"[a-z0-9{wildcards}]+", text.lower()))


class Corpus:
    def __init__(self, index, suggested=False):
        def grouped(query):
            found = defaultdict(list)
            for key, *values in index.sql(query):
                found[key].append(values[0] if len(values) == 1 else tuple(values))
            return found

        self.names = dict(
            index.sql("SELECT ui, name FROM medline.descriptor UNION SELECT ui, name FROM medline.qualifier")
        )
        self.tree = grouped("SELECT ui, tree_number FROM medline.descriptor_tree")
        self.uis = {
            words(term): ui
            for ui, term in index.sql("SELECT ui, term FROM medline.entry_term WHERE kind = 'descriptor'")
        }
        self.uis |= {words(name): ui for ui, name in self.names.items() if ui[0] == "D"}
        self.concepts = {words(name): ui for ui, name in index.sql("SELECT ui, name FROM medline.concept")}
        self.headings = grouped("SELECT pmid, ui, major FROM medline.heading")
        self.pairs = grouped(
            """SELECT pmid, ui, qualifier_ui, q.major OR descriptor_major
               FROM medline.heading_qualifier q JOIN medline.heading USING (pmid, ui)"""
        )
        self.substances = grouped(
            "SELECT pmid, ui, name FROM medline.chemical UNION SELECT pmid, ui, name FROM medline.document_concept"
        )
        self.authors = grouped(
            "SELECT pmid, last_name, initials FROM medline.author WHERE last_name <> '' ORDER BY position"
        )
        keywords = grouped(
            "SELECT pmid, keyword FROM medline.keyword UNION ALL SELECT pmid, text FROM medline.other_abstract"
        )
        labels = grouped("SELECT pmid, label FROM medline.abstract_section WHERE label <> 'UNLABELLED'")
        people = grouped(
            """SELECT pmid, unnest(coalesce(collective_name, concat_ws(' ', fore_name, last_name)) || affiliations)
               FROM medline.author"""
        )
        self.types, self.journals, self.years, self.texts = {}, {}, {}, defaultdict(dict)
        for pmid, title, abstract, types, year, *journals in index.sql(
            "SELECT pmid, title, abstract, publication_types, year, journal, journal_abbreviation FROM medline.document"
        ):
            self.types[pmid], self.journals[pmid], self.years[pmid] = types, list(map(words, journals)), year
            indexing = [self.names[ui] for ui, _ in self.headings[pmid]] + [
                self.names[q] for _, q, _ in self.pairs[pmid]
            ]
            indexing += types + [name for _, name in self.substances[pmid]]
            parts = {
                "ti": [title],
                "ab": [abstract, *labels[pmid]],
                "other": keywords[pmid],
                "indexing": indexing,
                "rest": people[pmid] + journals,
            }
            for field, values in parts.items():
                self.texts[field][pmid] = " " + " | ".join(map(words, values)) + " "
        if suggested:
            self.headings |= grouped("SELECT pmid, ui, major FROM medline.suggestion")
            for pmid, name in index.sql("SELECT pmid, name FROM medline.publication_type_suggestion"):
                self.types[pmid].append(name)
        self.term = cache(self.term)

    def search(self, query):
        tokens = [token for token in TOKEN.findall(re.sub("[“”]", '"', query)) if token != "/"]
        return self.group([")", *reversed(tokens)])

    def group(self, pending):
        hits, operator = None, "AND"
        while (token := pending.pop()) != ")":
            if token.upper() in ("AND", "OR", "NOT"):
                operator = token.upper()
                continue
            found = self.group(pending) if token == "(" else self.read_term(token, pending)
            hits = found if hits is None else {"AND": hits & found, "OR": hits | found, "NOT": hits - found}[operator]
            operator = "AND"
        return hits

    def read_term(self, written, pending):
        quoted = written.startswith('"')
        while not quoted and pending[-1] not in ("AND", "OR", "NOT") and pending[-1][0] not in '()["':
            written += " " + pending.pop()
        tag = pending.pop().strip("[]").lower() if pending[-1].startswith("[") else "all" if quoted else "mapped"
        tag, _, modifier = tag.partition(":")
        return self.term(written.strip('"').lstrip("*"), TAGS.get(tag, tag), modifier)

    def having(self, values, test):
        return {pmid for pmid in self.types if any(map(test, values[pmid]))}

    def exploded(self, name, modifier=""):
        root = self.uis.get(words(name)) or self.uis[words(name) + "s"]
        branches = () if modifier == "noexp" else tuple(number + "." for number in self.tree[root])
        return {root} | {ui for ui, numbers in self.tree.items() if any(n.startswith(branches) for n in numbers)}

    def subheadings(self, name, modifier):
        name = words(name).replace(" and ", " ")
        names = [name] + ([] if modifier == "noexp" else NARROWER_SUBHEADINGS.get(name, []))
        return {ui for ui, written in self.names.items() if ui[0] == "Q" and words(written) in names}

    def term(self, written, tag, modifier):
        match tag:
            case "mh" | "majr" if "/" in written:
                name, subheading = written.split("/")
                uis, qualifiers = self.exploded(name, modifier), self.subheadings(subheading, modifier)
                return self.having(self.pairs, lambda p: p[0] in uis and p[1] in qualifiers and (p[2] or tag == "mh"))
            case "mh" | "majr":
                uis = self.exploded(written, modifier)
                return self.having(self.headings, lambda heading: heading[0] in uis and (heading[1] or tag == "mh"))
            case "sh":
                qualifiers = self.subheadings(written, modifier)
                return self.having(self.pairs, lambda pair: pair[1] in qualifiers)
            case "pt":
                names = {self.names[ui] for ui in self.exploded(written, modifier)}
                return self.having(self.types, lambda name: name in names)
            case "nm":
                name = words(written)
                ui = self.concepts.get(name)
                listed = self.having(self.substances, lambda s: words(s[1]) == name or s[0] == (ui or self.uis[name]))
                return listed if ui else listed | self.term(written, "mh", "noexp")
            case "ta":
                return self.having(self.journals, words(written).__eq__)
            case "dp":
                first, _, last = written.partition(":")
                return {pmid for pmid, year in self.years.items() if year and int(first) <= year <= int(last or first)}
            case "au":
                family, _, initials = words(written).partition(" ")
                return self.having(self.authors, lambda a: words(a[0]) == family and words(a[1]).startswith(initials))
            case "mapped":
                word = words(written)
                forms = {word, word + "s", word.removesuffix("s")}
                heading = self.term(word, "mh", "") if word in self.uis else set()
                return heading.union(*(self.term(form, "all", "") for form in forms))
        return self.in_text(words(written, "*"), tag, modifier)

    def in_text(self, phrase, tag, modifier):
        fields = FIELDS.get(tag, [tag])
        pattern = re.compile(f" {phrase} ".replace("*", "[a-z0-9]*"))

        def has_near(text):
            wanted = Counter(phrase.split())
            size = wanted.total() + int(modifier[1:])
            parts = [part.split() for part in text.split("|")]
            return any(wanted <= Counter(part[start : start + size]) for part in parts for start in range(len(part)))

        test = has_near if modifier else pattern.search if "*" in phrase else lambda text: f" {phrase} " in text
        return {pmid for field in fields for pmid, text in self.texts[field].items() if test(text)}
