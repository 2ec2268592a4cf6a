"""The task that serves the questions to an AI assistant."""
