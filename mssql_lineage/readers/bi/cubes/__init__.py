"""Reads multidimensional Analysis Services databases."""
