"""Writes the lineage as a project for Power BI Desktop: a TMDL model, and a PBIR report on it."""
