//! One stretch of a long list.

/// Which rows to return.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How many to skip.
    pub offset: usize,
    /// How many at most.
    pub limit: usize,
}

/// The rows of a [`Window`].
#[derive(Debug)]
pub struct Page<Row> {
    /// Those in the window.
    pub rows: Vec<Row>,
    /// How many there are in all.
    pub total: u32,
}

impl Window {
    pub(crate) fn page<Item, Row>(self, all: &[Item], row: impl FnMut(&Item) -> Row) -> Page<Row> {
        let rows = all.iter().skip(self.offset).take(self.limit).map(row).collect();
        Page { rows, total: all.len() as u32 }
    }
}
