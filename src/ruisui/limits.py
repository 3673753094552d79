"""Limits on input, set above real use. Input past one is refused before memory is taken for it."""

MAX_TOKEN_LENGTH = 10_000  # characters
MAX_VOCABULARY = 100_000_000
MAX_DIMENSION = 16_384
MAX_WINDOW = 1_000
MAX_NEGATIVE = 1_000
MAX_THREADS = 1_024
MAX_WORKERS = 256  # of a cluster, whose every pair exchanges rows
MAX_EPOCHS = 100_000
MAX_RANKING_INPUTS = 32_768  # numbers in a window of the ranking network; the paper's has 550
MAX_IMPORTED_NGRAM = 100  # characters, in a fastText model
MAX_CELL_LENGTH = 1 << 28  # characters, in a table
MAX_JSON_LENGTH = 1 << 28  # characters, in a file that is one JSON value and so cannot be streamed
MAX_QUESTIONS = 10_000_000  # made from one list of pairs; all of BATS makes 98,000
MAX_MAPPED_WORDS = 100_000  # on a report's map
MAX_NEIGHBOURS = 100  # among which a synonym may stand

MAX_EQUATION_LENGTH = 300  # characters, in each string of an analogy to solve
MAX_STEM = 100  # characters that clustered pairs must share
MAX_CANDIDATES = 200_000_000  # pairs of pairs that make the same change. This many give a gigabyte or two of clusters
MAX_GROUP = 40_000  # pairs that make one change. Their links take 400 MB
MAX_PAIRS_AT_ONCE = 40_000_000  # in one step of clustering

MAX_ORDER = 32  # of a language model
MAX_TOKENS = MAX_NGRAMS = 2_000_000_000  # a language model numbers both in 32 bits
MAX_ARPA_LINE_BYTES = 1 << 22
MAX_LOG = 99.0  # the size of a log probability or back-off weight; ARPA writes -99 for zero
MAX_LAYERS = 16  # of a neural language model
MAX_CACHE = 4_096  # words
MAX_WEIGHTS = 200_000_000  # outside the word vectors

MAX_TAGS = 4_000  # of one tagging task; the time for each word grows with their square
MAX_ROLE_DISTANCE = 100  # words from a predicate. Beyond that, no role is sought

MAX_SENTENCE_TOKENS = 2_500  # two of this length have a distance matrix of 100 MB
MAX_SENTENCE_LENGTH = 50_000  # characters. Each is compared with each of the other sentence's
MAX_LABELS = 1_000  # of a classifier
MAX_HEAT_MAPS = 200  # on a page, each of about 2,000 cells

MAX_KEY_BYTES = 4 * MAX_TOKEN_LENGTH
MAX_VECTOR_LINE_BYTES = MAX_KEY_BYTES + 64 * MAX_DIMENSION
