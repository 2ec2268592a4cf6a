"""Runs the renderer in r/."""
