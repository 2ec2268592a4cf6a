"""Finds T-SQL in scripts, projects, migrations, dacpacs and live databases."""
