-- Citations, as users read them. A column takes its comment from the table behind it, unless it has one here.

CREATE OR REPLACE VIEW medline.document AS
SELECT pmid, title, abstract, year, doi, indexing_method, retracted, pmcid, version, original_title,
       journal, journal_abbreviation, journal_id, issn_print, issn_electronic, issn_linking, volume, issue, pages,
       publication_date, electronic_date, entry_date, completed_date, revised_date,
       status, languages, publication_types, copyright, coalesce(r.file_id, c.file_id) AS file_id
FROM medline._citation c LEFT JOIN medline._repeat r USING (pmid);
COMMENT ON VIEW medline.document IS 'One row for each citation, in its current version.';
COMMENT ON COLUMN medline.document.file_id IS 'The latest file that held this citation; see loaded_file.';
COMMENT ON COLUMN medline.document.version IS
    'Version of the citation. A few journals publish several versions under one PMID; this is the current one.';

CREATE OR REPLACE VIEW medline.abstract_section AS
SELECT pmid, s.position::int,
       section_labels -> (s.position::int - 1) ->> 'label' AS label,
       section_labels -> (s.position::int - 1) ->> 'category' AS category,
       s.text
FROM medline._citation, string_to_table(abstract, E'\n') WITH ORDINALITY AS s (text, position);
COMMENT ON VIEW medline.abstract_section IS 'The sections of each abstract. An abstract without labels has one.';
COMMENT ON COLUMN medline.abstract_section.position IS 'Place in the abstract, from 1.';
COMMENT ON COLUMN medline.abstract_section.label IS 'The journal''s label, such as PATIENTS AND METHODS.';
COMMENT ON COLUMN medline.abstract_section.category IS 'NLM''s category for the label, such as METHODS.';
COMMENT ON COLUMN medline.abstract_section.text IS 'Text of the section.';

CREATE OR REPLACE VIEW medline.other_abstract AS
SELECT pmid, a.* FROM medline._citation, jsonb_to_recordset(other_abstracts) AS a (language text, text text);
COMMENT ON VIEW medline.other_abstract IS 'Abstracts in other languages than English. Suggestions and phrases do not read them.';
COMMENT ON COLUMN medline.other_abstract.language IS 'Language of the abstract, as a MARC code such as fre.';
COMMENT ON COLUMN medline.other_abstract.text IS 'The abstract, a line for each section, with its label.';

CREATE OR REPLACE VIEW medline.heading AS
SELECT pmid, ui, major, descriptor_major FROM medline._heading;
COMMENT ON VIEW medline.heading IS
    'The headings that NLM gave to each citation, with one row for each citation and descriptor.';

CREATE OR REPLACE VIEW medline.heading_qualifier AS
SELECT pmid, ui, ltrim(qualifier, '*') AS qualifier_ui, qualifier LIKE '*%' AS major
FROM medline._heading, string_to_table(qualifiers, '/') AS qualifier;
COMMENT ON VIEW medline.heading_qualifier IS 'The qualifiers (subheadings) of NLM''s headings.';
COMMENT ON COLUMN medline.heading_qualifier.qualifier_ui IS 'Unique identifier of the MeSH qualifier.';
COMMENT ON COLUMN medline.heading_qualifier.major IS 'Whether this qualifier is flagged as a major topic.';

CREATE OR REPLACE VIEW medline.unresolved_heading AS
SELECT pmid, name, major, qualifiers FROM medline._named_heading;
COMMENT ON VIEW medline.unresolved_heading IS 'Headings that came as names only, and match nothing in the loaded MeSH.';

CREATE OR REPLACE VIEW medline.author AS
SELECT pmid, position, last_name, fore_name, initials, collective_name, orcid,
       coalesce(string_to_array(affiliations, E'\n'), '{}') AS affiliations
FROM medline._author;
COMMENT ON VIEW medline.author IS 'The authors of each citation, in order. A group has a collective_name, and no last_name.';
COMMENT ON COLUMN medline.author.affiliations IS 'The author''s affiliations.';
COMMENT ON COLUMN medline.author.orcid IS 'ORCID, as 0000-0000-0000-0000, if the publisher sent one.';

CREATE OR REPLACE VIEW medline.reference AS
SELECT pmid, position, cited_pmid, cited_doi, citation FROM medline._reference;
COMMENT ON VIEW medline.reference IS 'The works that each document cites.';

CREATE OR REPLACE VIEW medline.keyword AS
SELECT pmid, k.* FROM medline._citation, jsonb_to_recordset(keywords) AS k (keyword text, major boolean, owner text);
COMMENT ON VIEW medline.keyword IS 'Keywords, mostly the authors'' own.';
COMMENT ON COLUMN medline.keyword.keyword IS 'The keyword.';
COMMENT ON COLUMN medline.keyword.major IS 'Whether it is flagged as a major topic.';
COMMENT ON COLUMN medline.keyword.owner IS 'Who gave it; NOTNLM means the authors or the publisher.';

CREATE OR REPLACE VIEW medline.chemical AS
SELECT pmid, ui, name, nullif(registry_number, '0') AS registry_number
FROM medline._citation, jsonb_to_recordset(substances) AS s (ui text, name text, type text, registry_number text)
WHERE type = 'Chemical';
COMMENT ON VIEW medline.chemical IS 'The substances that NLM lists for each document.';
COMMENT ON COLUMN medline.chemical.ui IS 'Unique identifier of the descriptor or supplementary concept.';
COMMENT ON COLUMN medline.chemical.name IS 'Name of the substance.';
COMMENT ON COLUMN medline.chemical.registry_number IS 'CAS, UNII or EC number.';

CREATE OR REPLACE VIEW medline.document_concept AS
SELECT pmid, s.* FROM medline._citation, jsonb_to_recordset(substances) AS s (ui text, name text, type text)
-- A chemical may be a descriptor. The letter of its UI decides only where the loaded MeSH lacks it.
WHERE type <> 'Chemical' OR coalesce((SELECT kind = 'concept' FROM medline._mesh WHERE ui = s.ui), ui LIKE 'C%');
COMMENT ON VIEW medline.document_concept IS 'The supplementary concepts that NLM lists for each document.';
COMMENT ON COLUMN medline.document_concept.ui IS 'Unique identifier of the supplementary concept.';
COMMENT ON COLUMN medline.document_concept.name IS 'Name of the concept.';
COMMENT ON COLUMN medline.document_concept.type IS 'Chemical, Disease, Protocol, Organism, Anatomy or Population.';

CREATE OR REPLACE VIEW medline.funding AS
SELECT pmid, g.* FROM medline._citation, jsonb_to_recordset(grants) AS g (grant_id text, agency text, country text);
COMMENT ON VIEW medline.funding IS 'The grants that supported each document.';
COMMENT ON COLUMN medline.funding.grant_id IS 'The funder''s number for the grant.';
COMMENT ON COLUMN medline.funding.agency IS 'The funder.';
COMMENT ON COLUMN medline.funding.country IS 'The funder''s country.';

CREATE OR REPLACE VIEW medline.document_link AS
SELECT pmid, l.* FROM medline._citation, jsonb_to_recordset(links) AS l (type text, linked_pmid bigint, source text);
COMMENT ON VIEW medline.document_link IS 'Retractions, errata, comments and other links between works.';
COMMENT ON COLUMN medline.document_link.type IS 'NLM''s kind of link, such as RetractionIn or ErratumFor.';
COMMENT ON COLUMN medline.document_link.linked_pmid IS 'PubMed identifier of the other work, if it has one.';
COMMENT ON COLUMN medline.document_link.source IS 'The other work, as a short reference.';

CREATE OR REPLACE VIEW medline.loaded_file AS
SELECT id, name, digest, sequence, as_of, records, deletions, coalesce(loaded_at, now()) AS loaded_at FROM medline._file;
COMMENT ON VIEW medline.loaded_file IS
    'One row for each file that was loaded. The removal of citations that a new baseline lacks has a row too, and is called a sweep.';
COMMENT ON COLUMN medline.loaded_file.loaded_at IS 'When the file''s changes became visible, or just after.';
COMMENT ON COLUMN medline.loaded_file.digest IS 'MD5 of the file''s bytes, as in NLM''s checksum files. NULL for a sweep.';
