"""From (assignment, files, seed) to a verdict per test. Nothing here touches a database."""
