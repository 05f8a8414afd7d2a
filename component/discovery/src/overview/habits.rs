//! Learns how a catalog names its tables and keys, and which columns most of its tables have.

use super::Placed;
use crate::joining::Join;
use crate::profile::{Profile, Profiles};
use ivd_catalog::names::fold_accents;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A habit is that of at least so many tables, and of one table in so many.
const MIN_TABLES: usize = 3;
const ONE_IN: usize = 8;
const PREFIX_ONE_IN: usize = 25;
/// Of any one list.
const MAX_EXAMPLES: usize = 6;
/// A longer name is left out, so that the habits always fit an answer.
const MAX_NAME_BYTES: usize = 64;

/// What common columns seem to be for, by parts of their names. The first that fits counts.
const PURPOSES: [(&str, &str); 3] = [
    (
        "Audit columns",
        "creat insert modif updat write changed degistir ekleyen eklenme guncelle kaydeden olustur",
    ),
    (
        "Columns that probably mark deleted or inactive rows, which a query should leave out",
        "activ archived cancel delet disabled enabled removed void aktif iptal pasif silin",
    ),
    (
        "Columns that probably say which tenant, company or branch a row is of",
        "branch client company entity mandant org site tenant workspace empresa firma sirket sube",
    ),
];

pub fn learn(profiles: &Profiles, joins: &[Vec<Join>], placed: &[Placed]) -> Vec<String> {
    let tables: Vec<&Profile> = profiles.distinct().collect();
    let joins: Vec<&Join> = tables.iter().flat_map(|table| &joins[table.id as usize]).collect();
    let habits = [prefixes(&tables), keys(&tables), references(&joins), copies(profiles, placed)];
    habits.into_iter().flatten().chain(common_columns(&tables)).collect()
}

fn prefixes(tables: &[&Profile]) -> Option<String> {
    let names: BTreeSet<&str> = tables.iter().map(|table| table.bare_name.as_str()).collect();
    let starts = names.iter().filter_map(|name| start(name));
    let mut starts = count(starts.filter(|it| !names.contains(it.trim_end_matches('_'))));
    starts.retain(|(_, count)| *count >= MIN_TABLES.max(tables.len() / PREFIX_ONE_IN));
    (!starts.is_empty()).then(|| format!("Table names start with: {}.", counted(&starts)))
}

/// A name up to and with its first underscores, or up to its first hump.
fn start(name: &str) -> Option<&str> {
    let is_start = |(at, letter): &(usize, char)| {
        (name[..*at].ends_with('_') && *letter != '_')
            || (letter.is_uppercase() && *at > 0 && name[..*at].chars().all(char::is_lowercase))
    };
    name.char_indices().find(is_start).map(|(at, _)| &name[..at])
}

fn keys(tables: &[&Profile]) -> Option<String> {
    let keys = tables.iter().filter(|table| table.primary_key.len() == 1);
    let keys: Vec<&str> = keys.map(|table| table.primary_key[0].as_str()).collect();
    if tables.len() >= MIN_TABLES && tables.iter().all(|table| table.primary_key.is_empty()) {
        return Some("No table declares a primary key.".to_owned());
    }
    let (form, count) = commonest_form(&keys)?;
    Some(format!("Primary keys are named {form} ({count} tables)."))
}

fn references(joins: &[&Join]) -> Option<String> {
    let guessed = joins.iter().filter(|join| join.is_guess()).count();
    let columns = joins.iter().filter_map(|join| Some(join.columns.last()?.0.as_str()));
    let form = commonest_form(&columns.collect::<Vec<_>>());
    let named = form.map(|(form, count)| format!(" Their columns are named {form} ({count})."));
    (!joins.is_empty()).then(|| {
        let stated = joins.len() - guessed;
        format!("References: {stated} stated, {guessed} guessed.{}", named.unwrap_or_default())
    })
}

/// The name, start or ending that most of these names have, with `*` for the rest. The longest is
/// taken of those that nearly as many have: `*_id`, and not `*id`.
fn commonest_form(names: &[&str]) -> Option<(String, usize)> {
    let forms = |name: &&str| {
        let endings = name.char_indices().rev().skip(1).take(5).filter(|(at, _)| *at > 0);
        let endings = endings.map(|(at, _)| format!("*{}", &name[at..]));
        let start = start(name).map(|start| format!("{start}*"));
        endings.chain(start).chain([(*name).to_owned()]).collect::<Vec<_>>()
    };
    let forms = count(names.iter().flat_map(forms));
    let most = forms.first()?.1;
    let near = forms.into_iter().take_while(|(_, count)| 5 * count >= 4 * most);
    let best = near.max_by_key(|(form, _)| (form.trim_matches('*').len(), !form.contains('*')))?;
    Some(best).filter(|(_, count)| *count >= MIN_TABLES.max(names.len() / 3))
}

fn copies(profiles: &Profiles, placed: &[Placed]) -> Option<String> {
    let families = &profiles.families;
    let central =
        placed.iter().filter_map(|it| families.of(it.table)).map(|it| it.pattern.as_str());
    let patterns: Vec<&str> = central.filter(|it| it.len() <= MAX_NAME_BYTES).take(3).collect();
    let variants = families.variants().iter().map(|(variant, _)| variant.to_string());
    let variants: Vec<String> =
        variants.filter(|it| it.len() <= MAX_NAME_BYTES).take(MAX_EXAMPLES).collect();
    (!families.all().is_empty()).then(|| {
        format!(
            "{} tables are repeated, such as {}, in {} variants, such as {}. One copy of each is \
             shown. Never join two variants.",
            families.all().len(),
            patterns.join(", "),
            families.variants().len(),
            variants.join(", "),
        )
    })
}

fn common_columns(tables: &[&Profile]) -> Vec<String> {
    let mut columns = count(tables.iter().flat_map(|table| &table.columns).map(String::as_str));
    columns.retain(|(_, count)| *count >= MIN_TABLES.max(tables.len() / ONE_IN));
    let mut habits = Vec::new();
    for (purpose, parts) in PURPOSES {
        let fits = |column: &mut (&str, usize)| {
            let name = fold_accents(column.0);
            parts.split(' ').any(|part| name.contains(part))
        };
        let found: Vec<_> = columns.extract_if(.., fits).collect();
        habits.extend((!found.is_empty()).then(|| format!("{purpose}: {}.", counted(&found))));
    }
    columns.retain(|(_, count)| 3 * count >= tables.len());
    habits.extend(
        (!columns.is_empty()).then(|| format!("Other common columns: {}.", counted(&columns))),
    );
    habits
}

/// Each distinct name and how often it is there, the commonest first.
fn count<Name: Ord + AsRef<str>>(names: impl Iterator<Item = Name>) -> Vec<(Name, usize)> {
    let mut counts = BTreeMap::new();
    for name in names.filter(|name| name.as_ref().len() <= MAX_NAME_BYTES) {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<(Name, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

fn counted(names: &[(&str, usize)]) -> String {
    let names = names.iter().take(MAX_EXAMPLES).map(|(name, count)| format!("{name} ({count})"));
    names.collect::<Vec<_>>().join(", ")
}
