"""Mapping data flows: a parser of their script, and an abstract interpreter of it."""
