"""Gathers the definitions in scripts, and interprets each as a whole."""
