"""SQL Agent jobs: what calls of msdb's procedures leave behind, and what the steps run."""
