"""What the service takes on. `docs/service.md` states these limits."""

LARGEST_BODY_BYTES = 1_000_000
LONGEST_QUESTION = 10_000  # In characters, as are the next two.
LONGEST_TERM = 1_000
LONGEST_TEXT = 500_000
MOST_RESULTS = 100
MOST_ITEMS = 256  # Of a list in a body.
MOST_ROWS = 10_000
MOST_QUERY_SECONDS = 30

MOST_WAITING = 64  # In each lane.
LARGEST_BATCH = 16
MOST_SECONDS = 120
