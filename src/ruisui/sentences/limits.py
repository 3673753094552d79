"""Limits on sentences, set above real use."""

MAX_SENTENCE_TOKENS = 2_500  # two of this length have a distance matrix of 100 MB
MAX_SENTENCE_LENGTH = 50_000  # characters. Each is compared with each of the other sentence's
MAX_LABELS = 1_000
MAX_HEAT_MAPS = 200  # on a page, each of about 2,000 cells
