"""Answers from a store: names, impact, origin and processes."""
