//! `/metrics`, in Prometheus's text format.

use std::fmt::{Display, Write};
use std::sync::atomic::Ordering::Relaxed;

use super::Operator;
use crate::actors::{Timing, ZoneGauge};
use crate::cluster::{Fault, Node};
use crate::model::ZoneId;

impl Operator {
    pub(crate) fn metrics(&self) -> String {
        let mut page = Page::default();
        describe_zones(self, &mut page);
        describe_server(self, &mut page);
        self.router.node().into_iter().for_each(|node| describe_node(node, &mut page));
        page.0
    }
}

fn describe_zones(operator: &Operator, page: &mut Page) {
    let zones = operator.router.gauges().zones().clone().into_iter();
    // After the gauges, so that it has every map that they do.
    let world = operator.world();
    let named = |zone: ZoneId| label("zone", &world.zone_name(zone));
    let zones: Vec<_> = zones.map(|(zone, gauge)| (named(zone), gauge)).collect();
    let each =
        |read: fn(&ZoneGauge) -> u64| zones.iter().map(move |(zone, gauge)| (zone.clone(), read(gauge)));

    page.histograms(
        "zone_tick_seconds",
        "How long a zone's ticks take.",
        zones.iter().map(|(zone, it)| (format!("{zone},"), it.ticks)),
    );
    page.family("zone_entities", "Players, NPCs and piles in a zone.", each(|it| count(it, false)));
    page.family("zone_players", "Players in a zone.", each(|it| count(it, true)));
    let soft_caps = world.zoning.soft_caps.iter().map(|(zone, cap)| (named(*zone), cap));
    page.family("zone_soft_cap", "The players at which a zone takes no new characters.", soft_caps);
    page.family("zone_handovers_total", "Players that a zone has taken over.", each(|it| it.handovers));
    page.family(
        "zone_queue",
        "Commands that were waiting for a zone's last tick.",
        each(|it| it.commands as u64),
    );
}

fn describe_server(operator: &Operator, page: &mut Page) {
    let gauges = operator.router.gauges();
    page.single(
        "store_queue",
        "Requests that are waiting for the store.",
        Some(gauges.store_queue.load(Relaxed).max(0)),
    );
    page.histograms(
        "commit_seconds",
        "How long the store takes over a group of requests.",
        [(String::new(), *gauges.commits())],
    );
    page.single(
        "backup_age_seconds",
        "The age of the newest backup.",
        operator.backup_age().map(|age| age.as_secs()),
    );
    page.single(
        "backup_overdue",
        "1 if this server should have made a backup by now, and has not.",
        Some(u8::from(operator.is_backup_overdue())),
    );
    page.single(
        "backup_failures_total",
        "Backups that could not be made.",
        Some(gauges.failed_backups.load(Relaxed)),
    );
    page.single(
        "log_lines_dropped_total",
        "Lines of the log that were dropped, because nothing was reading it.",
        Some(operator.config.dropped_log_lines.load(Relaxed)),
    );
    page.single(
        "disk_free_bytes",
        "Room on the disk of the data directory.",
        fs4::available_space(&operator.config.data).ok(),
    );
    page.single("connections", "Open connections.", Some(gauges.connections.load(Relaxed)));
    page.single(
        "sent_bytes_total",
        "Bytes sent to players, before any WebSocket framing or JSON.",
        Some(gauges.sent_bytes.load(Relaxed)),
    );
    let disconnects = gauges.disconnects().clone().into_iter();
    page.family(
        "disconnects_total",
        "Connections that have ended.",
        disconnects.map(|(why, count)| (label("reason", why), count)),
    );
}

fn describe_node(node: &Node, page: &mut Page) {
    let (cluster_map, traffic) = (node.cluster_map(), &node.traffic);
    for (name, help, value) in [
        ("nodes", "Nodes in the cluster.", cluster_map.nodes.len() as u64),
        (
            "node_zones",
            "Zones that this node has, awake or not.",
            cluster_map.zones_of(node.id).count() as u64,
        ),
        ("node_steward", "1 if this node runs the store and the directory.", node.is_leader().into()),
        ("node_in_touch", "1 if this node can renew its lease.", node.is_in_touch().into()),
        ("node_sent_bytes_total", "Bytes sent to other nodes.", traffic.sent_bytes.load(Relaxed)),
        ("node_sent_frames_total", "NATS messages sent to other nodes.", traffic.sent_frames.load(Relaxed)),
        (
            "node_received_bytes_total",
            "Bytes received from other nodes.",
            traffic.received_bytes.load(Relaxed),
        ),
    ] {
        page.single(name, help, Some(value));
    }
    let fault = node.fault();
    page.family(
        "node_fault",
        "1 for the reason why this node cannot serve players.",
        Fault::ALL.map(|cause| (label("cause", cause.label()), u8::from(fault == Some(cause)))),
    );
}

fn count(gauge: &ZoneGauge, only_players: bool) -> u64 {
    let entities = gauge.snapshot.iter().flat_map(|snapshot| snapshot.entities());
    entities.filter(|it| !only_players || it.entity.is_player()).count() as u64
}

fn label(name: &str, value: &str) -> String {
    format!("{name}=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn single(&mut self, name: &str, help: &str, value: Option<impl Display>) {
        self.family(name, help, value.map(|value| (String::new(), value)));
    }

    fn family(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) {
        self.heading(name, help, if name.ends_with("_total") { "counter" } else { "gauge" });
        samples.into_iter().for_each(|(labels, value)| self.sample(name, &labels, value));
    }

    /// Any labels end in a comma.
    fn histograms(&mut self, name: &str, help: &str, timings: impl IntoIterator<Item = (String, Timing)>) {
        self.heading(name, help, "histogram");
        for (labels, Timing { count, total, within, .. }) in timings {
            let bounds = Timing::BOUNDS_MS.map(|ms| (ms as f64 / 1000.0).to_string());
            for (bound, count) in bounds.into_iter().zip(within).chain([("+Inf".into(), count)]) {
                self.sample(&format!("{name}_bucket"), &format!("{labels}le=\"{bound}\""), count);
            }
            self.sample(&format!("{name}_sum"), labels.trim_end_matches(','), total.as_secs_f64());
            self.sample(&format!("{name}_count"), labels.trim_end_matches(','), count);
        }
    }

    fn heading(&mut self, name: &str, help: &str, kind: &str) {
        writeln!(self.0, "# HELP marchland_{name} {help}\n# TYPE marchland_{name} {kind}")
            .expect("a String grows to fit");
    }

    fn sample(&mut self, name: &str, labels: &str, value: impl Display) {
        let labels = if labels.is_empty() { String::new() } else { format!("{{{labels}}}") };
        writeln!(self.0, "marchland_{name}{labels} {value}").expect("a String grows to fit");
    }
}
