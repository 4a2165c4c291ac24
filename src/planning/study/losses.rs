//! What the loss of any one host or switch does to a cluster.
//!
//! Leaves of a tree that hold the same hosts are interchangeable, and so are the routers of a torus that all do, and like
//! hosts on any of those. Only the last of such parts is really taken away; the others get its outcome, under their own names.

use std::collections::HashMap;

use itertools::Itertools;
use tracing::{info, info_span, warn};

use super::cluster::{Cluster, Member};
use super::timer::Timer;
use super::{Loss, LossKind, Outcome, Study};
use crate::Result;
use crate::machine::Network;

/// Bounds the memory of the damaged clusters.
const LOSSES_AT_ONCE: usize = 64;
/// Where no parts are interchangeable, the work grows with the square of the hosts, and the cube of a torus's routers.
const MAX_HOSTS: usize = 4096;
const MAX_ROUTERS: usize = 512;

/// A switch or router, or one of the hosts on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part {
    switch: u32,
    host: Option<usize>,
}

struct Parts<'a> {
    study: &'a Study,
    cluster: &'a Cluster,
    network: Network,
    /// The hosts on each switch.
    members: Vec<&'a [Member]>,
}

/// Each switch, and then each host.
pub(super) fn of(study: &Study, cluster: &Cluster, intact: &Outcome, timer: &mut Timer) -> Result<Vec<Loss>> {
    let network = study.networks[cluster.network].build(cluster.attachments());
    let (switches, is_tree) = (network.attachment_count(), matches!(network, Network::Switches(_)));
    let mut constraints = study.jobs.iter().flat_map(|entry| &entry.job.constraints);
    let are_named = constraints.any(|constraint| !constraint.hosts.is_empty());
    if (are_named || !is_tree) && cluster.members.len() > MAX_HOSTS || !is_tree && switches > MAX_ROUTERS {
        warn!("losses are left out, because the cluster has more than {MAX_HOSTS} hosts or {MAX_ROUTERS} routers");
        return Ok(Vec::new());
    }
    let mut members = cluster.members.chunk_by(|a, b| a.attachment == b.attachment).collect_vec();
    members.resize(switches, &[]);
    let hosts = (0..).zip(&members).flat_map(|(switch, on)| (0..on.len()).map(move |host| (switch, Some(host))));
    let all =
        (0..switches as u32).map(|switch| (switch, None)).chain(hosts).map(|(switch, host)| Part { switch, host });
    let all = all.collect_vec();
    // Hosts come type by type, so a switch whose first and last are alike holds one type.
    let filling =
        |on: &&[Member]| Some((on.first()?.kind, on.len())).filter(|&(kind, _)| on[on.len() - 1].kind == kind);
    let is_symmetric = is_tree || members.iter().map(filling).all_equal();
    let likeness = |&part: &Part| {
        let on = members[part.switch as usize];
        let switch = filling(&on).filter(|_| is_symmetric).ok_or(part.switch);
        (switch, part.host.map(|host| on[host].kind), are_named.then_some(part))
    };
    let stand_ins: HashMap<_, Part> = all.iter().map(|part| (likeness(part), *part)).collect();
    let stand_ins = all.iter().map(|part| stand_ins[&likeness(part)]).collect_vec();
    let (tried, parts) = (stand_ins.iter().copied().unique().collect_vec(), Parts { study, cluster, network, members });

    let _phase = info_span!("losses", total = tried.len()).entered();
    let mut outcomes = HashMap::new();
    for batch in tried.chunks(LOSSES_AT_ONCE) {
        outcomes
            .extend(batch.iter().zip(timer.outcomes(&batch.iter().map(|&part| parts.without(part)).collect_vec())?));
        info!(advance = batch.len());
    }
    let by_name: HashMap<String, Part> = all.iter().map(|&part| (parts.name(part), part)).collect();
    let loss = |(part, stand_in): (Part, Part)| {
        let rename = |name: &str| Some(parts.name(parts.image(*by_name.get(name)?, stand_in, part)));
        let outcome = renamed(outcomes[&stand_in].clone(), rename);
        let ratio = |(after, before): (f64, f64)| if before > 0.0 { after / before } else { 1.0 };
        let kind = if part.host.is_some() { LossKind::Host } else { LossKind::Switch };
        Loss { kind, name: parts.name(part), slowdown: outcome.seconds.zip(intact.seconds).map(ratio), outcome }
    };
    Ok(all.into_iter().zip(stand_ins).map(loss).collect())
}

impl Parts<'_> {
    fn name(&self, Part { switch, host }: Part) -> String {
        match host {
            Some(host) => self.members[switch as usize][host].name(self.study),
            None => self.network.attachment_name(switch),
        }
    }

    fn without(&self, Part { switch, host }: Part) -> Cluster {
        let (cluster, on) = (self.cluster, self.members[switch as usize]);
        let is_tree = matches!(self.network, Network::Switches(_));
        if is_tree && on.is_empty() {
            // Without the spine, jobs have to stay under one leaf.
            let leaves = self.members.iter().map(|&members| Cluster { members: members.into(), ..*cluster });
            return leaves.rev().max_by_key(|leaf| leaf.cores(self.study)).expect("there is a leaf");
        }
        let is_kept = |member: &Member| member.attachment != switch || host.is_some_and(|host| *member != on[host]);
        let members = cluster.members.iter().copied().filter(is_kept).collect();
        Cluster { members, lost_router: Some(switch).filter(|_| !is_tree && host.is_none()), ..*cluster }
    }

    /// Where `part` goes under a symmetry of the cluster that takes `from` to `to`.
    fn image(&self, part: Part, from: Part, to: Part) -> Part {
        let switch = match &self.network {
            Network::Grid { dims, .. } => {
                let (mut router, mut stride) = (0, 1);
                for dim in dims {
                    let [at, from, to] = [part, from, to].map(|part| part.switch / stride % dim);
                    router += (at + dim + to - from) % dim * stride;
                    stride *= dim;
                }
                router
            }
            _ => swapped(part.switch, from.switch, to.switch),
        };
        Part {
            switch,
            host: if part.switch == from.switch { swapped(part.host, from.host, to.host) } else { part.host },
        }
    }
}

fn swapped<T: PartialEq>(value: T, a: T, b: T) -> T {
    match value {
        _ if value == a => b,
        _ if value == b => a,
        _ => value,
    }
}

/// Each end of a bottleneck's name closes with a host or a switch, whose name may have spaces.
fn renamed(mut outcome: Outcome, rename: impl Fn(&str) -> Option<String>) -> Outcome {
    let rename_end = |end: &str| {
        let mut starts = std::iter::once(0).chain(end.match_indices(' ').map(|(space, _)| space + 1));
        starts.find_map(|start| Some(end[..start].to_owned() + &rename(&end[start..])?)).unwrap_or_else(|| end.into())
    };
    for bottleneck in outcome.jobs.iter_mut().map(|job| &mut job.bottleneck).chain(&mut outcome.bottleneck) {
        bottleneck.name = bottleneck.name.split(" -> ").map(rename_end).join(" -> ");
    }
    outcome
}
