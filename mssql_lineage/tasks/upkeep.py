"""What is not used, and what to run in which order."""
