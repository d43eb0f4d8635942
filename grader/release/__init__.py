"""Making handouts and autograders. What students run in a handout is in `grader.client`."""
