"""Reads the paginated reports of Reporting Services."""
