//! What `/metrics` and `/healthz` count, since the service's start. Nothing names a repository.

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub struct Metrics {
    pub deliveries: Counter,
    pub pull_request_deliveries: Counter,
    pub bad_signatures: Counter,
    pub last_delivery: Gauge,
    pub last_catch_up: Gauge,
    pub unfinished: Gauge,
    pub queue: Gauge,
    pub model_up: Gauge,
    pub jobs_done: Counter,
    pub jobs_failed: Counter,
    pub retries: Counter,
    pub reviews: Counter,
    pub findings: Counter,
    pub reading_seconds: Histogram,
    pub cache_bytes: Gauge<u64, AtomicU64>,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("proofmark");
        let reading_seconds = Histogram::new(exponential_buckets(1.0, 3.0, 8));
        registry.register("reading_seconds", "The model's time for a job", reading_seconds.clone());
        let all = &mut registry;
        Self {
            deliveries: add(all, "webhooks", "Webhooks with a good signature"),
            pull_request_deliveries: add(all, "pull_request_webhooks", "Those about pull requests"),
            bad_signatures: add(all, "bad_signatures", "Webhooks with a wrong signature"),
            last_delivery: add(all, "last_webhook_timestamp_seconds", "When the last one came"),
            last_catch_up: add(all, "last_catch_up_timestamp_seconds", "When the last one ended"),
            unfinished: add(all, "unfinished_pulls", "Pull requests with something left to do"),
            queue: add(all, "queued_jobs", "Jobs that the model has yet to finish"),
            model_up: add(all, "model_up", "1 while the model is ready or reading"),
            jobs_done: add(all, "jobs_done", "Jobs that ran their course"),
            jobs_failed: add(all, "jobs_failed", "Jobs that ended with an error status"),
            retries: add(all, "retries", "Looks that failed and were put off"),
            reviews: add(all, "reviews", "Reviews posted"),
            findings: add(all, "findings", "New findings in those reviews"),
            cache_bytes: add(all, "cache_bytes", "Size of the mirrors and caches"),
            reading_seconds,
            registry,
        }
    }

    pub fn encode(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}
