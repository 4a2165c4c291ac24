//! Thresholds of a vector, and the best cut among them.

use super::Pencil;

/// The vertices by ascending value, and then by index.
pub(crate) fn ascending(values: &[f64]) -> Vec<u32> {
    let mut keyed: Vec<(f64, u32)> = values.iter().copied().zip(0..).collect();
    keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    keyed.into_iter().map(|(_, vertex)| vertex).collect()
}

/// The length of the proper prefix of `order` with the least cut ÷ lighter side's mass, and that ratio.
pub(crate) fn best_ratio(pencil: &Pencil, order: &[u32]) -> (usize, f64) {
    let mut mass_after = vec![0.0; order.len()];
    for at in (1..order.len()).rev() {
        mass_after[at - 1] = mass_after[at] + pencil.mass[order[at] as usize];
    }
    let mut inside = vec![false; order.len()];
    let (mut cut, mut mass, mut best) = (0.0, 0.0, (1, f64::INFINITY, 1.0));
    for (at, &i) in order[..order.len() - 1].iter().enumerate() {
        inside[i as usize] = true;
        cut += pencil.row(i as usize).map(|(j, weight)| if inside[j] { -weight } else { weight }).sum::<f64>();
        mass += pencil.mass[i as usize];
        let lighter = mass_after[at].min(mass);
        if cut / lighter < best.1 {
            best = (at + 1, cut / lighter, lighter);
        }
    }
    // The running sum carries the rounding of heavy edges, so the winner is summed afresh.
    (best.0, pencil.cut(&members(order.len(), &order[..best.0])) / best.2)
}

/// For each of `n` vertices, whether it is in `side`.
pub(crate) fn members(n: usize, side: &[u32]) -> Vec<bool> {
    let mut inside = vec![false; n];
    side.iter().for_each(|&i| inside[i as usize] = true);
    inside
}
