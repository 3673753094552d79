"""Limits on sentences, set above real use."""

MAX_SENTENCE_TOKENS = 2_500  # two of this length have a distance matrix of 100 MB
MAX_LABELS = 1_000
MAX_HEAT_MAPS = 200  # on a page, each of about 2,000 cells
