"""Marking by people: rubrics, comments on lines, who marks what, and which work is alike."""
