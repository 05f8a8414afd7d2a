//! Which of a table's texts are searched.

use super::terms::{Sort, Terms};
use ivd_catalog::codes::{self, CodeList};
use ivd_catalog::model::Table;

/// Notes a table's words. Its storage table's count too, but for a column that only storage has.
pub fn read(
    id: u32,
    table: &Table,
    storage: Option<&Table>,
    codes: &[CodeList],
    terms: &mut Terms,
) {
    terms.add(id, None, Sort::Name, &table.bare_name);
    if let Some(schema) = table.schema.as_ref().filter(|_| table.name != table.bare_name) {
        terms.add(id, None, Sort::Prose, schema);
    }
    for (at, column) in table.columns.iter().enumerate() {
        terms.add(id, Some(at), Sort::Name, &column.name);
    }
    let mut add = |column: Option<&String>, sort, text: Option<&str>| {
        let Some(text) = text else { return };
        let place = column.map(|name| table.column_position(name));
        if place != Some(None) {
            terms.add(id, place.flatten(), sort, text);
        }
    };
    for list in codes {
        for code in &list.codes {
            add(Some(&list.column), Sort::Prose, Some(code.label.as_ref().unwrap_or(&code.value)));
        }
    }
    for layer in [table].into_iter().chain(storage) {
        add(None, Sort::Summary, layer.description.as_deref());
        for column in &layer.columns {
            add(Some(&column.name), Sort::Prose, column.description.as_deref());
        }
        for row in &layer.captions {
            add(row.column.as_ref(), Sort::Caption, row.caption.as_deref());
            add(row.column.as_ref(), Sort::Prose, row.description.as_deref());
        }
        for row in layer.attributes.iter().filter(|row| !codes::is_attribute(&row.name)) {
            add(row.column.as_ref(), Sort::Prose, row.name.rsplit('.').next());
            add(row.column.as_ref(), Sort::Prose, row.value.as_deref());
        }
    }
}
