"""Compares the working tree with a git revision, and says what the change breaks."""
