"""Measuring suggestions against NLM's headings."""
