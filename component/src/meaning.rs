//! Conditions and codes, as a result words them.

use crate::Database;
use crate::model::{CodeList, Table};
use ivd_catalog::codes::{self, Code};
use ivd_catalog::condition;

impl Database {
    /// A condition of the catalog as this database's SQL, with no table before its columns.
    pub(crate) fn spell_condition(&self, sql: &str) -> String {
        let spelling = self.spelling();
        condition::spell(sql, |column| spelling.quote(column).into_owned())
    }

    /// The sentence that gives a table's standing filters.
    pub(crate) fn filter_note(&self, table: &Table, filters: &[String]) -> Option<String> {
        let each = filters.iter().map(|sql| condition::conjunct(self.spell_condition(sql)));
        let all = each.reduce(|all, next| format!("{all} AND {next}"))?;
        Some(format!("Rows of {} count only where {all}.", table.name))
    }
}

/// `1=Loan|2=Refund`, and its condition where it has one.
pub fn spell_codes(list: &CodeList) -> String {
    let codes =
        list.codes.iter().map(|it| Code { value: it.value.clone(), label: it.label.clone() });
    let mut text = codes::format(&codes.collect::<Vec<_>>());
    text.extend(list.condition.iter().map(|condition| format!(" when {condition}")));
    text
}
