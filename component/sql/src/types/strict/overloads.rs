//! Chooses the overload of a function or an operator that fits some arguments best.

use super::coercion::Context;
use super::polymorphism::{Binding, is_polymorphic};
use super::{Definition, STRING, Strict, is_untyped, typed};
use crate::plan::Type;
use crate::types::{Checked, Operand, TypeRules};
use ivd_catalog::types::Signature;

/// An overload, with the type of the parameter that takes each argument.
#[derive(Clone)]
pub struct Candidate<'s> {
    pub signature: &'s Signature,
    pub parameters: Vec<&'s str>,
}

pub enum Mismatch {
    NoneFits,
    SeveralFit,
}

impl Strict<'_> {
    pub(super) fn accepts(&self, parameter: &str, argument: &Definition) -> bool {
        parameter == "\"any\""
            || is_polymorphic(parameter)
            || is_untyped(argument)
            || match self.definition(parameter) {
                Some(parameter) => self.coerces(argument, &parameter, Context::Implicit),
                // A table's row.
                None => argument.category == super::ROW || argument.name == "record",
            }
    }

    fn fits(&self, candidate: &Candidate<'_>, arguments: &[Definition]) -> bool {
        let mut pairs = candidate.parameters.iter().zip(arguments);
        pairs.all(|(parameter, argument)| self.accepts(parameter, argument))
            && self.bind(&candidate.parameters, arguments).is_some()
    }

    /// For arguments that no candidate has exactly.
    pub(super) fn best<'s>(
        &self,
        mut candidates: Vec<Candidate<'s>>,
        arguments: &[Definition],
    ) -> Result<Candidate<'s>, Mismatch> {
        candidates.retain(|it| self.fits(it, arguments));
        let arguments: Vec<_> = arguments.iter().map(|it| self.base(it)).collect();
        keep_highest(&mut candidates, &arguments, |parameter, argument| argument.name == parameter);
        keep_highest(&mut candidates, &arguments, |parameter, argument| {
            let is_preferred = |it: Definition| it.preferred && it.category == argument.category;
            argument.name == parameter || self.definition(parameter).is_some_and(is_preferred)
        });
        if candidates.len() > 1 {
            self.keep_by_category(&mut candidates, &arguments);
        }
        // Last, the literals are taken to be of the type that all the other arguments have.
        let mut known = arguments.iter().filter(|it| !is_untyped(it));
        if let Some(only) = known.next().filter(|first| known.all(|it| it.name == first.name))
            && candidates.len() > 1
        {
            let assumed = vec![only.clone(); arguments.len()];
            candidates.retain(|it| self.fits(it, &assumed));
            return candidates.pop().filter(|_| candidates.is_empty()).ok_or(Mismatch::SeveralFit);
        }
        let last = candidates.pop().ok_or(Mismatch::NoneFits)?;
        if candidates.is_empty() { Ok(last) } else { Err(Mismatch::SeveralFit) }
    }

    /// A literal is a string where some candidate takes one, or else of the category that all take.
    fn keep_by_category(&self, candidates: &mut Vec<Candidate<'_>>, arguments: &[Definition]) {
        let traits = |candidate: &Candidate<'_>, place: usize| {
            let definition = self.definition(candidate.parameters[place]);
            definition.map_or((super::ROW, false), |it| (it.category, it.preferred))
        };
        let mut kept = candidates.clone();
        for place in (0..arguments.len()).filter(|place| is_untyped(&arguments[*place])) {
            let taken: Vec<_> = candidates.iter().map(|it| traits(it, place)).collect();
            let category = match taken[0].0 {
                _ if taken.iter().any(|it| it.0 == STRING) => STRING,
                first if taken.iter().all(|it| it.0 == first) => first,
                _ => return,
            };
            let wanted = (category, taken.contains(&(category, true)));
            kept.retain(|it| traits(it, place) == wanted);
        }
        if !kept.is_empty() {
            *candidates = kept;
        }
    }

    /// Checks the literals against the parameters that take them, and settles polymorphic ones.
    pub(super) fn apply(
        &self,
        chosen: &Candidate<'_>,
        operands: &[Operand<'_>],
        arguments: &[Definition],
    ) -> Checked<Binding> {
        let binding = self.bind(&chosen.parameters, arguments).unwrap_or_default();
        if binding.is_undetermined() && chosen.signature.defaults == 0 {
            let name = &chosen.signature.name;
            return Err(format!(
                "{name} cannot tell the type of a bare literal. Cast it, as in 'x'::text."
            )
            .into());
        }
        for (operand, parameter) in operands.iter().zip(&chosen.parameters) {
            if let Some(target) = self.bound(parameter, &binding) {
                self.check_literal(*operand, &target)?;
            }
        }
        Ok(binding)
    }

    pub(super) fn result(&self, name: &str, binding: &Binding) -> Type {
        match is_polymorphic(name) {
            true => self.bound(name, binding).map(typed).unwrap_or_default(),
            false => self.named(name),
        }
    }
}

/// Keeps the candidates with the most parameters that suit their typed arguments.
fn keep_highest(
    candidates: &mut Vec<Candidate<'_>>,
    arguments: &[Definition],
    suits: impl Fn(&str, &Definition) -> bool,
) {
    let score = |candidate: &Candidate<'_>| {
        let pairs = candidate.parameters.iter().zip(arguments);
        pairs
            .filter(|(parameter, argument)| !is_untyped(argument) && suits(parameter, argument))
            .count()
    };
    let highest = candidates.iter().map(score).max();
    candidates.retain(|it| Some(score(it)) == highest);
}

/// Of the candidates with the same parameters, the first on the search path hides the rest.
pub fn unhidden(candidates: Vec<Candidate<'_>>) -> Vec<Candidate<'_>> {
    let mut seen = std::collections::BTreeSet::new();
    candidates.into_iter().filter(|it| seen.insert(it.parameters.clone())).collect()
}
