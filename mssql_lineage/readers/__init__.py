"""Readers turn users' files and servers into readings. They know no store. `registry` lists them."""
