def median(numbers: list[float]) -> float:
    """The middle of the numbers in sorted order. Raises ValueError if there are none."""
    # BEGIN SOLUTION
    if not numbers:
        raise ValueError("an empty list has no median")
    ordered = sorted(numbers)
    middle, is_odd = divmod(len(ordered), 2)
    return ordered[middle] if is_odd else (ordered[middle - 1] + ordered[middle]) / 2
    # END SOLUTION
