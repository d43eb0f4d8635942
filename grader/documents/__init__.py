"""A student's file as a page can show it. Only `converter` is to be asked for one: it applies the limits."""
