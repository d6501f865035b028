import os

# No test, and no process that one starts, reads or fills the user's cache.
os.environ["SYMBOLIC_NO_CACHE"] = "1"
