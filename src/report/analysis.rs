//! Spectra, cuts, clusters and centralities as tables.

use std::iter::once;

use itertools::Itertools;

use crate::analysis::{Centrality, Clustering, Cut, Cuts, Hub, Spectrum, Vertex};
use crate::text::{amount, clipped, columns, counted, labelled, percent, ranges};

/// The characters of a list of members that a table shows.
const MEMBERS_WIDTH: usize = 72;

/// The eigenvalues, the Cheeger bounds, and the first `top` vertices' ρ, potential and Fiedler entry.
pub fn spectrum(spectrum: &Spectrum, top: usize) -> String {
    let operator = spectrum.laplacian.map_or("L + the supplied potential".into(), |name| format!("{name} Laplacian"));
    let mut lines = vec![("operator", operator), ("eigenvalues", spectrum.eigenvalues.iter().map(precise).join("  "))];
    lines.extend(spectrum.cheeger.map(|bounds| {
        let [lower, sweep, upper] = [bounds.lower, bounds.sweep, bounds.upper].map(amount);
        ("Cheeger", format!("{lower} <= least ratio <= {sweep} (best sweep) <= {upper}"))
    }));
    let row = |i: usize| {
        let fiedler = spectrum.fiedler.get(i).map_or("-".into(), precise);
        [spectrum.vertices[i].to_string(), amount(spectrum.rho[i]), precise(&spectrum.potential[i]), fiedler]
    };
    let n = spectrum.vertices.len();
    heading(lines) + &columns(["vertex", "rho", "potential", "fiedler"], (0..n.min(top)).map(row)) + &left_out(n, top)
}

/// One row for each cut.
pub fn cuts(cuts: &Cuts) -> String {
    let Cuts { sign, median, gap, sweep, minimum, st, .. } = cuts;
    let all = [("sign", sign), ("median", median), ("gap", gap), ("sweep", sweep), ("minimum", minimum)];
    let row = |(name, cut): (&str, &Cut)| {
        let sizes = format!("{} / {}", cut.sizes[0], cut.sizes[1]);
        [name.into(), amount(cut.cut), amount(cut.ratio), sizes, members(cut.side.iter())]
    };
    let rows = all.into_iter().chain(st.iter().map(|cut| ("s-t", cut))).map(row);
    heading([("Fiedler", precise(&cuts.fiedler_value))]) + &columns(["method", "cut", "ratio", "sizes", "side"], rows)
}

/// One row for each of the first `top` clusters.
pub fn clustering(clustering: &Clustering, top: usize) -> String {
    let Clustering { k, dimensions, laplacian, sizes, .. } = clustering;
    let method = format!("{k}, from {} of the {laplacian} Laplacian", counted(*dimensions, "dimension"));
    let mut lines = vec![("clusters", method), ("cut", amount(clustering.cut))];
    lines.push(("eigenvalues", clustering.eigenvalues.iter().take(top).map(|&value| amount(value)).join("  ")));
    lines.extend(clustering.ari.map(|ari| ("ARI", format!("{ari:.3}"))));
    let groups = clustering.labels.iter().map(|&label| label as usize).zip(&clustering.vertices).into_group_map();
    let row = |label: usize| [label.to_string(), amount(sizes[label] as f64), members(groups[&label].iter().copied())];
    heading(lines) + &columns(["cluster", "size", "members"], (0..top.min(*k)).map(row)) + &left_out(*k, top)
}

/// The `top` vertices by the last score, which is PageRank unless that was left out.
pub fn centrality(centrality: &Centrality, top: usize) -> String {
    let (names, lists): (Vec<_>, Vec<_>) = centrality.scores().map(|(name, list)| (name.to_string(), list)).unzip();
    // In single precision, so that vertices that differ only by rounding stay in their order.
    let key = |i: usize| lists.last().map_or(0.0, |list| list[i] as f32);
    let order = (0..centrality.vertices.len())
        .k_smallest_by(top.min(centrality.vertices.len()), |&a, &b| key(b).total_cmp(&key(a)).then(a.cmp(&b)));
    let row = |i: usize| once(centrality.vertices[i].to_string()).chain(lists.iter().map(move |list| amount(list[i])));
    columns(once("vertex".into()).chain(names), order.map(row)) + &left_out(centrality.vertices.len(), top)
}

/// The hubs in a line, if there are any.
pub(super) fn hubs(hubs: &[Hub]) -> Option<String> {
    let named = hubs.iter().map(|hub| format!("{} ({})", hub.task, percent(hub.share))).join(", ");
    (!hubs.is_empty()).then(|| format!("{named} of all traffic"))
}

/// The lines above a table.
fn heading<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    labelled(13, lines) + "\n"
}

fn precise(value: &f64) -> String {
    if *value == 0.0 || (1e-3..1e6).contains(&value.abs()) { format!("{value:.6}") } else { format!("{value:.4e}") }
}

fn members<'a>(vertices: impl Iterator<Item = &'a Vertex> + Clone) -> String {
    let number = |vertex: &Vertex| {
        vertex.to_string().parse().ok().filter(|number: &u32| number.to_string() == vertex.to_string())
    };
    let all = match vertices.clone().map(number).collect::<Option<Vec<u32>>>() {
        Some(numbers) => ranges(numbers),
        None => vertices.take(MEMBERS_WIDTH).join(","),
    };
    clipped(all, MEMBERS_WIDTH)
}

fn left_out(count: usize, top: usize) -> String {
    if count > top {
        format!("... and {} more (see --top, or --format json)\n", amount((count - top) as f64))
    } else {
        String::new()
    }
}
