"""From stored citations to a new model: terms, LSA, classifiers and fusion."""
