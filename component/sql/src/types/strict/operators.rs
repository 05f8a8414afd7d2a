//! Finds the operator that a symbol stands for between some operands.

use super::overloads::{Candidate, Mismatch, unhidden};
use super::{Definition, STRING, Strict, is_untyped};
use crate::excerpt;
use crate::plan::Type;
use crate::types::{Checked, Operand};
use ivd_catalog::types::{OPERATOR, Signature};

/// The words that stand for operators.
const WORDS: &[(&str, &str)] = &[
    ("LIKE", "~~"),
    ("NOT LIKE", "!~~"),
    ("ILIKE", "~~*"),
    ("NOT ILIKE", "!~~*"),
    ("SIMILAR TO", "~"),
    ("NOT SIMILAR TO", "!~"),
    ("!=", "<>"),
];

impl Strict<'_> {
    pub(super) fn find_operator(&self, written: &str, operands: &[Operand<'_>]) -> Checked {
        let symbol = WORDS.iter().find(|it| it.0 == written).map_or(written, |it| it.1);
        let arguments: Option<Vec<_>> =
            operands.iter().map(|it| it.definition().cloned()).collect();
        let Some(arguments) = arguments.filter(|_| !symbol.contains(char::is_alphabetic)) else {
            return Ok(Type::default());
        };
        let all = self.operators.get(symbol, || {
            let mut all = self.schema.signatures(symbol);
            all.retain(|it| {
                it.kind == OPERATOR && self.dialect.place_on_path(&it.schema).is_some()
            });
            all.sort_by_key(|it| self.dialect.place_on_path(&it.schema));
            all.into()
        });
        let overloads = || all.iter().filter(|it| it.inputs.len() == arguments.len());
        let chosen = match self.exact(overloads(), &arguments) {
            Some(exact) => Ok(candidate(exact)),
            None => self.best(unhidden(overloads().map(candidate).collect()), &arguments),
        };
        let chosen = chosen.map_err(|mismatch| self.complaint(written, &arguments, &mismatch))?;
        Ok(self.result(&chosen.signature.returns, &self.apply(&chosen, operands, &arguments)?))
    }

    /// A literal is first taken to be of the other operand's type, or of the one beneath that.
    fn exact<'s>(
        &self,
        overloads: impl Iterator<Item = &'s Signature> + Clone,
        arguments: &[Definition],
    ) -> Option<&'s Signature> {
        let find = |wanted: &[&Definition]| {
            let mut overloads = overloads.clone();
            overloads
                .find(|it| it.inputs.iter().zip(wanted).all(|(it, own)| it.data_type == own.name))
        };
        match arguments {
            [left, right] if is_untyped(left) != is_untyped(right) => {
                let known = if is_untyped(left) { right } else { left };
                find(&[known; 2]).or_else(|| find(&[&self.base(known); 2]))
            }
            _ => find(&arguments.iter().collect::<Vec<_>>()),
        }
    }

    fn complaint(&self, written: &str, arguments: &[Definition], mismatch: &Mismatch) -> String {
        let symbol = excerpt(written);
        let form = match arguments {
            [left, right] => format!("{} {symbol} {}", left.name, right.name),
            _ => format!("{symbol} {}", arguments[0].name),
        };
        let has = |category: char| arguments.iter().any(|it| it.category == category);
        let remedy = match mismatch {
            Mismatch::SeveralFit => {
                return format!("The operator {form} could be several. Cast the literal.");
            }
            _ if written.ends_with("LIKE") => "Cast the value to text",
            _ if written == "+"
                && arguments.iter().all(|it| it.category == STRING || is_untyped(it)) =>
            {
                "Join texts with ||"
            }
            _ if matches!(written, "+" | "-") && has('D') && has('N') => {
                "Write an interval, such as n * INTERVAL '1 day'"
            }
            _ if has(STRING) && has('B') => {
                "Compare with the text that the column holds, such as 'Y'"
            }
            _ if has(STRING) && has('N') => "Put a constant in quotes, or cast one side",
            _ => "Cast one side to a type that fits",
        };
        format!("There is no operator {form}. {remedy}.")
    }
}

fn candidate(signature: &Signature) -> Candidate<'_> {
    Candidate { signature, parameters: signature.inputs.iter().map(|it| &*it.data_type).collect() }
}
