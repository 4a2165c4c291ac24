//! Groups of vertices that are tied tightly enough to move as one on the next level of the multigrid.

use super::pencil::Pencil;

/// An edge is strong for a vertex if it weighs this share of the vertex's heaviest.
const STRONG: f64 = 0.5;
const FREE: u32 = u32::MAX;

/// Each vertex's aggregate, and the pencil of the aggregates. The graph is connected, so their number is at most half.
///
/// Every member hangs on its aggregate by an edge that is strong for it, so smoothing evens out what is left inside.
pub(super) fn coarsen(pencil: &Pencil) -> (Vec<u32>, Pencil) {
    let n = pencil.len();
    let strong: Vec<f64> =
        (0..n).map(|i| STRONG * pencil.row(i).fold(0.0, |most, (_, weight)| weight.max(most))).collect();
    let (mut aggregate_of, mut count) = (vec![FREE; n], 0);
    for root in 0..n {
        let is_taken = |(j, weight): (usize, f64)| weight >= strong[root] && aggregate_of[j] != FREE;
        if aggregate_of[root] != FREE || pencil.row(root).any(is_taken) {
            continue;
        }
        for (j, weight) in pencil.row(root) {
            if weight >= strong[j] && aggregate_of[j] == FREE {
                (aggregate_of[j], aggregate_of[root]) = (count, count);
            }
        }
        count += u32::from(aggregate_of[root] != FREE);
    }
    let seeded = aggregate_of.clone();
    for i in (0..n).filter(|&i| seeded[i] == FREE) {
        // A vertex with no strong edge to an aggregate has a neighbour with far heavier edges, so the walk ends.
        let mut at = i;
        while seeded[at] == FREE {
            let appeal = |&(j, weight): &(usize, f64)| (weight >= strong[at] && seeded[j] != FREE, weight.to_bits());
            at = pencil.row(at).max_by_key(appeal).map_or(at, |(j, _)| j);
        }
        aggregate_of[i] = seeded[at];
    }
    let coarse = pencil.merged(&aggregate_of, count as usize);
    (aggregate_of, coarse)
}
