"""Fairmark: a mark depends on the student's work and on nothing else."""

__version__ = "0.1.0"
