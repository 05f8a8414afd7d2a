//! Chooses among the tables that a reference's pattern fits: those of the referring table's firm.
//!
//! A firm is whatever the wildcards stand for, such as a number in the name, or a tenant's schema.

use super::pattern::{WILDCARDS, is_pattern};
use ivd_catalog::model::Table;
use ivd_catalog::names::fold_case;
use std::collections::{BTreeMap, HashMap};

/// The tables of one schema, by the words that the wildcards stand for.
type Firms = BTreeMap<Vec<String>, Vec<usize>>;

/// The tables that one pattern fits.
pub struct Targets {
    pattern: String,
    schemas: HashMap<Option<String>, Firms>,
    /// Each schema, by what the wildcards of the pattern's schema stand for.
    tenants: HashMap<String, Option<String>>,
}

impl Targets {
    pub fn new(pattern: &str, fitting: &[usize], tables: &[Table]) -> Self {
        let (mut schemas, mut tenants) = (HashMap::<_, Firms>::new(), HashMap::new());
        for at in fitting {
            let table = &tables[*at];
            let firms = schemas.entry(table.schema.clone()).or_default();
            firms.entry(firm(pattern, table)).or_default().push(*at);
            tenants.extend(tenant(pattern, table).map(|tenant| (tenant, table.schema.clone())));
        }
        Self { pattern: fold_case(pattern), schemas, tenants }
    }

    /// The targets for a table that was named by `its_pattern`, which may be a plain name.
    pub fn of(
        &self,
        table: &Table,
        its_pattern: &str,
        default_schema: &Option<String>,
    ) -> Vec<usize> {
        let Some(firms) = self.schema_for(table, its_pattern, default_schema) else {
            return Vec::new();
        };
        let (name, (_, bare_pattern)) = (fold_case(&table.bare_name), halves(&self.pattern, table));
        let prefix = bare_pattern.split(WILDCARDS).next().unwrap_or_default();
        let after_prefix = name.strip_prefix(prefix).map(words).unwrap_or_default();
        let own = firm(its_pattern, table);
        let mut numbers = words(&name);
        numbers.retain(|word| word.starts_with(char::is_numeric));

        // Period `001 01` belongs to firm `001`, and that firm has all its periods.
        let holding = |key: &Vec<String>| {
            (1..=key.len()).rev().find_map(|length| firms.get(&key[..length])).cloned()
        };
        let within = |key: &Vec<String>| {
            let parts = firms.range(key.clone()..).take_while(|(it, _)| it.starts_with(key));
            let parts: Vec<usize> = parts.flat_map(|(_, tables)| tables).copied().collect();
            (!key.is_empty() && !parts.is_empty()).then_some(parts)
        };
        // A plain name may have its firm anywhere, as `bill_east` has.
        let anywhere = || {
            let all = if own.is_empty() { words(&name) } else { Vec::new() };
            (0..all.len()).find_map(|start| holding(&all[start..].to_vec()))
        };
        // A table of no firm refers to each firm's, unless the target is of none either.
        let is_number =
            |key: &Vec<String>| key.first().is_some_and(|it| it.starts_with(char::is_numeric));
        let is_of_none = numbers.is_empty()
            && (own.is_empty() || firms.keys().next_back().is_some_and(is_number));
        let shared = || match firms.get([].as_slice()) {
            Some(tables) if is_of_none || firms.len() == 1 => Some(tables.clone()),
            _ => is_of_none.then(|| firms.values().flatten().copied().collect()),
        };
        ([&after_prefix, &own, &numbers].into_iter().find_map(holding))
            .or_else(|| [&own, &numbers].into_iter().find_map(within))
            .or_else(anywhere)
            .or_else(shared)
            .unwrap_or_default()
    }

    fn schema_for(
        &self,
        table: &Table,
        its_pattern: &str,
        default: &Option<String>,
    ) -> Option<&Firms> {
        self.schemas.get(&table.schema).or_else(|| match halves(&self.pattern, table).0 {
            None => self.schemas.get(default),
            Some(schema) if is_pattern(schema) => {
                self.schemas.get(self.tenants.get(&tenant(its_pattern, table)?)?)
            }
            Some(_) => self.schemas.values().next(),
        })
    }
}

/// The parts of a pattern that are for a table's schema and for its bare name.
fn halves<'a>(pattern: &'a str, table: &Table) -> (Option<&'a str>, &'a str) {
    match pattern.split_once('.').filter(|_| table.schema.is_some()) {
        Some((schema, bare_name)) => (Some(schema), bare_name),
        None => (None, pattern),
    }
}

/// The words of a table's bare name that the wildcards stand for.
fn firm(pattern: &str, table: &Table) -> Vec<String> {
    let (_, pattern) = halves(pattern, table);
    let mut found = words(&wild_part(pattern, &table.bare_name).unwrap_or_default());
    for fixed in words(&wild_part(pattern, pattern).unwrap_or_default()) {
        if let Some(at) = found.iter().position(|word| *word == fixed) {
            found.remove(at);
        }
    }
    found
}

fn tenant(pattern: &str, table: &Table) -> Option<String> {
    wild_part(halves(pattern, table).0?, table.schema.as_ref()?)
}

/// What a name has from the place of a pattern's first wildcard to that of its last.
fn wild_part(pattern: &str, name: &str) -> Option<String> {
    let (pattern, name) = (fold_case(pattern), fold_case(name));
    let (prefix, suffix) = (pattern.split_once(WILDCARDS)?.0, pattern.rsplit_once(WILDCARDS)?.1);
    Some(name.strip_prefix(prefix)?.strip_suffix(suffix)?.to_owned())
}

/// The runs of letters and the runs of digits.
fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let class = |letter: &char| (letter.is_alphanumeric(), letter.is_numeric());
    let runs = letters.chunk_by(|a, b| class(a) == class(b));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}
