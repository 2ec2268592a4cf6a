"""Readers of models, cubes and reports."""
