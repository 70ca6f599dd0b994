-- The fixed lists of the query language. The tags, abbreviations and stop words are those of NLM's PubMed User Guide.

CREATE OR REPLACE VIEW medline._search_tag AS
SELECT tag, tag || other_names::text[] AS names, kind, fields::text[] FROM (VALUES
    ('ti', '{title}', 'words', '{ti}'),
    ('ab', '{abstract}', 'words', '{ab}'),
    ('tiab', '{title/abstract}', 'words', '{tiab}'),
    ('tw', '{textword, textwords}', 'words', '{tiab, tw}'),
    ('all', '{allfields}', 'words', '{tiab, tw, name, ad, journal}'),
    ('ot', '{otherterm}', 'words', '{ot}'),
    ('tt', '{transliteratedtitle}', 'words', '{tt}'),
    ('ad', '{affiliation, affl}', 'words', '{ad}'),
    ('cn', '{corporateauthor, author-corporate}', 'words', '{cn}'),
    ('gr', '{grantsandfunding, grantnumber}', 'words', '{gr}'),
    ('mh', '{mesh, meshterms, meshterm}', 'heading', NULL),
    ('majr', '{meshmajortopic}', 'heading', NULL),
    ('sh', '{subheading, meshsubheading, meshsubheadings}', 'subheading', NULL),
    ('pt', '{publicationtype, ptyp}', 'type', NULL),
    ('nm', '{supplementaryconcept, substancename}', 'substance', NULL),
    ('pa', '{pharmacologicalaction, pharmacologicaction}', 'action', NULL),
    ('dp', '{pdat, publicationdate, date-publication}', 'date', NULL),
    ('edat', '{entrydate, entrezdate, date-entry, date-entrez}', 'date', NULL),
    ('crdt', '{createdate, date-create}', 'date', NULL),
    ('mhda', '{meshdate, date-mesh}', 'date', NULL),
    ('epdat', '{}', 'date', NULL),
    ('dcom', '{completiondate, date-completion}', 'date', NULL),
    ('lr', '{modificationdate, date-modification}', 'date', NULL),
    ('au', '{author, auth}', 'author', NULL),
    ('fau', '{fullauthorname, author-full}', 'author', NULL),
    ('1au', '{firstauthor, firstauthorname, author-first}', 'author', NULL),
    ('lastau', '{lastauthor, lastauthorname, author-last}', 'author', NULL),
    ('auid', '{authoridentifier, author-identifier}', 'value', '{auid}'),
    ('ta', '{jour, journal}', 'value', '{ta}'),
    ('is', '{issn}', 'value', '{ta}'),
    ('jid', '{nlmuniqueid}', 'value', '{ta}'),
    ('vi', '{volume}', 'value', '{vi}'),
    ('ip', '{issue}', 'value', '{ip}'),
    ('pg', '{pagination}', 'value', '{pg}'),
    ('rn', '{ec/rnnumber}', 'value', '{rn}'),
    ('la', '{language, lang}', 'language', NULL),
    ('pmid', '{uid}', 'identifier', NULL),
    ('pmc', '{pmcid}', 'identifier', NULL),
    ('doi', '{aid, lid, articleidentifier, locationid}', 'identifier', NULL),
    ('sb', '{subset, filter}', 'subset', NULL),
    ('', '{book, cois, ed, editor, fir, ir, investigator, isbn, pl, ppdat, ps, pubn, publisher, si}', NULL, NULL)
) tags (tag, other_names, kind, fields);
COMMENT ON VIEW medline._search_tag IS 'The tags of the query language. The last row has those of PubMed''s that we lack.';
COMMENT ON COLUMN medline._search_tag.tag IS 'The short name.';
COMMENT ON COLUMN medline._search_tag.names IS 'All its names, in lower case and without spaces.';
COMMENT ON COLUMN medline._search_tag.kind IS 'How a term with this tag is read.';
COMMENT ON COLUMN medline._search_tag.fields IS 'The fields of the index that it searches.';

-- The files of descriptors name the qualifiers, but give neither their abbreviations nor their tree.
CREATE OR REPLACE VIEW medline._subheading AS
SELECT abbreviation, ui, name, string_to_array(narrower, ' ') AS narrower FROM (VALUES
    ('aa', 'Q000031', 'analogs & derivatives', ''), ('ab', 'Q000002', 'abnormalities', ''),
    ('ad', 'Q000008', 'administration & dosage', ''), ('ae', 'Q000009', 'adverse effects', 'po to'),
    ('ag', 'Q000819', 'agonists', ''), ('ah', 'Q000033', 'anatomy & histology', 'ab bs cy em ir pa ul'),
    ('ai', 'Q000037', 'antagonists & inhibitors', ''), ('an', 'Q000032', 'analysis', 'bl cf ip ur'),
    ('bi', 'Q000096', 'biosynthesis', ''), ('bl', 'Q000097', 'blood', ''), ('bs', 'Q000098', 'blood supply', ''),
    ('cf', 'Q000134', 'cerebrospinal fluid', ''), ('ch', 'Q000737', 'chemistry', 'aa ag ai cs'),
    ('ci', 'Q000139', 'chemically induced', ''), ('cl', 'Q000145', 'classification', ''), ('cn', 'Q000151', 'congenital', ''),
    ('co', 'Q000150', 'complications', 'sc'), ('cs', 'Q000138', 'chemical synthesis', ''), ('cy', 'Q000166', 'cytology', 'ul'),
    ('de', 'Q000187', 'drug effects', ''), ('df', 'Q000172', 'deficiency', ''), ('dg', 'Q000000981', 'diagnostic imaging', ''),
    ('dh', 'Q000178', 'diet therapy', ''), ('di', 'Q000175', 'diagnosis', 'dg'), ('dt', 'Q000188', 'drug therapy', ''),
    ('ec', 'Q000191', 'economics', ''), ('ed', 'Q000193', 'education', ''), ('eh', 'Q000208', 'ethnology', ''),
    ('em', 'Q000196', 'embryology', 'ab'), ('en', 'Q000201', 'enzymology', ''), ('ep', 'Q000453', 'epidemiology', 'eh mo'),
    ('es', 'Q000941', 'ethics', ''), ('et', 'Q000209', 'etiology', 'ci cn co em ge im mi ps sc tm vi'),
    ('gd', 'Q000254', 'growth & development', ''), ('ge', 'Q000235', 'genetics', ''), ('hi', 'Q000266', 'history', ''),
    ('im', 'Q000276', 'immunology', ''), ('in', 'Q000293', 'injuries', ''), ('ip', 'Q000302', 'isolation & purification', ''),
    ('ir', 'Q000294', 'innervation', ''), ('is', 'Q000295', 'instrumentation', ''), ('lj', 'Q000331', 'legislation & jurisprudence', ''),
    ('me', 'Q000378', 'metabolism', 'bi bl cf df en pk ur'), ('mi', 'Q000382', 'microbiology', 'vi'), ('mo', 'Q000401', 'mortality', ''),
    ('mt', 'Q000379', 'methods', ''), ('nu', 'Q000451', 'nursing', ''), ('og', 'Q000458', 'organization & administration', 'ec lj sd st td'),
    ('pa', 'Q000473', 'pathology', ''), ('pc', 'Q000517', 'prevention & control', ''),
    ('pd', 'Q000494', 'pharmacology', 'ad ae ag ai pk po to'), ('ph', 'Q000502', 'physiology', 'bi bl cf df en gd ge im me pk pp ur'),
    ('pk', 'Q000493', 'pharmacokinetics', ''), ('po', 'Q000506', 'poisoning', ''), ('pp', 'Q000503', 'physiopathology', ''),
    ('ps', 'Q000469', 'parasitology', ''), ('px', 'Q000523', 'psychology', ''), ('py', 'Q000472', 'pathogenicity', ''),
    ('re', 'Q000528', 'radiation effects', ''), ('rh', 'Q000534', 'rehabilitation', ''), ('rt', 'Q000532', 'radiotherapy', ''),
    ('sc', 'Q000556', 'secondary', ''), ('sd', 'Q000600', 'supply & distribution', ''),
    ('sn', 'Q000706', 'statistics & numerical data', 'eh ep mo sd'), ('st', 'Q000592', 'standards', ''), ('su', 'Q000601', 'surgery', 'tr'),
    ('td', 'Q000639', 'trends', ''), ('th', 'Q000628', 'therapy', 'dh dt nu pc rh rt su tr'), ('tm', 'Q000635', 'transmission', ''),
    ('to', 'Q000633', 'toxicity', ''), ('tr', 'Q000637', 'transplantation', ''), ('tu', 'Q000627', 'therapeutic use', 'ad ae po'),
    ('ul', 'Q000648', 'ultrastructure', ''), ('ur', 'Q000652', 'urine', ''), ('ve', 'Q000662', 'veterinary', ''),
    ('vi', 'Q000821', 'virology', '')
) subheadings (abbreviation, ui, name, narrower);
COMMENT ON VIEW medline._subheading IS 'NLM''s subheadings.';
COMMENT ON COLUMN medline._subheading.abbreviation IS 'Its two letters.';
COMMENT ON COLUMN medline._subheading.ui IS 'Unique identifier of the qualifier.';
COMMENT ON COLUMN medline._subheading.name IS 'Its name.';
COMMENT ON COLUMN medline._subheading.narrower IS 'The abbreviations of all below it. A loaded file of qualifiers overrules this.';

CREATE OR REPLACE FUNCTION medline._language_code(name text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(
    '{"japanese": "jpn", "romanian": "rum", "serbian": "srp", "croatian": "hrv", "slovenian": "slv", "latvian": "lav", "greek": "gre",
      "greekmodern": "gre", "malay": "may", "maori": "mao", "pushto": "pus", "scottishgaelic": "gla", "multiplelanguages": "mul",
      "esperanto": "epo"}'::jsonb ->> name,
    CASE WHEN length(name) = 3 OR name = ANY ('{
        afrikaans, albanian, amharic, arabic, armenian, azerbaijani, bengali, bosnian, bulgarian, catalan, chinese, czech, danish, dutch,
        english, estonian, finnish, french, georgian, german, hebrew, hindi, hungarian, icelandic, indonesian, italian, kinyarwanda,
        korean, latin, lithuanian, macedonian, malayalam, norwegian, persian, polish, portuguese, russian, sanskrit, slovak, spanish,
        swedish, thai, turkish, ukrainian, undetermined, urdu, vietnamese, welsh}') THEN left(name, 3) END);
COMMENT ON FUNCTION medline._language_code IS 'The MARC code for a language''s English name or code, in lower case; else NULL.';

CREATE OR REPLACE FUNCTION medline._is_search_stop_word(word text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN word = ANY ('{
    a, about, again, all, almost, also, although, always, among, an, and, another, any, are, as, at, be, because, been, before, being,
    between, both, but, by, can, could, did, do, does, done, due, during, each, either, enough, especially, etc, for, found, from,
    further, had, has, have, having, here, how, however, i, if, in, into, is, it, its, itself, just, kg, km, made, mainly, make, may, mg,
    might, ml, mm, most, mostly, must, nearly, neither, no, nor, not, obtained, of, often, on, or, our, overall, perhaps, pmid, quite,
    rather, really, regarding, seem, seen, several, should, show, showed, shown, shows, significantly, since, so, some, such, than, that,
    the, their, theirs, them, then, there, therefore, these, they, this, those, through, thus, to, upon, various, very, was, we, were,
    what, when, which, while, with, within, without, would}');
COMMENT ON FUNCTION medline._is_search_stop_word IS 'Whether an untagged word is too common to be required.';
