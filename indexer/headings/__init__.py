"""Training models, suggesting headings with them, and measuring the suggestions."""
