//! What the loss of any one host or switch does to a cluster.

use itertools::Itertools;
use tracing::{info, info_span, warn};

use super::cluster::{Cluster, Member};
use super::timer::Timer;
use super::{Loss, LossKind, Outcome, Study};
use crate::Result;

/// Bounds the memory of the damaged clusters.
const LOSSES_AT_ONCE: usize = 64;
/// The work grows with the square of the hosts, and the cube of a torus's routers.
const MAX_HOSTS: usize = 4096;
const MAX_ROUTERS: usize = 512;

/// Each switch, and then each host.
pub(super) fn of(study: &Study, cluster: &Cluster, intact: &Outcome, timer: &mut Timer) -> Result<Vec<Loss>> {
    let option = &study.networks[cluster.network];
    let network = option.build(cluster.attachments());
    if cluster.members.len() > MAX_HOSTS || option.torus.is_some() && network.attachment_count() > MAX_ROUTERS {
        warn!("losses are left out, because the cluster has more than {MAX_HOSTS} hosts or {MAX_ROUTERS} routers");
        return Ok(Vec::new());
    }
    let keeping = |keep: &dyn Fn(&Member) -> bool| Cluster {
        members: cluster.members.iter().copied().filter(keep).collect(),
        ..*cluster
    };
    let without_switch = |switch: u32| {
        let damaged = match option.torus {
            Some(_) => Cluster { lost_router: Some(switch), ..keeping(&|member| member.attachment != switch) },
            None if switch < cluster.attachments() => keeping(&|member| member.attachment != switch),
            None => largest_leaf(study, cluster),
        };
        ((LossKind::Switch, network.attachment_name(switch)), damaged)
    };
    let without_host = |lost: &Member| {
        (
            (LossKind::Host, lost.name(study)),
            keeping(&|member| (member.kind, member.number) != (lost.kind, lost.number)),
        )
    };

    let _phase = info_span!("losses", total = network.attachment_count() + cluster.members.len()).entered();
    let switches = (0..network.attachment_count() as u32).map(without_switch);
    let mut losses = Vec::new();
    for batch in &switches.chain(cluster.members.iter().map(without_host)).chunks(LOSSES_AT_ONCE) {
        let (parts, damaged): (Vec<_>, Vec<_>) = batch.unzip();
        for ((kind, name), outcome) in parts.into_iter().zip(timer.outcomes(&damaged)?) {
            let ratio = |(after, before): (f64, f64)| if before > 0.0 { after / before } else { 1.0 };
            losses.push(Loss { kind, name, slowdown: outcome.seconds.zip(intact.seconds).map(ratio), outcome });
        }
        info!(advance = damaged.len());
    }
    Ok(losses)
}

/// Without the spine, jobs have to stay under one leaf.
fn largest_leaf(study: &Study, cluster: &Cluster) -> Cluster {
    let leaves = cluster.members.chunk_by(|a, b| a.attachment == b.attachment);
    let leaves = leaves.map(|members| Cluster { members: members.into(), ..*cluster });
    leaves.rev().max_by_key(|leaf| leaf.cores(study)).unwrap_or_else(|| cluster.clone())
}
