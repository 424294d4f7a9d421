"""Suites of DVC experiments, their comparison and their report."""
