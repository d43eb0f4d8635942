"""From whatever was handed in to one set of files per student."""
