import os

# Two processes run the tests, and crawl if each also runs several threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
