"""Loads tabular models, by joining their saved forms, Power Query and DAX."""
