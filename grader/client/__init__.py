"""What students run in a handout: check, pack, submit and update."""
