"""Lineage as JSON: our own export, Purview and OpenLineage."""
