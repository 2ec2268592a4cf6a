"""Puts what the readers find into a store: load, refresh and capture."""
