//! How an engine spells a name in SQL.

use super::listed;
use std::borrow::Cow;

/// Which names need quotes, and which quotes.
#[derive(Clone, Copy)]
pub struct Spelling {
    /// Absent where no name can be quoted.
    pub(super) quote: Option<char>,
    /// Whether a bare name may start with a letter, and keeps its case.
    pub(super) starts_bare: fn(char) -> bool,
    /// The words that some supported version refuses as a bare name. A line such as `[mysql 8.0]`
    /// heads those that only some do.
    pub(crate) reserved: &'static str,
}

impl Spelling {
    /// For an engine whose rules are not known: every name gets the standard's quotes.
    pub const ALWAYS_QUOTED: Self = Self { quote: Some('"'), starts_bare: |_| false, reserved: "" };

    pub(crate) fn is_reserved(self, word: &str) -> bool {
        self.reserved.lines().any(|line| !line.starts_with('[') && listed(line, word))
    }

    /// One name, in quotes only where the engine would refuse it or read it as another.
    pub fn quote(self, name: &str) -> Cow<'_, str> {
        let goes_on =
            |letter| (self.starts_bare)(letter) || matches!(letter, '0'..='9' | '_' | '$');
        let is_plain = name.starts_with(self.starts_bare) && name.chars().all(goes_on);
        match self.quote.filter(|_| !is_plain || self.is_reserved(name)) {
            Some(quote) => {
                let end = if quote == '[' { ']' } else { quote };
                format!("{quote}{}{end}", name.replace(end, &format!("{end}{end}"))).into()
            }
            None => name.into(),
        }
    }

    /// A table, with its schema where the catalog's `name` has it: outside the default one.
    pub fn table(self, name: &str, schema: Option<&str>, bare_name: &str) -> String {
        self.qualified(schema.filter(|_| name != bare_name), bare_name)
    }

    /// A name after its schema, if it has one.
    pub fn qualified(self, schema: Option<&str>, name: &str) -> String {
        match schema {
            Some(schema) => format!("{}.{}", self.quote(schema), self.quote(name)),
            None => self.quote(name).into_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{Engine, Engine::*};

    fn quote(engine: Engine, name: &str) -> String {
        engine.dialect().spell(name)
    }

    #[test]
    fn a_name_is_quoted_where_the_engine_would_change_its_case() {
        assert_eq!(["STOK", "Stok"].map(|it| quote(Firebird, it)), ["STOK", "\"Stok\""]);
        assert_eq!(["stok", "Stok"].map(|it| quote(Postgres, it)), ["stok", "\"Stok\""]);
        assert_eq!([MySql, Sqlite].map(|it| quote(it, "Stok")), ["Stok", "Stok"]);
    }

    #[test]
    fn each_engine_has_reserved_words_of_its_own() {
        assert_eq!([Postgres, Sqlite].map(|it| quote(it, "user")), ["\"user\"", "user"]);
        let quoted = ["order", "orders", "der"].map(|it| quote(MySql, it));
        assert_eq!(quoted, ["`order`", "orders", "der"]);
    }

    #[test]
    fn a_quote_inside_a_name_is_doubled() {
        assert_eq!(quote(Sqlite, "a\"b`c"), "\"a\"\"b`c\"");
        assert_eq!(quote(MySql, "a\"b`c"), "`a\"b``c`");
    }
}
