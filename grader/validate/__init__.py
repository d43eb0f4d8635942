"""Do an assignment's tests deserve trust? Try them on the reference, the skeleton, samples and mutants."""
