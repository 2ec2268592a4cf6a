"""Where tagged data has spread."""
