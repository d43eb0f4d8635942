"""A course on disk: its settings and its assignments."""
