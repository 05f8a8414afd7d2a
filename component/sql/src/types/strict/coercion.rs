//! Which types turn into which.

use super::{ARRAY, Definition, ROW, STRING, Strict, is_untyped};

/// Where a value is converted. Each allows all that the one before it does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Context {
    Implicit,
    Assignment,
    Explicit,
}

impl Strict<'_> {
    pub(super) fn coerces(&self, from: &Definition, to: &Definition, context: Context) -> bool {
        if from.name == to.name || is_untyped(from) {
            return true;
        }
        let (from, to) = (self.base(from), self.base(to));
        let casts = [&from.implicit_casts, &from.assignment_casts, &from.explicit_casts];
        let is_row = |it: &Definition| it.category == ROW || it.name == "record";
        let by_elements = || {
            let elements = self.inner(&from).zip(self.inner(&to));
            elements.is_some_and(|(from, to)| self.coerces(&from, &to, context))
        };
        from.name == to.name
            || casts[..=context as usize].iter().any(|targets| targets.contains(&to.name))
            || is_row(&from) && is_row(&to)
            || from.category == ARRAY && to.name.ends_with("[]") && by_elements()
            // Any value can be printed as a text, and read from one.
            || context >= Context::Assignment && to.category == STRING
            || context == Context::Explicit && from.category == STRING
    }

    /// The type that all of some, at least one, become. Otherwise two that do not go together.
    pub(super) fn common_type(&self, types: &[Definition]) -> Result<Definition, [Definition; 2]> {
        let first = &types[0];
        if !is_untyped(first) && types.iter().all(|it| it.name == first.name) {
            return Ok(first.clone());
        }
        let mut known = types.iter().filter(|it| !is_untyped(it)).map(|it| self.base(it));
        let Some(mut common) = known.next() else {
            return Ok(self.definition("text").unwrap_or_else(|| first.clone()));
        };
        let implicit =
            |from: &Definition, to: &Definition| self.coerces(from, to, Context::Implicit);
        for next in known {
            if next.category != common.category {
                return Err([common, next]);
            }
            if !common.preferred && implicit(&common, &next) && !implicit(&next, &common) {
                common = next;
            }
        }
        match types.iter().find(|it| !implicit(it, &common)) {
            Some(odd) => Err([common, odd.clone()]),
            None => Ok(common),
        }
    }
}
