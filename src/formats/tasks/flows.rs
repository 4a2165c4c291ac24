//! Reads a flow from each row of a table, on all threads.

use crate::formats::table::{Row, Rows};
use crate::graph::Flow;
use crate::{Result, parallel};

/// The flows of some rows.
pub(super) struct Flows {
    pub list: Vec<Flow>,
    /// One more than the highest task named.
    pub tasks: usize,
}

/// Each piece fills its own stretch of one list. `flow` gives `None` for a row to pass over.
pub(super) fn read(rows: &Rows, flow: impl Fn(&Row) -> Result<Option<Flow>> + Sync) -> Result<Flows> {
    let pieces = rows.pieces();
    let room = parallel::map(&pieces, Rows::most);
    let mut list = parallel::filled(room.iter().sum(), Flow::NONE);
    let filled =
        parallel::map(pieces.iter().zip(parallel::split(&mut list, room.iter().copied())), |(rows, stretch)| {
            let (mut count, mut tasks) = (0, 0);
            rows.for_each(|row| {
                if let Some(flow) = flow(row)? {
                    stretch[count] = flow;
                    (count, tasks) = (count + 1, tasks.max(flow.source.max(flow.target) as usize + 1));
                }
                Ok(())
            })?;
            Result::<_>::Ok((count, tasks))
        });
    let (mut start, mut kept, mut tasks) = (0, 0, 0);
    for (filled, room) in filled.into_iter().zip(room) {
        let (count, named) = filled?;
        if kept < start {
            list.copy_within(start..start + count, kept);
        }
        (start, kept, tasks) = (start + room, kept + count, tasks.max(named));
    }
    list.truncate(kept);
    Ok(Flows { list, tasks })
}
