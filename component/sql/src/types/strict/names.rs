//! From the name of a type to its definition.

use super::{ARRAY, Definition, Strict, typed};
use crate::excerpt;
use crate::plan::Type;
use crate::types::{Checked, TypeRules, listed};
use ivd_catalog::types::{DataType, PSEUDO};
use sqlparser::ast::{self, ArrayElemTypeDef, ExactNumberInfo};
use std::rc::Rc;

/// The standard's names that are neither a type's name nor its bare name.
const SYNONYMS: &[(&str, &str)] = &[
    ("int", "integer"),
    ("dec", "numeric"),
    ("decimal", "numeric"),
    ("float", "double precision"),
    ("char", "character"),
    ("nchar", "character"),
    ("char varying", "character varying"),
];

/// What to write for another engine's type.
const ADVICE: &str = "\
DATETIME DATETIME2: timestamp
DOUBLE FLOAT64: double precision
SIGNED UNSIGNED TINYINT MEDIUMINT INT64 SERIAL BIGSERIAL: integer or bigint
STRING NVARCHAR VARCHAR2 CLOB LONGTEXT: text
NUMBER: numeric
BLOB BINARY VARBINARY: bytea";

impl Strict<'_> {
    /// The type with exactly this name, as a signature gives it.
    pub(super) fn definition(&self, name: &str) -> Option<Definition> {
        self.definitions.get(name, || match name.strip_suffix("[]") {
            Some(element) => self.definition(element).map(|element| {
                let (name, base) = (name.to_owned(), Some(element.name.clone()));
                let bare_name = element.bare_name.clone();
                Rc::new(DataType { name, bare_name, category: ARRAY, base, ..DataType::default() })
            }),
            None => {
                self.schema.data_types(name).into_iter().find(|it| it.name == name).map(Rc::new)
            }
        })
    }

    /// The type that a folded name stands for, in its schema or else on the search path.
    pub(super) fn visible(&self, schema: Option<&str>, name: &str) -> Option<Definition> {
        self.definitions.get(&format!("{} .{name}", schema.unwrap_or_default()), || {
            let place = |it: &DataType| match schema {
                Some(schema) => (it.schema == schema).then_some(0),
                None => self.dialect.place_on_path(&it.schema),
            };
            let named = self.schema.data_types(name).into_iter().filter(|it| it.bare_name == name);
            named.filter(|it| place(it).is_some()).min_by_key(place).map(Rc::new)
        })
    }

    /// Reads such as `character varying(40)[]` and `INT`.
    pub(super) fn read_type(&self, spelled: &str) -> Type {
        let element = spelled.trim_end_matches("[]");
        let plain = match element.split_once('(').zip(element.rsplit_once(')')) {
            Some(((head, _), (_, tail))) if !tail.contains('"') => format!("{head}{tail}"),
            _ => element.to_owned(),
        };
        let found = self.definition(&plain).or_else(|| {
            let lower = plain.to_ascii_lowercase();
            let name = SYNONYMS.iter().find(|it| it.0 == lower).map_or(lower.as_str(), |it| it.1);
            // The fields of an interval are a modifier too.
            let name = if name.starts_with("interval ") { "interval" } else { name };
            self.definition(name).or_else(|| self.visible(None, name))
        });
        let definition = match found {
            // A value of such a type is one of some other.
            Some(it) if it.kind == PSEUDO && it.bare_name.starts_with("any") => None,
            Some(it) if element != spelled => self.definition(&format!("{}[]", it.name)),
            found => found,
        };
        Type { spelled: Some(spelled.into()).filter(|_| !spelled.is_empty()), definition }
    }

    pub(super) fn find_type(&self, mut name: &ast::DataType) -> Checked {
        let mut is_array = false;
        while let ast::DataType::Array(
            ArrayElemTypeDef::SquareBracket(element, _) | ArrayElemTypeDef::Qualified(element, _),
        ) = name
        {
            (name, is_array) = (element, true);
        }
        let found = match name {
            ast::DataType::Custom(parts, _) => self.custom_type(parts)?,
            ast::DataType::Float(ExactNumberInfo::Precision(..=24)) => self.named("real"),
            _ => {
                let spelled = name.to_string().to_ascii_lowercase();
                match self.named(&spelled).definition {
                    Some(_) if spelled.contains('(') => self.named(&spelled),
                    Some(definition) => typed(definition),
                    None => self.unlisted_type(spelled.split('(').next().unwrap_or_default())?,
                }
            }
        };
        Ok(if is_array { self.array_of(&found) } else { found })
    }

    fn custom_type(&self, name: &ast::ObjectName) -> Checked {
        let mut parts = name.0.iter().rev().filter_map(|part| part.as_ident());
        let Some(last) = parts.next() else { return Ok(Type::default()) };
        let (bare, schema) =
            (self.dialect.fold(last), parts.next().map(|it| self.dialect.fold(it)));
        let find = |name: &str| self.visible(schema.as_deref(), name);
        let array = || self.definition(&format!("{}[]", find(bare.strip_prefix('_')?)?.name));
        let standard = || {
            self.named(&bare).definition.filter(|_| last.quote_style.is_none() && schema.is_none())
        };
        match find(&bare).or_else(array).or_else(standard) {
            Some(definition) => Ok(self.named(&definition.name)),
            None => self.unlisted_type(&schema.map_or(bare.clone(), |it| format!("{it}.{bare}"))),
        }
    }

    /// A table's name is that of its row's type.
    fn unlisted_type(&self, name: &str) -> Checked {
        if let Some(table) = self.schema.tables(name).pop() {
            return Ok(Type { spelled: Some(table.name.into()), definition: None });
        }
        if name == crate::syntax::UNKNOWN || name.starts_with('_') || !self.has_types() {
            return Ok(Type::default());
        }
        let first_word = name.split(' ').next().unwrap_or_default();
        let advice = listed::advice(ADVICE, first_word).map(|it| format!(" Write {it}."));
        Err(format!("There is no type {}.{}", excerpt(name), advice.unwrap_or_default()).into())
    }
}
