"""What people read: reports, exports and the similarity check."""
