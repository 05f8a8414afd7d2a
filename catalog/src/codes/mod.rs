//! Codes: the values that a column takes, and what they stand for.
//!
//! They are worked out from a catalog's attributes, enums and checks when its snapshot is built,
//! so whatever hides one of those hides its codes too.

mod checks;
mod text;

use crate::Catalog;
use crate::model::{CHECK, Column, ENFORCED, Field, Table, VALIDATED, Value};
pub use checks::listed_values;
use rkyv::{Archive, Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
pub use text::{format, parse};

/// The attribute that annotations give codes as.
pub const ATTRIBUTE: &str = "ns.values";
/// It counts where a column lacks [`ATTRIBUTE`].
const OTHER_ATTRIBUTE: &str = "ui.values";

/// One value of a column.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// As it is stored, without SQL's quotes.
    pub value: String,
    /// What it stands for.
    pub label: Option<String>,
}

/// The codes of one column, as the WIT's `code-list` describes them.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct CodeList {
    /// As its table spells it.
    pub column: String,
    /// In the order that they were given in.
    pub codes: Vec<Code>,
    /// Whether the engine refuses any other value.
    pub enforced: bool,
    /// The condition of the attribute that gave them.
    pub condition: Option<String>,
}

/// Whether an attribute lists codes.
pub fn is_attribute(name: &str) -> bool {
    name.eq_ignore_ascii_case(ATTRIBUTE) || name.eq_ignore_ascii_case(OTHER_ATTRIBUTE)
}

/// The code lists of each table, in column order.
pub(crate) fn index(catalog: &Catalog) -> Vec<Vec<CodeList>> {
    let domains = catalog.definitions.iter().filter_map(|domain| {
        let clause = domain.extra.iter().find(|field| field.name == "CHECK_CLAUSE")?;
        let (_, values) = listed_values(&clause.value.to_string(), &catalog.dialect).pop()?;
        Some((domain.name.as_str(), values))
    });
    let domains = domains.collect();
    catalog.tables.iter().map(|table| of_table(table, &catalog.dialect, &domains)).collect()
}

fn of_table(table: &Table, dialect: &str, domains: &HashMap<&str, Vec<String>>) -> Vec<CodeList> {
    // By column and condition, which is the order of the result.
    let mut lists: BTreeMap<(usize, Option<String>), CodeList> = BTreeMap::new();
    let mut add = |at: usize, condition: Option<String>, codes: Vec<Code>, enforced| {
        let column = table.columns[at].name.clone();
        let list = CodeList { column, codes, enforced, condition: condition.clone() };
        lists.entry((at, condition)).and_modify(|known| known.merge(&list)).or_insert(list);
    };
    for name in [ATTRIBUTE, OTHER_ATTRIBUTE] {
        for row in table.attributes.iter().filter(|row| row.name.eq_ignore_ascii_case(name)) {
            if let Some(at) = row.column.as_ref().and_then(|name| table.column_position(name)) {
                add(at, row.filter.clone(), parse(row.value.as_deref().unwrap_or("")), false);
            }
        }
    }
    let bare = |values: &[String]| {
        values.iter().map(|value| Code { value: value.clone(), label: None }).collect()
    };
    for (at, column) in table.columns.iter().enumerate() {
        if !column.enum_values.is_empty() {
            add(at, None, bare(&column.enum_values), !holds_several(column));
        }
        if let Some(values) = column.data_type.as_deref().and_then(|name| domains.get(name)) {
            add(at, None, bare(values), true);
        }
    }
    for check in table.constraints.iter().filter(|it| it.kind == CHECK) {
        for (name, values) in listed_values(check.check_clause.as_deref().unwrap_or(""), dialect) {
            if let Some(at) = table.column_position(&name) {
                add(at, None, bare(&values), !check.extra.iter().any(is_waiver));
            }
        }
    }
    lists.into_values().filter(|list| !list.codes.is_empty()).collect()
}

/// A set or an array holds any choice of its members.
fn holds_several(column: &Column) -> bool {
    column.data_type.as_ref().is_some_and(|it| it.starts_with("set(") || it.ends_with("[]"))
}

/// Rows may break a check that has such a field.
fn is_waiver(field: &Field) -> bool {
    matches!(field.name.as_str(), ENFORCED | VALIDATED) && field.value == Value::Boolean(false)
}

impl CodeList {
    /// Takes in a list of less authority on labels. What the engine enforces decides the values.
    pub(crate) fn merge(&mut self, other: &Self) {
        let labels = |list: &Self| -> HashMap<_, _> {
            list.codes.iter().map(|it| (it.value.clone(), it.label.clone())).collect()
        };
        let (own, theirs) = (labels(self), labels(other));
        if other.enforced && self.enforced {
            self.codes.retain(|code| theirs.contains_key(&code.value));
        } else if other.enforced {
            self.codes.clone_from(&other.codes);
        }
        for code in &mut self.codes {
            code.label = [&own, &theirs].iter().find_map(|it| it.get(&code.value)?.clone());
        }
        self.enforced |= other.enforced;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Snapshot;
    use crate::model::{Attribute, Constraint, TABLE, VIEW};

    fn table(name: &str, kind: &str, attribute: Option<&str>, check: Option<&str>) -> Table {
        let attribute = attribute.map(|text| Attribute {
            column: Some("kind".into()),
            name: "ui.values".into(),
            value: Some(text.into()),
            ..Attribute::default()
        });
        let check = check.map(|clause| Constraint {
            kind: CHECK.into(),
            check_clause: Some(clause.into()),
            ..Constraint::default()
        });
        Table {
            columns: vec![Column { name: "kind".into(), ..Column::default() }],
            attributes: Vec::from_iter(attribute),
            constraints: Vec::from_iter(check),
            ..Catalog::default().new_table(None, name, kind)
        }
    }

    fn codes_of(tables: Vec<Table>, name: &str) -> (String, bool) {
        let snapshot = Snapshot::build(Catalog { tables, ..Catalog::default() }).unwrap();
        let list = snapshot.codes(snapshot.lookup(name)[0], Some("NS_")).remove(0);
        (format(&list.codes), list.enforced)
    }

    #[test]
    fn a_check_decides_the_values_and_an_attribute_labels_them() {
        let both = table("T", TABLE, Some("1=Loan|9=Gone"), Some("KIND IN (1, 2)"));
        assert_eq!(codes_of(vec![both], "T"), ("1=Loan|2".into(), true));
    }

    #[test]
    fn a_view_labels_what_its_storage_enforces() {
        let view = table("T", VIEW, Some("1=Loan"), None);
        let storage = table("NS_T", TABLE, Some("1=Old|2=Refund"), Some("kind IN (1, 2)"));
        assert_eq!(codes_of(vec![view, storage], "T"), ("1=Loan|2=Refund".into(), true));
    }

    #[test]
    fn a_check_that_rows_may_break_gives_codes_that_are_not_enforced() {
        let mut table = table("T", TABLE, None, Some("kind IN (1, 2)"));
        let waiver = Field { name: "VALIDATED".into(), value: Value::Boolean(false) };
        table.constraints[0].extra.push(waiver);
        assert_eq!(codes_of(vec![table], "T"), ("1|2".into(), false));
    }
}
