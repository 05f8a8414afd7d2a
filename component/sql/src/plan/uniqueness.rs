//! The columns in which no two rows of a source agree.

use super::{ExprId, ExprKind, Literal, Plan, Query, QueryKind, SourceId, SourceKind};
use crate::Schema;

impl Plan {
    /// Each key as places in the source's columns. An empty key means that it has one row at most.
    ///
    /// A query has the keys that it makes itself, and those of its one source that it hands on.
    pub fn unique_keys(&self, mut source: SourceId, schema: &dyn Schema) -> Vec<Vec<usize>> {
        let mut around = Vec::new();
        let mut keys = loop {
            match &self[source].kind {
                SourceKind::Table(table) => {
                    let columns = &self[source].columns;
                    let place = |name: &String| columns.iter().position(|it| *it.name == **name);
                    let keys = schema.unique_keys(table.id).into_iter();
                    break keys.filter_map(|key| key.columns.iter().map(place).collect()).collect();
                }
                SourceKind::Query(id) => match (&self[*id], &self[*id].sources[..]) {
                    (query, [only]) if !query.is_grouped() => {
                        around.push((query, *only));
                        source = *only;
                    }
                    (query, _) => break self.own_keys(query),
                },
                _ => break Vec::new(),
            }
        };
        for (query, source) in around.into_iter().rev() {
            let output = |place: &usize| {
                let columns = query.outputs.iter().map(|output| self.column(output.value?));
                columns
                    .into_iter()
                    .position(|it| it.is_some_and(|it| (it.source, it.place) == (source, *place)))
            };
            keys = keys.iter().filter_map(|key| key.iter().map(output).collect()).collect();
            keys.extend(self.own_keys(query));
            keys.sort();
            keys.dedup();
        }
        keys
    }

    /// The keys that a query makes by GROUP BY, DISTINCT or `LIMIT 1`, as places in its outputs.
    pub fn own_keys(&self, query: &Query) -> Vec<Vec<usize>> {
        let is_one =
            |count: ExprId| self[count].kind == ExprKind::Literal(Literal::Number("1".into()));
        let has_one_row = match &query.kind {
            QueryKind::Select if query.sources.is_empty() => true,
            QueryKind::Values(rows) => rows.len() == 1,
            _ => query.is_grouped() && query.group_by.is_none(),
        };
        if has_one_row || query.limit.is_some_and(is_one) {
            return vec![Vec::new()];
        }
        let place = |key: &ExprId| {
            let is_key = |value: ExprId| self[value].fingerprint == self[*key].fingerprint;
            query.outputs.iter().position(|output| output.value.is_some_and(is_key))
        };
        let grouped = query.group_by.as_ref().filter(|_| !query.has_grouping_sets);
        let lists = grouped.into_iter().chain(Some(&query.distinct_on).filter(|it| !it.is_empty()));
        let whole = query.width().filter(|_| query.is_distinct).map(|width| (0..width).collect());
        lists.filter_map(|keys| keys.iter().map(place).collect()).chain(whole).collect()
    }
}
