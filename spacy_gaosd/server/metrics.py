"""Prometheus metrics. No label takes its value from a request."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

REQUESTS = Counter("gaosd_requests", "Requests answered.", ["protocol", "status"])
SECONDS = Histogram("gaosd_request_seconds", "From a request's start to its reply.", ["protocol"])
TEXTS = Counter("gaosd_texts", "Texts, by their status, or as flagged.", ["outcome"])
BATCH_TEXTS = Histogram(
    "gaosd_batch_texts", "Texts scored together.", buckets=[2**power for power in range(9)]
)


def report() -> bytes:
    """Return all the workers' metrics in Prometheus's format, whichever worker is asked."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)
