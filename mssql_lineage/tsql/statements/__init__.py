"""Interprets statements and control flow."""
