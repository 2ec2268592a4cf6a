"""Reads dbt projects from what dbt writes of them: manifest.json and catalog.json."""
