//! Picks one member of each family, so that the tables of a result belong together.

use ivd_catalog::families::{Families, Variant};
use ivd_catalog::names::{fold_case, same};

/// A number that stands alone in a question is a variant only with this many digits: `2024`, `002`.
const MIN_DIGITS: usize = 3;

/// The variant of one result, which each table that is picked may narrow.
pub struct Chooser<'a> {
    families: &'a Families,
    chosen: Variant,
    /// What the request has that may be a variant's value.
    mentioned: Vec<String>,
}

/// The variant that is spelled so, or the start of one: `002` of `002_01`.
pub fn named(families: &Families, name: &str) -> Option<Variant> {
    let starts = families.variants().iter().flat_map(|(variant, _)| {
        (1..=variant.parts.len()).map(|end| Variant { parts: variant.parts[..end].to_vec() })
    });
    starts.into_iter().find(|start| same(&start.to_string(), name.trim()))
}

impl<'a> Chooser<'a> {
    pub fn new<'t>(
        families: &'a Families,
        chosen: Variant,
        texts: impl Iterator<Item = &'t str>,
    ) -> Self {
        let mut mentioned = Vec::new();
        for token in
            texts.flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'))
        {
            if token.len() >= MIN_DIGITS || !token.starts_with(char::is_numeric) {
                let numbers = token.split(|it: char| !it.is_numeric()).filter(|it| !it.is_empty());
                mentioned.extend(numbers.chain([token]).map(fold_case));
            }
        }
        mentioned.sort_unstable();
        Self { families, chosen, mentioned }
    }

    /// The member that agrees with those picked before: the one that the request names, or else the
    /// leader, or else the first. None where the variant has no such table.
    pub fn pick(&mut self, leader: u32) -> Option<u32> {
        if self.families.variant(leader).is_none() {
            return Some(leader);
        }
        let own = [leader];
        let members = self.families.of(leader).map_or(&own[..], |family| &family.members);
        let members = members.iter().filter_map(|id| Some((*id, self.families.variant(*id)?)));
        let agreeing = members.filter(|(_, variant)| variant.agrees(&self.chosen));
        let is_mentioned =
            |part: &&(u32, String)| self.mentioned.binary_search(&fold_case(&part.1)).is_ok();
        let (member, variant) = agreeing.rev().max_by_key(|(id, variant)| {
            (variant.parts.iter().filter(is_mentioned).count(), *id == leader)
        })?;
        for part in &variant.parts {
            if !self.chosen.parts.contains(part) {
                self.chosen.parts.push(part.clone());
            }
        }
        Some(member)
    }
}
