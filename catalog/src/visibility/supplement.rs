//! Takes what is hidden out of a [`Supplement`].

use super::hidden::Hidden;
use super::mentions::{Context, Syntax};
use crate::model::TABLE;
use crate::types::MULTIRANGE;
use crate::{Catalog, Supplement};
use std::collections::HashSet;

/// It names every field, so that a new one cannot pass unseen.
pub(super) fn narrow(whole: Supplement, hidden: &Hidden<'_>, shown: &Catalog) -> Supplement {
    let Supplement {
        mut dependencies,
        mut learned_joins,
        mut table_uses,
        mut saved_queries,
        mut rejected_references,
        mut filters,
        mut terms,
        mut type_system,
    } = whole;
    learned_joins.retain(|it| {
        it.columns.iter().all(|(column, other)| {
            hidden.shows_column(&it.table, column) && hidden.shows_column(&it.other, other)
        })
    });
    table_uses.retain(|it| hidden.shows_table(&it.table));
    saved_queries.retain(|it| {
        let context = hidden.context(None);
        let mut texts = [&it.name, &it.question].into_iter().chain(&it.sql);
        it.tables.iter().all(|table| hidden.shows_table(table))
            && !texts.any(|text| hidden.is_in(text, Syntax::Source, context))
            && !hidden.is_in(&it.name, Syntax::Name, context)
    });
    rejected_references.retain(|it| {
        hidden.shows_column(&it.table, &it.column)
            && it.target.as_ref().is_none_or(|target| hidden.shows_table(target))
    });
    filters.retain(|it| hidden.shows_filter(it));
    terms.retain_mut(|it| hidden.narrow_term(it));
    let defined: HashSet<_> = shown.definitions.iter().map(|it| it.name.as_str()).collect();
    type_system.remove_types(|it| {
        let name = shown.qualify(Some(&it.schema), &it.bare_name);
        match it.kind.as_str() {
            // An extension's table, which may hold the user's rows.
            TABLE if !["pg_catalog", "information_schema"].contains(&&*it.schema) => {
                !it.members.iter().all(|column| hidden.shows_column(&name, &column.name))
            }
            // It has no definition of its own, and goes with its range.
            MULTIRANGE => false,
            _ => it.user_defined && !defined.contains(name.as_str()),
        }
    });
    // An operator or an extension's function may stand in a schema that is hidden.
    type_system.retain_signatures(|it| {
        let context = Context { schema: Some(&it.schema), table: None };
        ["", "pg_catalog"].contains(&&*it.schema) || !hidden.hides_name(&it.name, context)
    });
    // They serve only to find what is hidden.
    dependencies.clear();
    Supplement {
        dependencies,
        learned_joins,
        table_uses,
        saved_queries,
        rejected_references,
        filters,
        terms,
        type_system,
    }
}
