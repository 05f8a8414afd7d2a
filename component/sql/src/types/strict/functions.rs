//! Finds the overload that a call stands for.

use super::coercion::Context;
use super::overloads::{Candidate, Mismatch, unhidden};
use super::polymorphism::Binding;
use super::{Definition, ROW, Strict, typed};
use crate::plan::Role;
use crate::types::calls::counts;
use crate::types::{CallSite, Callee, Checked, Operand, listed};
use ivd_catalog::types::{AGGREGATE, ORDERED_SET, Signature, WINDOW};

/// More would bury the message.
const MAX_LISTED_OVERLOADS: usize = 8;

impl Strict<'_> {
    pub(super) fn find_function(
        &self,
        site: &CallSite<'_>,
        overloads: &[Signature],
    ) -> Checked<Callee> {
        let operands: Vec<_> = site.arguments.iter().chain(&site.ordered).copied().collect();
        let mut by_place: Vec<_> = overloads.iter().collect();
        // In one schema, a plain overload hides a variadic one that would take the same.
        by_place.sort_by_key(|it| (self.dialect.place_on_path(&it.schema), it.variadic));
        let candidates = by_place.into_iter().filter_map(|it| candidate(it, site, operands.len()));
        let candidates = unhidden(candidates.collect());
        let arguments: Option<Vec<_>> =
            operands.iter().map(|it| it.definition().cloned()).collect();
        let Some(arguments) = arguments.filter(|_| self.has_types()) else {
            return self.guess(site, candidates, &operands).ok_or_else(|| {
                self.no_overload(site, &operands, overloads, &Mismatch::NoneFits).into()
            });
        };
        let is_exact =
            |it: &&Candidate<'_>| it.parameters.iter().eq(arguments.iter().map(|it| &it.name));
        let chosen = match candidates.iter().find(is_exact) {
            Some(exact) => exact.clone(),
            None => match (self.as_cast(site, &arguments), self.best(candidates, &arguments)) {
                (Some(cast), _) => return Ok(cast),
                (None, Ok(best)) => best,
                // `f(row)` may stand for `row.f`.
                _ if matches!(&arguments[..], [only] if only.category == ROW || only.name == "record") =>
                {
                    return Ok(Callee::default());
                }
                (None, Err(why)) => {
                    return Err(self.no_overload(site, &operands, overloads, &why).into());
                }
            },
        };
        check_aggregate(site, chosen.signature)?;
        Ok(self.callee(chosen.signature, &self.apply(&chosen, &operands, &arguments)?))
    }

    /// `date(x)` is a cast, where no function has that name and argument.
    fn as_cast(&self, site: &CallSite<'_>, arguments: &[Definition]) -> Option<Callee> {
        let [only] = arguments else { return None };
        let target = self.visible(site.schema, site.name).filter(|it| it.category != ROW)?;
        self.coerces(only, &target, Context::Explicit)
            .then(|| Callee::new(Role::Scalar, typed(target)))
    }

    /// With an argument of no known type: what all the overloads agree on that the others allow.
    fn guess(
        &self,
        site: &CallSite<'_>,
        mut candidates: Vec<Candidate<'_>>,
        operands: &[Operand<'_>],
    ) -> Option<Callee> {
        candidates.retain(|candidate| {
            let mut pairs = candidate.parameters.iter().zip(operands);
            pairs
                .all(|(parameter, it)| it.definition().is_none_or(|it| self.accepts(parameter, it)))
        });
        // A single argument may be a row with such a column, or be cast.
        let is_advised = || listed::advice(self.dialect.functions.advice, site.name).is_some();
        let Some(first) = candidates.first().map(|it| it.signature) else {
            return (operands.len() == 1 && !is_advised() || !self.has_types())
                .then(Callee::default);
        };
        let mut callee = self.callee(first, &Binding::default());
        for other in candidates.iter().map(|it| it.signature) {
            if (&other.returns, &other.outputs) != (&first.returns, &first.outputs) {
                let is_scalar = callee.is_scalar
                    && self.callee(other, &Binding::default()).is_scalar
                    && other.outputs == first.outputs
                    && first.outputs.is_empty();
                callee = Callee { role: callee.role, is_scalar, ..Callee::default() };
            }
            if role(other) != callee.role {
                callee.role = Role::Unknown;
            }
        }
        Some(callee)
    }

    fn callee(&self, signature: &Signature, binding: &Binding) -> Callee {
        let outputs = signature.outputs.iter();
        let outputs: Vec<_> =
            outputs.map(|it| (it.name.clone(), self.result(&it.data_type, binding))).collect();
        let data_type = match &outputs[..] {
            [] => self.result(&signature.returns, binding),
            [(_, only)] => only.clone(),
            _ => self.result("record", binding),
        };
        Callee { outputs, ..Callee::new(role(signature), data_type) }
    }

    fn no_overload(
        &self,
        site: &CallSite<'_>,
        operands: &[Operand<'_>],
        overloads: &[Signature],
        mismatch: &Mismatch,
    ) -> String {
        let given: Vec<_> =
            operands.iter().take(MAX_LISTED_OVERLOADS).map(|it| it.type_name()).collect();
        let call =
            format!("{}({})", site.name, if site.has_star { "*".into() } else { given.join(", ") });
        if matches!(mismatch, Mismatch::SeveralFit) {
            return format!(
                "The call {call} could be several functions. Cast its arguments, as in DATE '2024-01-31'."
            );
        }
        let has_count = |it: &&Signature| counts(it).contains(&operands.len());
        let any_has_count = overloads.iter().any(|it| has_count(&it));
        let spell = |it: &Signature| {
            let types: Vec<_> = it.inputs.iter().map(|it| it.data_type.as_str()).collect();
            format!("({}{})", types.join(", "), if it.variadic { ", …" } else { "" })
        };
        let near = overloads.iter().filter(|it| has_count(it) || !any_has_count);
        let near: Vec<_> = near.take(MAX_LISTED_OVERLOADS).map(spell).collect();
        let remedy = match listed::advice(self.dialect.functions.advice, site.name) {
            _ if given == ["boolean"] && any_has_count => {
                " Cast the condition to int, or use count(*) FILTER (WHERE …).".into()
            }
            Some(advice) => format!(" Write {advice}."),
            None if any_has_count => " Cast the arguments that differ.".into(),
            None => String::new(),
        };
        format!("There is no function {call}. It takes {}.{remedy}", near.join(" or "))
    }
}

fn role(signature: &Signature) -> Role {
    match signature.kind.as_str() {
        AGGREGATE | ORDERED_SET => Role::Aggregate,
        WINDOW => Role::Window,
        _ if signature.returns_set => Role::SetReturning,
        _ => Role::Scalar,
    }
}

/// Nothing where the signature cannot take so many arguments, or those names.
fn candidate<'s>(
    signature: &'s Signature,
    site: &CallSite<'_>,
    given: usize,
) -> Option<Candidate<'s>> {
    let inputs = &signature.inputs;
    if !counts(signature).contains(&given) {
        return None;
    }
    let by_place = given - site.argument_names.len();
    let at_place = |place: usize| {
        let is_spread = signature.variadic && place + 1 >= inputs.len();
        let declared = inputs.get(place).or(inputs.last())?.data_type.as_str();
        Some(match declared {
            "anyarray" if is_spread => "anyelement",
            "anycompatiblearray" if is_spread => "anycompatible",
            _ if is_spread => declared.trim_end_matches("[]"),
            _ => declared,
        })
    };
    let by_name = |name: &String| {
        Some(inputs.iter().skip(by_place).find(|it| it.name == *name)?.data_type.as_str())
    };
    let parameters = (0..by_place).map(at_place).chain(site.argument_names.iter().map(by_name));
    Some(Candidate { signature, parameters: parameters.collect::<Option<_>>()? })
}

fn check_aggregate(site: &CallSite<'_>, signature: &Signature) -> Result<(), String> {
    let name = site.name;
    match signature.kind.as_str() {
        ORDERED_SET if site.ordered.is_empty() => {
            Err(format!("{name} needs WITHIN GROUP (ORDER BY …) after it."))
        }
        ORDERED_SET if site.has_window => {
            Err(format!("{name} takes no OVER. Use it with GROUP BY, in a subquery."))
        }
        AGGREGATE if signature.inputs.is_empty() && !site.has_star => {
            Err(format!("Write {name}(*)."))
        }
        // The catalog does not say which of the user's aggregates take it.
        AGGREGATE if !site.ordered.is_empty() && signature.schema == "pg_catalog" => {
            Err(format!("{name} takes no WITHIN GROUP. Put ORDER BY after its last argument."))
        }
        _ => Ok(()),
    }
}
