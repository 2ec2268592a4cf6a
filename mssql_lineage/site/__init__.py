"""The published site: pages and pictures for people who never run a command."""
