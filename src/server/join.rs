//! Joining a cluster as one of its nodes.

use super::{Cluster, Config, ServeError};
use crate::cluster::{JoinRequest, Membership, WorldSummary};
use crate::content::{Content, WorldManifest};

/// Joins the cluster. Also returns the content, with its maps and content version numbered as the cluster numbers them.
pub fn join_cluster(
    content: Content,
    cluster: &Cluster,
    config: &Config,
) -> Result<(Content, Membership), ServeError> {
    let Cluster { node, nats, postgres } = cluster;
    let data = &config.data;
    let name = node.parse().map_err(ServeError::Config)?;
    if data.join("FORMAT").exists() {
        return Err(ServeError::Config(format!(
            "{} holds a single server's data, which a node would not use; give it another --data, and move the data with \
             `marchland backup` and `marchland restore --postgres`",
            data.display()
        )));
    }
    let hub_count = config.threads.get();
    let summary = WorldSummary::of(&content.world);
    let membership = Membership::join(JoinRequest { name, nats, postgres, hub_count, summary })
        .map_err(ServeError::Cluster)?;
    let manifest = membership.node.cluster_map().world.clone();
    match content.with_numbering_of(&manifest) {
        Ok(content) if WorldManifest::of(&content.world) == manifest => Ok((content, membership)),
        _ => Err(ServeError::Cluster("the world's files changed while this node was starting".into())),
    }
}
