//! A data dictionary to fill in: the core tables first, with each guessed reference.

use anyhow::Result;
use ivd_catalog::families::{Families, Family};
use ivd_catalog::model::STORAGE_PREFIX;
use ivd_catalog::model::{Listing, Table};
use ivd_catalog::{Blobs, Catalog, SnapshotRef};
use ivd_databases::loader::annotations::Names;
use ivd_databases::loader::annotations::csv::protect;
use ivd_discovery::joining::{Join, Origin};
use ivd_discovery::{Index, prepare};
use std::collections::{HashMap, HashSet};

/// Half of what an annotation file may have, which leaves room to fill it in.
const MAX_BYTES: usize = 32 * 1024 * 1024;
/// Excel shows no more than 1,048,576.
const MAX_ROWS: usize = 1_000_000;
/// What the catalog already says is only a reminder.
const MAX_KNOWN_BYTES: usize = 200;

/// The reader of annotations ignores `type`, `known` and `reason`.
#[rustfmt::skip]
const HEADER: [&str; 12] = [
    "table", "column", "type", "known", "description", "values", "filter", "ref_table", "when",
    "guess", "reason", "confirmed",
];

pub struct Dictionary {
    pub csv: Vec<u8>,
    /// A family counts once in these.
    pub tables: usize,
    pub all_tables: usize,
    pub guesses: usize,
}

/// The cells that are written for the user.
#[derive(Default)]
struct Row<'a> {
    table: &'a str,
    column: &'a str,
    data_type: &'a str,
    known: String,
    guess: Option<Guess>,
}

struct Guess {
    target: String,
    reason: String,
}

impl Dictionary {
    pub fn of(snapshot: &SnapshotRef, max_tables: usize, delimiter: u8) -> Result<Self> {
        let blobs = Blobs::build(prepare(snapshot, STORAGE_PREFIX))?;
        let (index, Catalog { tables, objects, .. }) = (Index::open(&blobs), snapshot.thaw());
        let system = objects.into_iter().flatten().filter(|it| it.listing == Listing::System);
        let system: HashSet<_> =
            system.filter(|it| it.parent.is_none()).map(|it| it.name).collect();
        let families = index.families();
        let patterns = patterns(&families, &tables)?;
        let source = Source { snapshot, index: &index, tables: &tables, patterns };
        // A family that no pattern fits is written member by member.
        let spread = |id: u32| match families.of(id) {
            Some(family) if !source.patterns.contains_key(&id) => family.members.clone(),
            _ => vec![id],
        };
        let mut ranked: Vec<u32> = index.core_tables().into_iter().flat_map(spread).collect();
        ranked.retain(|id| !system.contains(&tables[*id as usize].name));

        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(delimiter).terminator(csv::Terminator::CRLF);
        // Without the mark, Excel reads it in the system's code page.
        let mut writer = builder.from_writer(Vec::from("\u{FEFF}"));
        writer.write_record(HEADER)?;
        let (mut written, mut guesses, mut lines) = (0, 0, 0);
        for id in ranked.iter().take(max_tables) {
            if writer.get_ref().len() > MAX_BYTES || lines > MAX_ROWS {
                break;
            }
            for row in source.rows(*id) {
                writer.write_record(row.cells().map(|cell| protect(cell).into_owned()))?;
                guesses += usize::from(row.guess.is_some());
                lines += 1;
            }
            written += 1;
        }
        Ok(Self { csv: writer.into_inner()?, tables: written, all_tables: ranked.len(), guesses })
    }
}

impl Row<'_> {
    fn cells(&self) -> [&str; HEADER.len()] {
        let (target, reason) = self.guess.as_ref().map_or(("", ""), |it| (&it.target, &it.reason));
        let known = &self.known[..self.known.floor_char_boundary(MAX_KNOWN_BYTES)];
        [self.table, self.column, self.data_type, known, "", "", "", "", "", target, reason, ""]
    }
}

/// For each member of a family, a pattern that fits that family and no other table.
fn patterns(families: &Families, tables: &[Table]) -> Result<HashMap<u32, String>> {
    let mut names = Names::new(tables).map_err(|error| anyhow::anyhow!("{}", error.text()))?;
    let mut patterns = HashMap::new();
    for Family { pattern, members } in families.all() {
        let by_digits =
            tables[members[0] as usize].name.replace(|it: char| it.is_ascii_digit(), "?");
        let fits = |pattern: &&String| {
            names.tables(pattern).iter().copied().eq(members.iter().map(|id| *id as usize))
        };
        if let Some(pattern) = [pattern, &by_digits].into_iter().find(fits) {
            patterns.extend(members.iter().map(|id| (*id, pattern.clone())));
        }
    }
    Ok(patterns)
}

struct Source<'a> {
    snapshot: &'a SnapshotRef,
    index: &'a Index<'a>,
    tables: &'a [Table],
    patterns: HashMap<u32, String>,
}

impl Source<'_> {
    /// The table's row, and for each column a row, or one for each of its guesses.
    fn rows(&self, id: u32) -> Vec<Row<'_>> {
        let own = &self.tables[id as usize];
        let table = self.patterns.get(&id).unwrap_or(&own.name);
        let (joins, codes) =
            (self.index.joins_from(id), self.snapshot.codes(id, Some(STORAGE_PREFIX)));
        let known = own.description.clone().unwrap_or_default();
        let mut rows = vec![Row { table, data_type: &own.kind, known, ..Row::default() }];
        for column in &own.columns {
            // The columns before the last are those that both tables share, such as a company's.
            let from_it =
                joins.iter().filter(|it| it.columns.last().is_some_and(|it| it.0 == column.name));
            let (guessed, stated): (Vec<_>, Vec<_>) =
                from_it.partition(|it| it.origin == Origin::Guess);
            let mut known = Vec::from_iter(column.description.clone());
            known.extend(stated.iter().map(|it| format!("refers to {}", self.target(it))));
            let lists = codes.iter().filter(|list| list.column == column.name);
            known.extend(lists.map(|list| ivd_catalog::codes::format(&list.codes)));
            let row = |guess| Row {
                table,
                column: &column.name,
                data_type: column.data_type.as_deref().unwrap_or_default(),
                known: known.join("; "),
                guess,
            };
            rows.extend(guessed.is_empty().then(|| row(None)));
            rows.extend(guessed.into_iter().map(|join| row(Some(self.guess(join)))));
        }
        rows
    }

    fn guess(&self, join: &Join) -> Guess {
        let target = match &*join.columns {
            [(_, referenced)] => format!("{}.{referenced}", self.target(join)),
            _ => self.target(join).to_owned(),
        };
        Guess { target, reason: join.reason.map(|it| it.to_string()).unwrap_or_default() }
    }

    /// Each member of a family refers to its own member of the target's.
    fn target(&self, join: &Join) -> &str {
        let pattern =
            self.patterns.get(&join.to).filter(|_| self.patterns.contains_key(&join.from));
        pattern.unwrap_or(&self.tables[join.to as usize].name)
    }
}
