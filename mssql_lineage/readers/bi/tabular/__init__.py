"""Tabular models of Power BI and Analysis Services."""
