"""Library catalogues: links to MEDLINE, enrichment of MARC, and review."""
