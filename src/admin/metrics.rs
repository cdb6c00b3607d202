//! The server's metrics, in Prometheus's text format.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use prometheus::TextEncoder;
use prometheus::proto::{Bucket, Counter, Gauge, Histogram, LabelPair, Metric, MetricFamily, MetricType};

use super::backups::BackupWriter;
use crate::actors::{DurationHistogram, Router, ZoneStats};
use crate::cluster::{HealthFault, Node};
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
        let mut families = MetricFamilies::default();
        self.add_zones(&mut families);
        self.add_server(&mut families);
        if let Some(node) = self.router.node() {
            add_node(node, &mut families);
        }
        TextEncoder::new().encode_to_string(&families.0).expect("every family has a name and a sample")
    }

    fn add_zones(&self, families: &mut MetricFamilies) {
        let [zones, removed_zones] = self.router.gauges().zones_and_removed();
        let load = self.router.gauges().load();
        // Read the world after the gauges, so that it has every map that they have.
        let world = self.router.running_world().world();
        let zone_label = |zone: ZoneId| with_label("zone", &world.zones.name(zone));
        // All the instances of a map share its series, whose number would otherwise have no bound.
        let mut series = BTreeMap::<_, ZoneSeries>::new();
        for (zone, stats) in &zones {
            let name = if zone.space.instance.is_some() {
                world.zones.name_in_all_instances(*zone)
            } else {
                world.zones.name(*zone)
            };
            series.entry(name).or_default().add(stats, load.zones.get(zone).copied().unwrap_or(0.0));
        }
        for (zone, stats) in &removed_zones {
            series.entry(world.zones.name_in_all_instances(*zone)).or_default().add(stats, 0.0);
        }
        let zones: Vec<_> =
            series.into_iter().map(|(name, series)| (with_label("zone", &name), series)).collect();
        let per_zone = |read: fn(&ZoneSeries) -> f64| {
            zones.iter().map(move |(zone, series)| (zone.clone(), read(series)))
        };

        families.add_values(
            "zone_load",
            "The share of one thread's time that a zone takes.",
            per_zone(|it| it.load.into()),
        );
        let hubs =
            load.hubs.iter().map(|(hub, load)| (with_label("hub", &hub.to_string()), f64::from(*load)));
        families.add_values("hub_load", "The share of its thread's time that a hub takes.", hubs);
        let ticks = zones.iter().map(|(zone, gauge)| (zone.clone(), gauge.totals.ticks));
        families.add_histograms("zone_tick_seconds", "How long a zone's ticks take.", ticks);
        families.add_values(
            "zone_entities",
            "Players, NPCs and piles in a zone.",
            per_zone(|it| it.entities as f64),
        );
        families.add_values("zone_players", "Players in a zone.", per_zone(|it| it.players as f64));
        let soft_caps =
            world.zone_settings.soft_caps.iter().map(|(zone, cap)| (zone_label(*zone), f64::from(*cap)));
        families.add_values(
            "zone_soft_cap",
            "The players at which a zone takes no new characters.",
            soft_caps,
        );
        families.add_values(
            "zone_handovers_total",
            "Players that a zone has taken over.",
            per_zone(|it| it.totals.handovers as f64),
        );
        families.add_values(
            "zone_queue",
            "Commands that were waiting for a zone's last tick.",
            per_zone(|it| it.queued_commands as f64),
        );
    }

    fn add_server(&self, families: &mut MetricFamilies) {
        let gauges = self.router.gauges();
        let store_queue = gauges.store_queue.load(Relaxed).max(0);
        families.add_value("store_queue", "Requests that are waiting for the store.", store_queue as f64);
        let commits = [(Metric::default(), *gauges.commits())];
        families.add_histograms(
            "commit_seconds",
            "How long the store takes over a group of requests.",
            commits,
        );
        families.add_value(
            "instances",
            "Open instances. In a cluster only the steward counts them.",
            load(&gauges.open_instances),
        );
        families.add_value(
            "instance_zones",
            "Zones of instances that are in memory.",
            self.router.running_world().instance_zones().len() as f64,
        );
        let moves = [("threads", &gauges.thread_moves), ("nodes", &gauges.node_moves)];
        families.add_values(
            "zone_moves_total",
            "Zones that have been moved because of their load.",
            moves.map(|(between, count)| (with_label("between", between), load(count))),
        );
        let jobs = *gauges.jobs();
        let outcomes = [("done", jobs.done), ("failed", jobs.failed), ("set_aside", jobs.set_aside)];
        families.add_values(
            "jobs_total",
            "Runs of jobs, by how they ended.",
            outcomes.map(|(outcome, count)| (with_label("outcome", outcome), count as f64)),
        );
        families.add_value(
            "webhook_failures_total",
            "Posts to webhooks that have failed.",
            load(&gauges.failed_webhook_posts),
        );
        if let Some(age) = self.backups.newest_age() {
            families.add_value("backup_age_seconds", "The age of the newest backup.", age.as_secs() as f64);
        }
        families.add_value(
            "backup_overdue",
            "1 if this server should have made a backup by now, and has not.",
            self.backups.is_overdue().into(),
        );
        families.add_value(
            "backup_failures_total",
            "Backups that could not be made.",
            load(&gauges.failed_backups),
        );
        families.add_value(
            "log_lines_dropped_total",
            "Lines of the log that were dropped, because nothing was reading it.",
            load(&self.dropped_log_lines),
        );
        if let Ok(bytes) = fs4::available_space(&self.data_directory) {
            families.add_value("disk_free_bytes", "Room on the disk of the data directory.", bytes as f64);
        }
        families.add_value("connections", "Open connections.", gauges.connections.load(Relaxed) as f64);
        families.add_value(
            "sent_bytes_total",
            "Bytes sent to players, before any WebSocket framing or JSON.",
            load(&gauges.sent_bytes),
        );
        let disconnects = gauges.disconnects().clone();
        families.add_values(
            "disconnects_total",
            "Connections that have ended.",
            disconnects.into_iter().map(|(reason, count)| (with_label("reason", reason), count as f64)),
        );
    }
}

fn add_node(node: &Node, families: &mut MetricFamilies) {
    let cluster_map = node.cluster_map();
    let traffic = &node.traffic;
    let zones = cluster_map.zones_of(node.id).count();
    families.add_value("nodes", "Nodes in the cluster.", cluster_map.nodes.len() as f64);
    families.add_value("node_zones", "Zones that this node has, awake or not.", zones as f64);
    families.add_value(
        "node_steward",
        "1 if this node runs the store and the directory.",
        node.is_leader().into(),
    );
    families.add_value("node_in_touch", "1 if this node can renew its lease.", node.can_renew_lease().into());
    families.add_value("node_sent_bytes_total", "Bytes sent to other nodes.", load(&traffic.sent_bytes));
    families.add_value(
        "node_sent_frames_total",
        "NATS messages sent to other nodes.",
        load(&traffic.sent_frames),
    );
    families.add_value(
        "node_received_bytes_total",
        "Bytes received from other nodes.",
        load(&traffic.received_bytes),
    );
    let fault = node.fault();
    families.add_values(
        "node_fault",
        "1 for the reason why this node cannot serve players.",
        HealthFault::ALL.map(|cause| (with_label("cause", cause.label()), f64::from(fault == Some(cause)))),
    );
}

/// The values of one zone, or the sums over one square of all a map's instances.
#[derive(Default)]
struct ZoneSeries {
    totals: ZoneStats,
    entities: usize,
    players: usize,
    queued_commands: usize,
    load: f32,
}

impl ZoneSeries {
    fn add(&mut self, stats: &ZoneStats, load: f32) {
        let entities = stats.snapshot.as_ref().map_or(&[][..], |snapshot| snapshot.entities());
        self.totals.add_totals(stats);
        self.entities += entities.len();
        self.players += entities.iter().filter(|it| it.entity.is_player()).count();
        self.queued_commands += stats.queued_commands;
        self.load += load;
    }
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
struct MetricFamilies(Vec<MetricFamily>);

impl MetricFamilies {
    fn add_value(&mut self, name: &str, help: &str, value: f64) {
        self.add_values(name, help, [(Metric::default(), value)]);
    }

    /// Adds a family of counters if the name ends in `_total`, and otherwise a family of gauges.
    fn add_values(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (Metric, f64)>) {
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
        self.add_family(
            name,
            help,
            if is_counter { MetricType::COUNTER } else { MetricType::GAUGE },
            metrics,
        );
    }

    fn add_histograms(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (Metric, DurationHistogram)>,
    ) {
        let mut metrics = Vec::new();
        for (mut metric, durations) in samples {
            let mut buckets = Vec::new();
            for (bound_ms, count) in
                DurationHistogram::BUCKET_BOUNDS_MS.into_iter().zip(durations.bucket_counts)
            {
                let mut bucket = Bucket::default();
                bucket.set_upper_bound(bound_ms as f64 / 1000.0);
                bucket.set_cumulative_count(count);
                buckets.push(bucket);
            }
            let mut histogram = Histogram::default();
            histogram.set_bucket(buckets);
            histogram.set_sample_sum(durations.total.as_secs_f64());
            histogram.set_sample_count(durations.count);
            metric.set_histogram(histogram);
            metrics.push(metric);
        }
        self.add_family(name, help, MetricType::HISTOGRAM, metrics);
    }

    fn add_family(&mut self, name: &str, help: &str, kind: MetricType, metrics: Vec<Metric>) {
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
