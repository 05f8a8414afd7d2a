//! Columns go into their table as they arrive, in any order. Sorting them first would take a copy
//! of them all, here or on the server's disk.

use ivd_catalog::model::Column;

/// Inserts a column by its `place`. `places` has those of the others, and stays sorted.
pub fn insert<T: Ord>(columns: &mut Vec<Column>, places: &mut Vec<T>, place: T, column: Column) {
    // Columns are most of a load's memory, and doubling would waste a third of it.
    if columns.len() == columns.capacity() {
        columns.reserve_exact(columns.len() / 8 + 2);
    }
    let rank = places.partition_point(|before| *before <= place);
    places.insert(rank, place);
    columns.insert(rank, column);
}
