//! The solver: recursive bisection of machine and tasks together, then refinement on the true cost.

mod grid;
mod launcher_order;
mod problem;

pub(crate) use launcher_order::{block_order, cyclic_order};
pub(crate) use problem::Problem;

/// The cheapest valid placement found, as each task's slot.
pub(crate) fn solve(problem: &Problem) -> Vec<u32> {
    let orders = [block_order(problem), cyclic_order(problem)].into_iter().filter(|slots| problem.admits(slots));
    let grid = match grid::place(problem) {
        Some(grid) if grid.compact => return grid.slots,
        grid => grid.map(|grid| grid.slots),
    };
    let cheapest = orders.chain(grid).min_by(|a, b| problem.cost(a).total_cmp(&problem.cost(b)));
    cheapest.unwrap_or_else(|| problem.limit.pack(problem.graph.loads(), problem.machine))
}
