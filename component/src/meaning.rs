//! Conditions and codes: as the analysers read them, and as a result words them.

use crate::Database;
use crate::model::{self, Table};
use crate::query::Catalog;
use ivd_catalog::codes::{self, Code, CodeList};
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

/// The values that the columns of a table, or of its pair, take.
pub fn code_lists(catalog: &Catalog, table: u32, storage_prefix: &str) -> Vec<CodeList> {
    let list = |model::CodeList { column, codes, enforced, condition }| CodeList {
        column,
        codes: codes.into_iter().map(code).collect(),
        enforced,
        condition,
    };
    catalog.codes(table, Some(storage_prefix)).into_iter().map(list).collect()
}

fn code(model::Code { value, label }: model::Code) -> Code {
    Code { value, label }
}

/// `1=Loan|2=Refund`, and its condition where it has one.
pub fn spell_codes(list: &model::CodeList) -> String {
    let mut text = codes::format(&list.codes.iter().cloned().map(code).collect::<Vec<_>>());
    text.extend(list.condition.iter().map(|condition| format!(" when {condition}")));
    text
}
