"""Suites: learners and certificates on fully labelled graphs, many times over."""
