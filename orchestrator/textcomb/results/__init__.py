"""A finished job's data, and what can be asked of it."""

SIMILAR_COUNT = 10  # the documents that `similar` lists, unless asked for another number
PERIODS = ("day", "week", "month", "quarter", "year")  # of `trends`, from the shortest
