"""Constant folding: works out the expressions and queries whose inputs are all in the code."""
