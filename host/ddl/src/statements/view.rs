//! Views, and the names of their columns.

use super::{Applied, Failure, data_type};
use crate::draft::{Draft, DraftTable};
use crate::tokens::{Cursor, Kind};
use ivd_catalog::model::{Column, VIEW};

pub fn create(draft: &mut Draft, mut sql: Cursor<'_>, modifiers: Cursor<'_>) -> Applied {
    let kind = if modifiers.has("MATERIALIZED") { "MATERIALIZED VIEW" } else { VIEW };
    let mut view = draft.new_table(&sql.name()?, kind);
    if sql.eat("OF") {
        view.table.columns = fields_of(&mut sql, draft)?;
    } else if let Some(list) = sql.group() {
        let names = list.split(",").filter(|it| !it.is_at("CONSTRAINT"));
        let column = |name| Column { name, ..Column::default() };
        view.table.columns = names.filter_map(|mut it| it.identifier().ok()).map(column).collect();
    }
    let ends = "WITH CHECK OPTION|WITH CASCADED|WITH LOCAL|WITH READ ONLY|WITH NO DATA|WITH DATA";
    let query = sql.after("AS").map(|mut rest| rest.until(ends)).filter(|it| !it.is_empty());
    if let Some(query) = query {
        view.table.source = Some(query.text().to_owned());
        take_columns(&mut view, query);
    }
    draft.add_table(view);
    Ok(query.map(drop).ok_or("a view lacks its query")?)
}

/// The columns of a table or view that is declared `OF` a type.
pub fn fields_of(sql: &mut Cursor<'_>, draft: &Draft) -> Result<Vec<Column>, Failure> {
    let name = data_type::read(
        &mut sql.until("(|WITH|UNDER|AS|OBJECT|NESTED|XMLTYPE STORE|XMLSCHEMA"),
        draft,
    )?;
    if name.eq_ignore_ascii_case("XMLTYPE") {
        let name = "OBJECT_VALUE".to_owned();
        return Ok(vec![Column { name, data_type: Some("XMLTYPE".into()), ..Column::default() }]);
    }
    let of = draft.user_type(&name, draft.current_schema.as_deref());
    of.map(|it| it.fields.clone()).ok_or(Failure::Unknown(name))
}

/// Names the columns after a query's, unless they have names. Their types, and what a `*` stands
/// for, are found once every table is known.
pub fn take_columns(table: &mut DraftTable, query: Cursor<'_>) {
    table.query = Some(query.text().to_owned());
    if table.table.columns.is_empty() {
        let names = select_list(query).into_iter().flat_map(|it| it.split(",")).map(output_name);
        let columns = names.map(|name| Some(Column { name: name?, ..Column::default() }));
        table.table.columns = columns.collect::<Option<_>>().unwrap_or_default();
    }
}

/// That of the first `SELECT`, which names the columns of a union too.
fn select_list(mut query: Cursor<'_>) -> Option<Cursor<'_>> {
    while let Some(first) = query.group() {
        query = first;
    }
    let mut list = query.after("SELECT")?;
    while let Some(word) =
        list.eat_any("DISTINCT ON|DISTINCT|UNIQUE|ALL|TOP|FIRST|SKIP|PERCENT|WITH TIES")
    {
        if matches!(word, "DISTINCT ON" | "TOP" | "FIRST" | "SKIP") {
            list.step();
        }
    }
    let start = list;
    loop {
        list.until("IS DISTINCT FROM|IS NOT DISTINCT FROM|FROM|UNION|INTERSECT|EXCEPT|MINUS|WHERE");
        if list.eat_any("IS DISTINCT FROM|IS NOT DISTINCT FROM").is_none() {
            return Some(start.before(&list));
        }
    }
}

/// An item's alias, or the column that it is. There is none for a `*` or a bare expression.
fn output_name(mut item: Cursor<'_>) -> Option<String> {
    let named = |mut it: Cursor<'_>| it.literal().or_else(|| it.identifier().ok());
    let has_alias_first = item.tokens.get(1).is_some_and(|it| it.is("="));
    if has_alias_first && item.dialect.script.runs_statements_together {
        return named(item);
    }
    item = item.unwrapped();
    let (last, before) = item.tokens.split_last()?;
    // After an operator comes an operand, and not an alias.
    let is_name = before.last().map_or(last.is_name(), |it| {
        it.kind != Kind::Symbol || it.is(".") || it.is(")") || it.value.ends_with(char::is_numeric)
    });
    named(item.with(std::slice::from_ref(last))).filter(|_| is_name && !last.is("END"))
}
