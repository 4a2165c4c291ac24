//! Each task's share of the work, for codes that can divide their domain unevenly.

use crate::{Machine, Placement};

/// Line i holds the share of task i.
pub fn write_list(machine: &Machine, placement: &Placement) -> Vec<u8> {
    placement.shares(machine).iter().flat_map(|share| format!("{share}\n").into_bytes()).collect()
}

/// The file that `gpmetis -tpwgts` reads: `part = share` on each line, where part i is for task i.
pub fn write_metis(machine: &Machine, placement: &Placement) -> Vec<u8> {
    let shares = placement.shares(machine).into_iter().enumerate();
    shares.flat_map(|(task, share)| format!("{task} = {share}\n").into_bytes()).collect()
}
