//! Types where the engine converts values as it needs them, and so refuses few.

use super::calls::{counts, wrong_count};
use super::{CallSite, Callee, Checked, Memo, Operand, TypeRules};
use crate::dialect::{Conversions, listed};
use crate::plan::{Literal, Role, Type};
use ivd_catalog::types::{AGGREGATE, DataType, Signature};
use sqlparser::ast;
use std::rc::Rc;

const INTEGER: &str = "an integer";
const DECIMAL: &str = "a decimal";
const FLOAT: &str = "a float";
const TEXT: &str = "a text";
const DATE: &str = "a date";
const BOOLEAN: &str = "a boolean";

/// Each family of types: its name, its category, and the first words of its members' names.
/// Numbers go from the narrowest to the widest.
const FAMILIES: &[(&str, char, &str)] = &[
    (INTEGER, 'N', "TINYINT SMALLINT MEDIUMINT INT INTEGER BIGINT INT128 SIGNED UNSIGNED"),
    (DECIMAL, 'N', "DEC DECIMAL NUMERIC"),
    (FLOAT, 'N', "FLOAT REAL DOUBLE DECFLOAT"),
    (TEXT, 'S', "CHAR CHARACTER NCHAR VARCHAR NVARCHAR TINYTEXT TEXT MEDIUMTEXT LONGTEXT"),
    (DATE, 'D', "DATE DATETIME TIMESTAMP"),
    ("a time", 'D', "TIME"),
    (BOOLEAN, 'B', "BOOL BOOLEAN"),
];

pub struct Converting<'a> {
    rules: &'a Conversions,
    types: Memo<Type>,
}

impl<'a> Converting<'a> {
    pub fn new(rules: &'a Conversions) -> Self {
        Self { rules, types: Memo::new() }
    }

    /// The widest of some numbers, and at least `narrowest`. Unknown where one is no number.
    fn widest(&self, values: &[Operand<'_>], narrowest: &str) -> Type {
        let rank = |name: &str| [INTEGER, DECIMAL, FLOAT].iter().position(|it| *it == name);
        let mut ranks = values.iter().map(|it| it.type_name()).chain([narrowest]).map(rank);
        let widest = ranks.try_fold(0, |widest, rank| Some(widest.max(rank?)));
        widest.map(|rank| self.named(self.rules.numbers[rank])).unwrap_or_default()
    }
}

impl TypeRules for Converting<'_> {
    fn named(&self, spelled: &str) -> Type {
        self.types.get(spelled, || {
            let word = spelled.split([' ', '(']).next().unwrap_or_default();
            let definition = FAMILIES.iter().find(|it| listed(it.2, word)).map(|family| {
                Rc::new(DataType {
                    name: family.0.into(),
                    category: family.1,
                    ..DataType::default()
                })
            });
            Type { spelled: Some(spelled.into()).filter(|_| !spelled.is_empty()), definition }
        })
    }

    fn written(&self, name: &ast::DataType) -> Checked {
        Ok(match name {
            // A domain, or what the parser has no name for.
            ast::DataType::Custom(..) => Type::default(),
            ast::DataType::Signed | ast::DataType::SignedInteger => self.named("BIGINT"),
            ast::DataType::Unsigned | ast::DataType::UnsignedInteger => {
                self.named("BIGINT UNSIGNED")
            }
            name => self.named(&name.to_string()),
        })
    }

    fn literal(&self, literal: &Literal) -> Type {
        match literal {
            Literal::Null => Type::default(),
            Literal::Boolean(_) => self.boolean(),
            Literal::Text(_) => self.named(self.rules.text),
            Literal::Number(digits) if digits.parse::<i64>().is_ok() => self.named("INTEGER"),
            Literal::Number(digits) if digits.contains(['e', 'E']) => {
                self.named(self.rules.numbers[2])
            }
            Literal::Number(_) => self.named(self.rules.numbers[1]),
        }
    }

    fn boolean(&self) -> Type {
        self.named(self.rules.boolean)
    }

    fn condition(&self, value: Operand<'_>, place: &str) -> Checked<()> {
        match value.definition().filter(|it| self.rules.needs_booleans && it.name != BOOLEAN) {
            Some(found) => Err(format!(
                "{place} needs a condition, not {}. Compare it with something.",
                found.name
            )
            .into()),
            None => Ok(()),
        }
    }

    fn cast(&self, _: Operand<'_>, _: &Type) -> Checked<()> {
        Ok(())
    }

    fn compare_column(&self, column: &Type, text: &str) -> Checked<()> {
        let numbers: Vec<_> =
            text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let is_partial = numbers.len() < 3 && numbers.iter().all(|it| it.len() <= 4);
        if self.rules.needs_whole_dates && Operand::from(column).type_name() == DATE && is_partial {
            let text = crate::excerpt(text);
            return Err(format!(
                "'{text}' is no date. Write a whole one, such as '2024-01-31', or compare YEAR(x)."
            )
            .into());
        }
        Ok(())
    }

    fn is_implicit(&self, _: &Type, _: &Type) -> bool {
        false
    }

    fn recursion(&self, _: &Type, _: &Type, _: &Type) -> Checked<()> {
        Ok(())
    }

    fn assign(&self, _: Operand<'_>, _: &str, _: &Type) -> Checked<()> {
        Ok(())
    }

    /// `SUM` and `AVG` count as operators here, since they follow the rules of `+` and `/`.
    fn operator(&self, symbol: &str, operands: &[Operand<'_>]) -> Checked {
        let narrowest = match symbol {
            "||" => return Ok(self.named(self.rules.text)),
            "/" | "SUM" | "AVG" if self.rules.divides_exactly => DECIMAL,
            "+" | "-" | "*" | "/" | "%" | "SUM" | "AVG" => INTEGER,
            _ => return Ok(Type::default()),
        };
        let adds = matches!((symbol, operands.len()), ("+" | "-", 2) | ("SUM" | "AVG", _));
        if self.rules.needs_numbers && adds && operands.iter().any(|it| it.type_name() == TEXT) {
            let remedy = if symbol == "+" { ", or join texts with ||" } else { "" };
            return Err(format!(
                "{symbol} takes no text. Write CAST(x AS NUMERIC(18, 2)){remedy}."
            )
            .into());
        }
        Ok(self.widest(operands, narrowest))
    }

    fn common(&self, values: &[Operand<'_>], _: &str) -> Checked {
        Ok(match values {
            [first, rest @ ..]
                if rest.iter().all(|it| it.data_type.spelled == first.data_type.spelled) =>
            {
                first.data_type.clone()
            }
            [_, ..] if values.iter().all(|it| it.type_name() == TEXT) => {
                self.named(self.rules.text)
            }
            [_, ..] => self.widest(values, INTEGER),
            [] => Type::default(),
        })
    }

    fn overload(&self, site: &CallSite<'_>, overloads: &[Signature]) -> Checked<Callee> {
        let found = overloads.iter().find(|it| counts(it).contains(&site.arguments.len()));
        let found = found.ok_or_else(|| wrong_count(site, overloads.iter().map(counts)))?;
        let role = if found.kind == AGGREGATE { Role::Aggregate } else { Role::Scalar };
        let outputs = found.outputs.iter().map(|it| (it.name.clone(), self.named(&it.data_type)));
        Ok(Callee { outputs: outputs.collect(), ..Callee::new(role, self.named(&found.returns)) })
    }

    fn element(&self, _: &Type) -> Checked {
        Ok(Type::default())
    }

    fn array_of(&self, _: &Type) -> Type {
        Type::default()
    }

    fn fields(&self, _: &Type) -> Option<Vec<(String, Type)>> {
        None
    }

    fn comparable(&self, _: &Type) -> Checked<()> {
        Ok(())
    }
}
