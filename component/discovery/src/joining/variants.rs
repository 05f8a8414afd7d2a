//! Keeps joins within a variant. A guess is made once for a family, and then for each member its
//! target is looked up.

use super::outline::Outline;
use ivd_catalog::families::{Families, Variant};
use std::collections::HashMap;

/// A table that is itself a copy refers to no more copies than this, such as a firm's periods.
const MAX_TARGETS: usize = 24;

/// The members of one family, by their values on some of its axes.
type Members<'a> = HashMap<Vec<&'a str>, Vec<u32>>;

pub struct Copies<'a> {
    families: &'a Families,
    /// For each id, the member that stands for its family, or else itself.
    models: Vec<u32>,
    /// By a family's model, and the axes that it shares with a referring table.
    members: HashMap<(u32, Vec<u32>), Members<'a>>,
}

impl<'a> Copies<'a> {
    pub fn new(families: &'a Families, outlines: &[Outline]) -> Self {
        let mut models: Vec<u32> = (0..outlines.len() as u32).collect();
        for family in families.all() {
            let width = |id: &&u32| outlines[**id as usize].columns.len();
            if let Some(widest) = family.members.iter().rev().max_by_key(width) {
                family.members.iter().for_each(|id| models[*id as usize] = *widest);
            }
        }
        Self { families, models, members: HashMap::new() }
    }

    pub fn model(&self, table: u32) -> u32 {
        self.models[table as usize]
    }

    /// The copies of `model` that the rows of `from` may refer to.
    pub fn targets(&mut self, from: u32, model: u32) -> Vec<u32> {
        let families = self.families;
        if self.model(from) == model {
            return vec![from];
        }
        let Some(family) = families.of(model) else {
            return Vec::from_iter(families.agree(from, model).then_some(model));
        };
        let (Some(own), Some(theirs)) = (families.variant(from), families.variant(model)) else {
            return family.members.clone();
        };
        let axes = own.parts.iter().map(|(axis, _)| *axis);
        let shared: Vec<u32> = axes.filter(|axis| value(theirs, *axis).is_some()).collect();
        let values = |variant: &'a Variant| -> Vec<&'a str> {
            shared.iter().filter_map(|axis| value(variant, *axis)).collect()
        };
        let members = self.members.entry((model, shared.clone())).or_insert_with(|| {
            let mut members = Members::new();
            for id in &family.members {
                let key = families.variant(*id).map(values).unwrap_or_default();
                members.entry(key).or_default().push(*id);
            }
            members
        });
        members.get(&values(own)).into_iter().flatten().copied().take(MAX_TARGETS).collect()
    }
}

/// The copy of a table that is of a variant, and otherwise most like it: `002_03` for `001_03` in
/// `002`. A table that all variants share is its own copy.
pub fn copy_in(families: &Families, table: u32, variant: &Variant) -> Option<u32> {
    let Some(own) = families.variant(table) else { return Some(table) };
    let members = families.of(table).map_or(vec![table], |family| family.members.clone());
    let members = members.into_iter().filter_map(|id| Some((id, families.variant(id)?)));
    let likeness = |other: &Variant| other.parts.iter().filter(|it| own.parts.contains(it)).count();
    let agreeing = members.filter(|(_, it)| it.agrees(variant));
    agreeing.rev().max_by_key(|(_, it)| likeness(it)).map(|(id, _)| id)
}

fn value(variant: &Variant, axis: u32) -> Option<&str> {
    variant.parts.iter().find(|part| part.0 == axis).map(|part| part.1.as_str())
}
