//! Parameters such as `anyarray`, which stand for a type that the arguments settle.

use super::{ARRAY, Definition, Strict, is_untyped};
use ivd_catalog::types::{ENUM, MULTIRANGE, RANGE};

/// What one family of such parameters stands for in a call.
#[derive(Default)]
struct Family {
    /// Each argument's type, or that of what it holds.
    elements: Vec<Definition>,
    range: Option<Definition>,
    multirange: Option<Definition>,
    is_used: bool,
}

/// The `anyelement` family, whose types must be the same, and the `anycompatible` one.
#[derive(Default)]
pub struct Binding([Family; 2]);

/// A polymorphic type's family, and the rest of its name: such as `array`, or nothing.
fn split(name: &str) -> Option<(usize, &str)> {
    let (family, shape) = match name.strip_prefix("anycompatible") {
        Some(shape) => (1, shape),
        None => (0, name.strip_prefix("any")?),
    };
    let is_known =
        matches!(shape, "" | "element" | "nonarray" | "enum" | "array" | "range" | "multirange");
    is_known.then_some((family, shape))
}

pub fn is_polymorphic(name: &str) -> bool {
    split(name).is_some()
}

impl Binding {
    /// Whether only literals stand where one exact type is needed.
    pub fn is_undetermined(&self) -> bool {
        self.0[0].is_used && self.0[0].elements.is_empty()
    }
}

impl Strict<'_> {
    /// Nothing where the arguments do not fit the polymorphic parameters, or each other.
    pub(super) fn bind(&self, parameters: &[&str], arguments: &[Definition]) -> Option<Binding> {
        let mut binding = Binding::default();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let Some((family, shape)) = split(parameter) else { continue };
            let family = &mut binding.0[family];
            family.is_used = true;
            if is_untyped(argument) {
                continue;
            }
            let base = self.base(argument);
            let element = match shape {
                "array" if base.category == ARRAY => self.inner(&base)?,
                "range" if base.kind == RANGE => self.inner(family.range.insert(base))?,
                "multirange" if base.kind == MULTIRANGE => {
                    self.inner(family.range.insert(self.inner(family.multirange.insert(base))?))?
                }
                "array" | "range" | "multirange" => return None,
                _ => argument.clone(),
            };
            family.elements.push(element);
        }
        let [exact, compatible] = &mut binding.0;
        if exact.elements.iter().any(|it| it.name != exact.elements[0].name) {
            return None;
        }
        if !compatible.elements.is_empty() {
            compatible.elements = vec![self.common_type(&compatible.elements).ok()?];
        }
        let fits =
            |(family, shape): (usize, &str)| match (shape, binding.0[family].elements.first()) {
                ("enum", element) => element.is_some_and(|it| it.kind == ENUM),
                ("nonarray", Some(element)) => self.base(element).category != ARRAY,
                _ => true,
            };
        parameters.iter().filter_map(|it| split(it)).all(fits).then_some(binding)
    }

    /// The type that a name in a signature stands for, where that is known.
    pub(super) fn bound(&self, name: &str, binding: &Binding) -> Option<Definition> {
        let Some((place, shape)) = split(name) else {
            return self.definition(name).filter(|it| it.bare_name != "any");
        };
        let family = &binding.0[place];
        let fallback = || self.definition("text").filter(|_| place == 1 && family.is_used);
        let element = family.elements.first().cloned().or_else(fallback)?;
        match shape {
            // An `int2vector` is an array too, and stays what it is.
            "array" if element.category == ARRAY => None,
            "array" => self.definition(&format!("{}[]", element.name)),
            "range" => family.range.clone(),
            "multirange" => family.multirange.clone(),
            _ => Some(element),
        }
    }
}
