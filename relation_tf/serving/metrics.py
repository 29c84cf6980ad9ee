"""What `/metrics` tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_OURS = "relation_tf"


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            f"{_OURS}_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            f"{_OURS}_request_seconds", "Time to an answer.", ["route"], registry=registry
        )
        self.batches = Histogram(
            f"{_OURS}_batch_examples",
            "Examples in each batch.",
            buckets=[4**power for power in range(6)],
            registry=registry,
        )
        self.queue = Gauge(f"{_OURS}_queue_examples", "Examples that wait.", registry=registry)
        self.version = Gauge(f"{_OURS}_model_version", "The live version.", registry=registry)
