"""The record: students, attempts, results and the marks that people give. Totals are derived."""
