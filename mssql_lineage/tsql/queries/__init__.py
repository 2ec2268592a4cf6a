"""Evaluates queries and expressions. These modules import one another, as SQL nests."""
