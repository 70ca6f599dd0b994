"""Finding the phrases worth indexing: counting, scoring, marking and evaluation."""
