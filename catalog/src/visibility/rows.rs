//! Takes what is hidden out of the rows of a catalog.

use super::hidden::Hidden;
use super::mentions::{Context, Syntax};
use crate::Catalog;
use crate::model::{COLUMN, Column, Field, Index, Object, Table, is_view};
use std::collections::HashSet;

pub(super) fn narrow(catalog: &mut Catalog, hidden: &Hidden<'_>) {
    // It names every field, so that a new one cannot pass unseen.
    let Catalog {
        engine: _,
        dialect: _,
        version: _,
        default_schema: _,
        mode: _,
        extra: _,
        gaps,
        tables,
        indexes,
        triggers,
        routines,
        definitions,
        objects,
    } = catalog;

    // An engine's own words on why a view failed may name what it is built on.
    let scope = Scope::of(None, hidden);
    for gap in gaps.iter_mut().filter(|gap| scope.leaks(&gap.reason, Syntax::Text)) {
        gap.reason = "cannot be read".to_owned();
    }
    tables.retain(|table| hidden.shows_table(&table.name));
    tables.iter_mut().for_each(|table| narrow_table(table, hidden));
    indexes.retain(|index| shows_index(index, hidden));
    for index in indexes.iter_mut() {
        Scope::of(Some(&index.table), hidden).clean(&mut index.extra);
    }
    triggers.retain(|it| shows_other(&it.name, it.table.as_deref(), None, hidden));
    for trigger in triggers.iter_mut() {
        let scope = Scope::of(trigger.table.as_deref(), hidden);
        scope.clear(&mut trigger.source, Syntax::Source);
        scope.clean(&mut trigger.extra);
    }

    let mut gone = HashSet::new();
    let mut keep = |kind: &str, name: &str, is_shown: bool| {
        gone.extend((!is_shown).then(|| (kind.to_owned(), name.to_owned())));
        is_shown
    };
    let mut flags = hidden.routines.iter();
    routines.retain(|it| keep(&it.kind, &it.name, flags.next() == Some(&false)));
    let mut flags = hidden.definitions.iter();
    definitions.retain(|it| {
        let is_part = it.extra.iter().any(|field| field.name == "TABLE_NAME");
        let is_included = is_part || hidden.includes(&it.name, it.schema.as_deref());
        keep(&it.kind, &it.name, flags.next() == Some(&false) && is_included)
    });
    for routine in routines.iter_mut() {
        // Another overload may be shown.
        gone.remove(&(routine.kind.clone(), routine.name.clone()));
        let scope = Scope::of_schema(routine.schema.as_deref(), hidden);
        scope.clear(&mut routine.source, Syntax::Source);
        scope.clean(&mut routine.extra);
    }
    for definition in definitions.iter_mut() {
        Scope::of_schema(definition.schema.as_deref(), hidden).clean(&mut definition.extra);
    }

    let Some(objects) = objects else { return };
    let indexes: HashSet<_> = indexes.iter().map(|it| (&it.table, &it.name)).collect();
    let index_names: HashSet<_> = indexes.iter().map(|(_, name)| *name).collect();
    objects.retain(|it| match (it.kind.as_str(), &it.parent) {
        ("INDEX", Some(table)) => indexes.contains(&(table, &it.name)),
        ("INDEX", None) => index_names.contains(&it.name),
        _ => shows_object(it, hidden) && !gone.contains(&(it.kind.clone(), it.name.clone())),
    });
    for object in objects {
        Scope::of(object.parent.as_deref(), hidden).clean(&mut object.extra);
    }
}

/// The texts of one table, or of one schema.
struct Scope<'a> {
    hidden: &'a Hidden<'a>,
    context: Context<'a>,
}

impl<'a> Scope<'a> {
    fn of(table: Option<&str>, hidden: &'a Hidden<'a>) -> Self {
        Self { hidden, context: hidden.context(table) }
    }

    fn of_schema(schema: Option<&'a str>, hidden: &'a Hidden<'a>) -> Self {
        Self { hidden, context: Context { schema, table: None } }
    }

    fn leaks(&self, text: &str, syntax: Syntax) -> bool {
        self.hidden.is_in(text, syntax, self.context)
    }

    fn clear(&self, text: &mut Option<String>, syntax: Syntax) -> bool {
        text.take_if(|text| self.leaks(text, syntax)).is_some()
    }

    /// The columns that pass through from the `IVD$` views may hold SQL.
    fn clean(&self, extra: &mut Vec<Field>) {
        extra.retain(|field| !self.leaks(&field.value.to_string(), Syntax::Text));
    }
}

fn narrow_table(table: &mut Table, hidden: &Hidden<'_>) {
    hidden.remove_hidden_conditions(table);
    let name = table.name.as_str();
    let scope = Scope::of(Some(name), hidden);
    let shows = |column: &Option<String>| column.iter().all(|it| hidden.shows_column(name, it));
    if scope.clear(&mut table.note, Syntax::Text) {
        table.note = Some("It could be read only in part.".to_owned());
    }
    scope.clear(&mut table.source, Syntax::Source);
    scope.clean(&mut table.extra);
    table.columns.retain(|column| hidden.shows_column(name, &column.name));
    table.columns.iter_mut().for_each(|column| narrow_column(column, &scope));
    table.constraints.retain(|it| {
        hidden.shows_key(name, it.referenced_table.as_deref(), &it.columns)
            && !it.check_clause.iter().any(|text| scope.leaks(text, Syntax::Expression))
    });
    for constraint in &mut table.constraints {
        // It gets a name that is made of its kind and its table.
        if scope.leaks(&constraint.name, Syntax::Name) {
            constraint.name.clear();
        }
        scope.clean(&mut constraint.extra);
        constraint.columns.iter_mut().for_each(|it| scope.clean(&mut it.extra));
    }
    table.annotated_references.retain(|it| hidden.shows_key(name, Some(&it.target), &it.columns));
    table.captions.retain(|caption| shows(&caption.column));
    table.captions.iter_mut().for_each(|it| scope.clean(&mut it.extra));
    table.attributes.retain(|it| {
        shows(&it.column)
            && !scope.leaks(&it.name, Syntax::Text)
            && !it.value.iter().any(|text| hidden.leaks(name, text))
            && !it.filter.iter().any(|text| scope.leaks(text, Syntax::Condition))
    });
    table.attributes.iter_mut().for_each(|it| scope.clean(&mut it.extra));
}

fn narrow_column(column: &mut Column, scope: &Scope<'_>) {
    column.ref_tables.retain(|target| scope.hidden.shows_table(target));
    scope.clear(&mut column.default_value, Syntax::Expression);
    if scope.clear(&mut column.data_type, Syntax::Type) {
        column.enum_values.clear();
    }
    let generated = column.generated.iter_mut();
    generated.filter(|text| scope.leaks(text, Syntax::Expression)).for_each(String::clear);
    scope.clean(&mut column.extra);
}

fn shows_index(index: &Index, hidden: &Hidden<'_>) -> bool {
    let scope = Scope::of(Some(&index.table), hidden);
    let mut texts = index.columns.iter().chain(&index.predicate);
    // An expression that has no letter can only be a column's name.
    let mut symbols = index.columns.iter().filter(|it| !it.contains(char::is_alphanumeric));
    hidden.shows_table(&index.table)
        && !scope.leaks(&index.name, Syntax::Name)
        && !texts.any(|text| scope.leaks(text, Syntax::Expression))
        && symbols.all(|column| hidden.shows_column(&index.table, column))
}

/// What belongs to a table is included with it. Anything else must be by its name, or its owner's.
fn shows_other(name: &str, owner: Option<&str>, schema: Option<&str>, hidden: &Hidden<'_>) -> bool {
    let of_owner = hidden.context(owner);
    let context = Context { schema: schema.or(of_owner.schema), ..of_owner };
    let is_included = match owner {
        Some(table) if hidden.has_table(table) => hidden.shows_table(table),
        Some(owner) => hidden.shows_table(owner) && !hidden.hides_name(owner, context),
        None => hidden.includes(name, schema),
    };
    is_included && !hidden.hides_name(name, context)
}

fn shows_object(object: &Object, hidden: &Hidden<'_>) -> bool {
    let is_table = object.kind.ends_with("TABLE") || is_view(&object.kind);
    match &object.parent {
        Some(table) if object.kind == COLUMN => hidden.shows_column(table, &object.name),
        _ if is_table => hidden.shows_table(&object.name),
        parent => shows_other(&object.name, parent.as_deref(), object.schema.as_deref(), hidden),
    }
}
