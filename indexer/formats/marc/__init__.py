"""MARC 21. Files are runs of bytes into which changes are spliced, so that all else stays exactly as it was."""
