"""Follows only the code whose answers have changed, on every core, with the result of one pass in order."""
