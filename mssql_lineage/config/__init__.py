"""lineage.toml: reading it, editing it, and its aliases."""
