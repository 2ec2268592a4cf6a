"""Benchmarks beside peers, and the measures and inputs that they share with the tests."""
