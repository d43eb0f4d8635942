def is_leap(year: int) -> bool:
    """Whether February has 29 days. Raises ValueError for a year before 1."""
    # BEGIN SOLUTION
    if year < 1:
        raise ValueError("there is no such year")
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    # END SOLUTION
