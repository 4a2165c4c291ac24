//! Scaling curves: each job at its other sizes, on just enough nodes of one type.

use itertools::Itertools;
use tracing::{info, info_span};

use super::cluster::Order;
use super::timer::Timer;
use super::{NodeType, Scaling, ScalingCurve, ScalingPoint, Study, StudyJob};
use crate::machine::DeviceKind;
use crate::{Job, Options, Result};

/// A curve for each job that has sizes and each type of node, on the network option with this index.
pub(super) fn curves(study: &Study, network: usize, options: &Options) -> Result<Vec<ScalingCurve>> {
    let _phase = info_span!("scaling", total = study.jobs.iter().map(|job| job.sizes.len()).sum::<usize>()).entered();
    let jobs = study.jobs.iter().filter(|job| !job.sizes.is_empty());
    jobs.map(|job| curves_of(study, job, network, options)).flatten_ok().collect()
}

fn curves_of(study: &Study, job: &StudyJob, network: usize, options: &Options) -> Result<Vec<ScalingCurve>> {
    let curves = study.nodes.iter().map(|node| ScalingCurve {
        job: job.name.clone(),
        node: node.host.name.clone(),
        network: study.networks[network].name.clone(),
        points: Vec::new(),
    });
    let mut curves = curves.collect_vec();
    for size in job.sizes.iter().sorted_by_key(|size| size.graph.task_count()) {
        let ranks = size.graph.task_count();
        let enough = |kind: usize| {
            let mut counts = vec![0; study.nodes.len()];
            counts[kind] = hosts_needed(size, &study.nodes[kind]);
            Order { counts, network }
        };
        let orders = (0..study.nodes.len()).map(enough).collect_vec();
        let clusters = orders.iter().map(|order| order.cluster(study)).collect_vec();
        let outcomes = Timer::new(study, std::iter::once((job, size)), options).outcomes(&clusters)?;
        for ((curve, order), outcome) in curves.iter_mut().zip(orders).zip(outcomes) {
            let (hosts, price) = (order.hosts(), order.outlay(study).price);
            curve.points.push(ScalingPoint { ranks, hosts, price, speedup: None, efficiency: None, outcome });
        }
        info!(advance = 1);
    }
    curves.iter_mut().for_each(|curve| compare_with_first(&mut curve.points, job.scaling));
    Ok(curves)
}

/// Takes every task to ask for as many cores, bytes and GPUs as any does.
fn hosts_needed(job: &Job, node: &NodeType) -> u32 {
    let shape = &node.host.shape;
    let gpus = shape.devices.iter().filter(|device| device.kind == DeviceKind::Gpu).count() as u64;
    let fitting = job.constraints.iter().flat_map(|asked| {
        let amounts = [asked.cpus.map(u64::from), asked.memory, asked.gpus.map(u64::from)];
        let stocks = [node.cores() as u64, shape.memory.unwrap_or(u64::MAX), gpus];
        amounts.into_iter().zip(stocks).filter_map(|(amount, stock)| stock.checked_div(amount?))
    });
    (job.graph.task_count() as u64).div_ceil(fitting.fold(node.cores() as u64, u64::min).max(1)) as u32
}

fn compare_with_first(points: &mut [ScalingPoint], scaling: Scaling) {
    let mut first = None;
    for point in points {
        let Some(step) = point.outcome.jobs.first().map(|job| job.step_seconds).filter(|&step| step > 0.0) else {
            continue;
        };
        let (first_ranks, first_step) = *first.get_or_insert((point.ranks, step));
        let growth = point.ranks as f64 / first_ranks as f64;
        let speedup = first_step / step * if scaling == Scaling::Weak { growth } else { 1.0 };
        (point.speedup, point.efficiency) = (Some(speedup), Some(speedup / growth));
    }
}
