//! An endpoint's `include` and `exclude` patterns, applied by building a smaller snapshot.

mod supplement;

use crate::model::{COLUMN, Constraint, Field, KeyColumn, Object, Table};
use crate::names::{Pattern, fold_case, mentions};
use crate::{Catalog, Snapshot, SnapshotRef, TableFinder, TooLarge};
use std::collections::HashSet;

/// Hiding either half of a pair hides both, whatever the component makes of pairs.
const STORAGE_PREFIX: &str = "NS_";

/// Patterns of `TABLE` or `TABLE.COLUMN`, where a table may have its schema before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visibility {
    /// With any, only what they match is shown.
    pub include: Vec<String>,
    /// What they match is never shown.
    pub exclude: Vec<String>,
}

impl Visibility {
    /// Whether there is no pattern.
    pub fn shows_all(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// Whether a pattern fits any table, column or routine of a catalog.
    pub fn fits_any(pattern: &str, catalog: &Catalog) -> bool {
        let rule = Rule::new(pattern);
        let fits = |table: &Table| {
            let is_named = |pattern: &Pattern| spellings(table).any(|name| pattern.matches(&name));
            let has = |pattern: &Pattern| table.columns.iter().any(|it| pattern.matches(&it.name));
            is_named(&rule.table)
                || rule.column.as_ref().is_some_and(|it| is_named(&it.0) && has(&it.1))
        };
        catalog.tables.iter().any(fits)
            || catalog
                .objects
                .iter()
                .flatten()
                .any(|it| it.kind != COLUMN && rule.table.matches(&it.name))
    }

    /// The snapshot without what is hidden, and without any key, index or SQL text that names it.
    pub fn apply(&self, whole: &SnapshotRef) -> Result<Snapshot, TooLarge> {
        let mut catalog = whole.thaw();
        let rules = Rules::new(self);
        let hidden = Hidden::find(&rules, whole, &catalog)?;
        hidden.remove_from(&mut catalog);
        Snapshot::build_with(catalog, supplement::narrow(whole.thaw_supplement(), &hidden))
    }
}

struct Rule {
    table: Pattern,
    /// The same text, read as a table's pattern and a column's.
    column: Option<(Pattern, Pattern)>,
}

impl Rule {
    fn new(text: &str) -> Self {
        let text = text.trim();
        // SQL's quotes are dropped from around each part, as they are in a tool's arguments.
        let parts = text.split('.').map(|part| match part.as_bytes() {
            [b'"', .., b'"'] | [b'`', .., b'`'] | [b'[', .., b']'] => &part[1..part.len() - 1],
            _ => part,
        });
        let text = parts.collect::<Vec<_>>().join(".");
        let column =
            text.rsplit_once('.').map(|(table, it)| (Pattern::new(table), Pattern::new(it)));
        Self { table: Pattern::new(&text), column }
    }
}

/// Every name that a pattern may give a table by.
fn spellings(table: &Table) -> impl Iterator<Item = String> + use<> {
    let qualified = table.schema.as_ref().map(|schema| format!("{schema}.{}", table.bare_name));
    [table.name.clone(), table.bare_name.clone()].into_iter().chain(qualified)
}

struct Rules {
    include: Vec<Rule>,
    exclude: Vec<Rule>,
}

/// What the rules say of one table.
struct Verdict<'a> {
    shown: bool,
    /// With none, every column is included.
    included: Option<Vec<&'a Pattern>>,
    excluded: Vec<&'a Pattern>,
}

impl Rules {
    fn new(visibility: &Visibility) -> Self {
        let rules = |texts: &[String]| texts.iter().map(|text| Rule::new(text)).collect();
        Self { include: rules(&visibility.include), exclude: rules(&visibility.exclude) }
    }

    /// `names` has every spelling of one table, and of its twin.
    fn judge(&self, names: &[String]) -> Verdict<'_> {
        let fits = |pattern: &Pattern| names.iter().any(|name| pattern.matches(name));
        let whole = |rules: &[Rule]| rules.iter().any(|rule| fits(&rule.table));
        let [included, excluded] = [&self.include, &self.exclude].map(|rules| {
            let parts = rules.iter().filter_map(|rule| rule.column.as_ref());
            parts.filter(|(table, _)| fits(table)).map(|(_, column)| column).collect::<Vec<_>>()
        });
        let included = Some(included).filter(|_| !self.include.is_empty() && !whole(&self.include));
        let shown = !whole(&self.exclude) && included.as_ref().is_none_or(|it| !it.is_empty());
        Verdict { shown, included, excluded }
    }
}

impl Verdict<'_> {
    fn shows_column(&self, name: &str) -> bool {
        let any = |patterns: &[&Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        self.shown && self.included.as_deref().is_none_or(any) && !any(&self.excluded)
    }
}

struct Hidden<'a> {
    rules: &'a Rules,
    finder: TableFinder,
    /// By position in the whole catalog.
    verdicts: Vec<Verdict<'a>>,
    /// The hidden columns of each table that is itself shown.
    columns: Vec<Vec<String>>,
    /// The names that no SQL text may hold: of hidden tables, and of shown tables' hidden columns.
    everywhere: Names,
    tables: Names,
}

/// A set of names, made for finding any of thousands in a text.
#[derive(Default)]
struct Names {
    words: HashSet<String>,
    phrases: Vec<String>,
}

impl Names {
    fn add(&mut self, name: &str) {
        if name.chars().all(crate::names::in_word) {
            self.words.insert(fold_case(name));
        } else {
            // In SQL, a quote inside a name is doubled.
            self.phrases.extend([name.to_owned(), name.replace('"', "\"\"").replace('`', "``")]);
        }
    }

    fn any_in(&self, text: &str) -> bool {
        fold_case(text).split(|it| !crate::names::in_word(it)).any(|word| self.words.contains(word))
            || self.phrases.iter().any(|phrase| mentions(text, phrase))
    }
}

impl<'a> Hidden<'a> {
    fn find(rules: &'a Rules, whole: &SnapshotRef, catalog: &Catalog) -> Result<Self, TooLarge> {
        let spellings = |id: u32| spellings(&catalog.tables[id as usize]);
        let verdict = |id| match whole.pair(id, STORAGE_PREFIX) {
            Some(pair) => rules
                .judge(&spellings(pair.view).chain(spellings(pair.storage)).collect::<Vec<_>>()),
            None => rules.judge(&spellings(id).collect::<Vec<_>>()),
        };
        let verdicts: Vec<_> = (0..whole.table_count()).map(verdict).collect();
        let (mut everywhere, mut tables, mut columns) =
            (Names::default(), Names::default(), Vec::new());
        for (table, verdict) in catalog.tables.iter().zip(&verdicts) {
            let names = table.columns.iter().map(|column| &column.name);
            let hidden = names.filter(|name| verdict.shown && !verdict.shows_column(name));
            columns.push(hidden.cloned().inspect(|name| everywhere.add(name)).collect());
            if !verdict.shown {
                everywhere.add(&table.bare_name);
                tables.add(&table.bare_name);
            }
        }
        Ok(Self {
            rules,
            finder: TableFinder::new(&catalog.tables)?,
            verdicts,
            columns,
            everywhere,
            tables,
        })
    }

    /// Asks the verdict on any name, also one that the catalog refers to and does not have.
    fn ask<T>(&self, table: &str, ask: impl FnOnce(&Verdict<'_>) -> T) -> T {
        if let Some(at) = self.finder.find(table) {
            return ask(&self.verdicts[at]);
        }
        let bare_name = table.rsplit('.').next().unwrap_or(table);
        let view = fold_case(bare_name).strip_prefix(&fold_case(STORAGE_PREFIX)).map(str::to_owned);
        let names: Vec<_> =
            [table.to_owned(), bare_name.to_owned()].into_iter().chain(view).collect();
        ask(&self.rules.judge(&names))
    }

    fn shows_table(&self, table: &str) -> bool {
        self.ask(table, |verdict| verdict.shown)
    }

    fn shows_column(&self, table: &str, column: &str) -> bool {
        self.ask(table, |verdict| verdict.shows_column(column))
    }

    /// Whether text that belongs to a table names a hidden table, or a hidden column of its own
    /// or of a table that the text names.
    fn leaks(&self, table: &str, text: &str) -> bool {
        let own = self.finder.find(table).map_or(&[][..], |at| &self.columns[at]);
        let named =
            text.split(|it| !crate::names::in_word(it)).filter_map(|it| self.finder.find(it));
        let mut columns = own.iter().chain(named.flat_map(|at| &self.columns[at]));
        self.everywhere.any_in(text)
            && (self.tables.any_in(text) || columns.any(|column| mentions(text, column)))
    }

    /// Engines build the names of keys and indexes from those of tables and columns.
    fn leaks_in_name(&self, table: &str, name: &str) -> bool {
        let cuts = || name.match_indices('_').map(|(at, _)| at);
        let starts = || std::iter::once(0).chain(cuts().map(|at| at + 1));
        let mut runs = starts().flat_map(|start| {
            cuts()
                .chain([name.len()])
                .filter(move |end| *end > start)
                .map(move |end| &name[start..end])
        });
        // The name of a shown table may itself hold a hidden one's.
        let own = fold_case(table);
        runs.any(|run| !own.contains(&fold_case(run)) && self.leaks(table, run))
    }

    fn shows_key(&self, table: &str, target: Option<&str>, columns: &[KeyColumn]) -> bool {
        let shows_target = |target| {
            let mut referenced = columns.iter().filter_map(|column| column.referenced.as_deref());
            self.shows_table(target) && referenced.all(|column| self.shows_column(target, column))
        };
        columns.iter().all(|column| self.shows_column(table, &column.name))
            && target.is_none_or(shows_target)
    }

    fn remove_from(&self, catalog: &mut Catalog) {
        catalog.tables.retain(|table| self.shows_table(&table.name));
        catalog.tables.iter_mut().for_each(|table| self.narrow(table));
        catalog.indexes.retain(|index| {
            let mut texts = index.columns.iter().chain(&index.predicate);
            self.shows_table(&index.table)
                && !texts.any(|text| self.leaks(&index.table, text))
                && !self.leaks_in_name(&index.table, &index.name)
        });
        catalog.triggers.retain(|it| self.shows_other(&it.name, it.table.as_deref()));
        catalog.definitions.retain(|it| self.shows_other(&it.name, None));
        catalog.routines.retain(|it| {
            let parameters = it.parameters.iter();
            let parts = parameters
                .flat_map(|it| it.name.iter().chain([&it.data_type]).chain(&it.default_value));
            self.shows_other(&it.name, None)
                && !parts.chain(&it.returns).any(|text| self.everywhere.any_in(text))
        });
        let sources = catalog.tables.iter_mut().map(|it| &mut it.source);
        let sources = sources.chain(catalog.triggers.iter_mut().map(|it| &mut it.source));
        for source in sources.chain(catalog.routines.iter_mut().map(|it| &mut it.source)) {
            source.take_if(|text| self.everywhere.any_in(text));
        }
        let kept: HashSet<_> = catalog.indexes.iter().map(|index| &index.name).collect();
        if let Some(objects) = &mut catalog.objects {
            objects.retain(|it| {
                self.shows_object(it) && (it.kind != "INDEX" || kept.contains(&it.name))
            });
        }
        self.remove_fields(catalog);
    }

    /// The columns that pass through from the `IVD$` views may hold SQL.
    fn remove_fields(&self, catalog: &mut Catalog) {
        let clean = |extra: &mut Vec<Field>| {
            extra.retain(|field| !self.everywhere.any_in(&field.value.to_string()));
        };
        for table in &mut catalog.tables {
            for key in &mut table.constraints {
                clean(&mut key.extra);
                key.columns.iter_mut().for_each(|it| clean(&mut it.extra));
            }
            table.attributes.iter_mut().for_each(|it| clean(&mut it.extra));
            table.captions.iter_mut().for_each(|it| clean(&mut it.extra));
        }
        (catalog.objects.iter_mut().flatten().map(|it| &mut it.extra))
            .chain(catalog.indexes.iter_mut().map(|it| &mut it.extra))
            .chain(catalog.triggers.iter_mut().map(|it| &mut it.extra))
            .chain(catalog.routines.iter_mut().map(|it| &mut it.extra))
            .chain(catalog.definitions.iter_mut().map(|it| &mut it.extra))
            .for_each(clean);
    }

    /// A trigger, routine or sequence: hidden with its table, or where its name holds a hidden one.
    fn shows_other(&self, name: &str, table: Option<&str>) -> bool {
        let is_excluded = self.rules.exclude.iter().any(|rule| rule.table.matches(name));
        let Rules { include, .. } = self.rules;
        // What belongs to no table must be included by its own name, or by its owner's.
        let is_included = table.is_some_and(|it| self.finder.find(it).is_some())
            || (!self.everywhere.any_in(name)
                && (include.is_empty()
                    || include.iter().any(|it| it.table.matches(table.unwrap_or(name)))));
        !is_excluded
            && is_included
            && table.is_none_or(|it| self.shows_table(it))
            && !self.leaks_in_name(table.unwrap_or(""), name)
    }

    fn shows_object(&self, object: &Object) -> bool {
        let is_table = object.kind.ends_with("TABLE") || crate::model::is_view(&object.kind);
        match &object.parent {
            Some(table) if object.kind == COLUMN => self.shows_column(table, &object.name),
            _ if is_table => self.shows_table(&object.name),
            parent => self.shows_other(&object.name, parent.as_deref()),
        }
    }

    fn narrow(&self, table: &mut Table) {
        let name = table.name.as_str();
        let leaks = |text: &String| self.leaks(name, text);
        let shows =
            |column: &Option<String>| column.as_ref().is_none_or(|it| self.shows_column(name, it));
        table.note.take_if(|note| leaks(note));
        table.extra.retain(|field| !leaks(&field.value.to_string()));
        table.columns.retain(|column| self.shows_column(name, &column.name));
        for column in &mut table.columns {
            column.ref_tables.retain(|target| self.shows_table(target));
            column.default_value.take_if(|text| leaks(text));
            column.data_type.take_if(|text| is_row_type(text) && self.tables.any_in(text));
            column.generated.iter_mut().filter(|text| leaks(text)).for_each(String::clear);
            column.extra.retain(|field| !leaks(&field.value.to_string()));
        }
        table.constraints.retain(
            |Constraint { referenced_table, columns, check_clause, .. }| {
                self.shows_key(name, referenced_table.as_deref(), columns)
                    && !check_clause.iter().any(leaks)
            },
        );
        for constraint in
            table.constraints.iter_mut().filter(|it| self.leaks_in_name(name, &it.name))
        {
            constraint.name.clear();
        }
        table.annotated_references.retain(|it| self.shows_key(name, Some(&it.target), &it.columns));
        table.captions.retain(|caption| shows(&caption.column));
        table
            .attributes
            .retain(|it| shows(&it.column) && !it.value.iter().chain(&it.filter).any(leaks));
    }
}

/// PostgreSQL can give a column the type of a table's row. Built-in types have no such name.
fn is_row_type(data_type: &str) -> bool {
    const BUILT_IN: [&str; 8] =
        ["date", "time", "timestamp", "text", "money", "point", "line", "zone"];
    !fold_case(data_type).split([' ', '(', '[']).any(|word| BUILT_IN.contains(&word))
}
