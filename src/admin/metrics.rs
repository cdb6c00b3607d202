//! The server's metrics, in Prometheus's text format.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use prometheus::TextEncoder;
use prometheus::proto::{Bucket, Counter, Gauge, Histogram, LabelPair, Metric, MetricFamily, MetricType};

use super::backups::BackupWriter;
use crate::actors::{Router, Timing, ZoneGauge};
use crate::cluster::{Fault, Node};
use crate::model::ZoneId;

pub struct Metrics {
    router: Router,
    backups: Arc<BackupWriter>,
    data_directory: PathBuf,
    dropped_log_lines: Arc<AtomicU64>,
}

impl Metrics {
    pub fn new(
        router: &Router,
        backups: Arc<BackupWriter>,
        data_directory: PathBuf,
        dropped_log_lines: Arc<AtomicU64>,
    ) -> Self {
        Self { router: router.clone(), backups, data_directory, dropped_log_lines }
    }

    pub fn render(&self) -> String {
        let mut families = Families::default();
        self.add_zones(&mut families);
        self.add_server(&mut families);
        if let Some(node) = self.router.node() {
            add_node(node, &mut families);
        }
        TextEncoder::new().encode_to_string(&families.0).expect("every family has a name and a sample")
    }

    fn add_zones(&self, families: &mut Families) {
        let zones = self.router.gauges().zones().clone();
        // Read the world after the gauges, so that it has every map that they have.
        let world = self.router.running_world().world();
        let labelled = |zone: ZoneId| with_label("zone", &world.zones.name(zone));
        let zones: Vec<_> = zones.into_iter().map(|(zone, gauge)| (labelled(zone), gauge)).collect();
        let each =
            |read: fn(&ZoneGauge) -> f64| zones.iter().map(move |(zone, gauge)| (zone.clone(), read(gauge)));

        let ticks = zones.iter().map(|(zone, gauge)| (zone.clone(), gauge.ticks));
        families.histograms("zone_tick_seconds", "How long a zone's ticks take.", ticks);
        families.values(
            "zone_entities",
            "Players, NPCs and piles in a zone.",
            each(|it| count_entities(it, false)),
        );
        families.values("zone_players", "Players in a zone.", each(|it| count_entities(it, true)));
        let soft_caps =
            world.zone_settings.soft_caps.iter().map(|(zone, cap)| (labelled(*zone), f64::from(*cap)));
        families.values("zone_soft_cap", "The players at which a zone takes no new characters.", soft_caps);
        families.values(
            "zone_handovers_total",
            "Players that a zone has taken over.",
            each(|it| it.handovers as f64),
        );
        families.values(
            "zone_queue",
            "Commands that were waiting for a zone's last tick.",
            each(|it| it.commands as f64),
        );
    }

    fn add_server(&self, families: &mut Families) {
        let gauges = self.router.gauges();
        let store_queue = gauges.store_queue.load(Relaxed).max(0);
        families.value("store_queue", "Requests that are waiting for the store.", store_queue as f64);
        let commits = [(Metric::default(), *gauges.commits())];
        families.histograms("commit_seconds", "How long the store takes over a group of requests.", commits);
        if let Some(age) = self.backups.newest_age() {
            families.value("backup_age_seconds", "The age of the newest backup.", age.as_secs() as f64);
        }
        families.value(
            "backup_overdue",
            "1 if this server should have made a backup by now, and has not.",
            self.backups.is_overdue().into(),
        );
        families.value(
            "backup_failures_total",
            "Backups that could not be made.",
            load(&gauges.failed_backups),
        );
        families.value(
            "log_lines_dropped_total",
            "Lines of the log that were dropped, because nothing was reading it.",
            load(&self.dropped_log_lines),
        );
        if let Ok(bytes) = fs4::available_space(&self.data_directory) {
            families.value("disk_free_bytes", "Room on the disk of the data directory.", bytes as f64);
        }
        families.value("connections", "Open connections.", gauges.connections.load(Relaxed) as f64);
        families.value(
            "sent_bytes_total",
            "Bytes sent to players, before any WebSocket framing or JSON.",
            load(&gauges.sent_bytes),
        );
        let disconnects = gauges.disconnects().clone();
        families.values(
            "disconnects_total",
            "Connections that have ended.",
            disconnects.into_iter().map(|(reason, count)| (with_label("reason", reason), count as f64)),
        );
    }
}

fn add_node(node: &Node, families: &mut Families) {
    let cluster_map = node.cluster_map();
    let traffic = &node.traffic;
    let zones = cluster_map.zones_of(node.id).count();
    families.value("nodes", "Nodes in the cluster.", cluster_map.nodes.len() as f64);
    families.value("node_zones", "Zones that this node has, awake or not.", zones as f64);
    families.value(
        "node_steward",
        "1 if this node runs the store and the directory.",
        node.is_leader().into(),
    );
    families.value("node_in_touch", "1 if this node can renew its lease.", node.is_in_touch().into());
    families.value("node_sent_bytes_total", "Bytes sent to other nodes.", load(&traffic.sent_bytes));
    families.value(
        "node_sent_frames_total",
        "NATS messages sent to other nodes.",
        load(&traffic.sent_frames),
    );
    families.value(
        "node_received_bytes_total",
        "Bytes received from other nodes.",
        load(&traffic.received_bytes),
    );
    let fault = node.fault();
    families.values(
        "node_fault",
        "1 for the reason why this node cannot serve players.",
        Fault::ALL.map(|cause| (with_label("cause", cause.label()), f64::from(fault == Some(cause)))),
    );
}

fn count_entities(gauge: &ZoneGauge, only_players: bool) -> f64 {
    let entities = gauge.snapshot.iter().flat_map(|snapshot| snapshot.entities());
    entities.filter(|it| !only_players || it.entity.is_player()).count() as f64
}

fn load(counter: &AtomicU64) -> f64 {
    counter.load(Relaxed) as f64
}

/// A metric that has one label, and no value yet.
fn with_label(name: &str, value: &str) -> Metric {
    let mut label = LabelPair::default();
    label.set_name(name.into());
    label.set_value(value.into());
    Metric::from_label(vec![label])
}

/// The metric families of one scrape. They are built from the actors' gauges, so no registry is kept.
#[derive(Default)]
struct Families(Vec<MetricFamily>);

impl Families {
    fn value(&mut self, name: &str, help: &str, value: f64) {
        self.values(name, help, [(Metric::default(), value)]);
    }

    /// Adds a family of counters if the name ends in `_total`, and otherwise a family of gauges.
    fn values(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (Metric, f64)>) {
        let is_counter = name.ends_with("_total");
        let mut metrics = Vec::new();
        for (mut metric, value) in samples {
            if is_counter {
                let mut counter = Counter::default();
                counter.set_value(value);
                metric.set_counter(counter);
            } else {
                let mut gauge = Gauge::default();
                gauge.set_value(value);
                metric.set_gauge(gauge);
            }
            metrics.push(metric);
        }
        self.add(name, help, if is_counter { MetricType::COUNTER } else { MetricType::GAUGE }, metrics);
    }

    fn histograms(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (Metric, Timing)>) {
        let mut metrics = Vec::new();
        for (mut metric, timing) in samples {
            let mut buckets = Vec::new();
            for (bound_ms, count) in Timing::BOUNDS_MS.into_iter().zip(timing.within) {
                let mut bucket = Bucket::default();
                bucket.set_upper_bound(bound_ms as f64 / 1000.0);
                bucket.set_cumulative_count(count);
                buckets.push(bucket);
            }
            let mut histogram = Histogram::default();
            histogram.set_bucket(buckets);
            histogram.set_sample_sum(timing.total.as_secs_f64());
            histogram.set_sample_count(timing.count);
            metric.set_histogram(histogram);
            metrics.push(metric);
        }
        self.add(name, help, MetricType::HISTOGRAM, metrics);
    }

    fn add(&mut self, name: &str, help: &str, kind: MetricType, metrics: Vec<Metric>) {
        // The encoder refuses a family without samples.
        if metrics.is_empty() {
            return;
        }
        let mut family = MetricFamily::default();
        family.set_name(format!("marchland_{name}"));
        family.set_help(help.into());
        family.set_field_type(kind);
        family.set_metric(metrics);
        self.0.push(family);
    }
}
