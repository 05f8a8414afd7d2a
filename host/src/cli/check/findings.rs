//! What a loaded catalog has, what it lacks, and how to mend that.

use super::report::{Report, count};
use crate::config::database::{CatalogMode, Database};
use ivd_catalog::model::{FOREIGN_KEY, Gap, Mode, Part, Table, is_view};
use ivd_catalog::{Catalog, Supplement, TableFinder};
use ivd_databases::loader::dictionary;
use ivd_databases::loader::views::VIEWS;
use std::collections::BTreeSet;

/// Of a kind of warning that every table may have, this many are spelled out.
const MAX_EXAMPLES: usize = 5;

pub fn add(report: &mut Report, database: &Database, catalog: &Catalog) {
    let version = catalog.version.as_deref().unwrap_or_default();
    let dialect = if catalog.dialect == "firebird-1" { ", dialect 1" } else { "" };
    report.line("engine", format_args!("{} {version}{dialect}", catalog.engine));
    report.line("mode", mode(database, catalog));
    report.line("found", contents(catalog));

    if database.options.dictionary.is_none()
        && let Some(name) = dictionary::suggest(catalog)
    {
        report.line("hint", format_args!("dictionary = \"{name}\" would add the application's own labels, references and codes"));
    }
    if catalog.tables.is_empty() {
        report.warning("it has no tables; check the database's name, `schemas` and the grants");
    }
    for gap in &catalog.gaps {
        let fails_calls = !gap.substituted
            && matches!(gap.part, Part::Objects | Part::Tables | Part::Columns | Part::Relations);
        let text = format!("{} {}, so {}", gap.source, gap.reason, consequence(gap));
        if fails_calls {
            report.error(text)
        } else {
            report.warning(text)
        }
        report.line("mend", remedy(gap, fails_calls));
    }
    let notes = catalog.tables.iter().filter_map(|table| table.note.clone());
    warn_of(report, notes.collect());
    warn_of(report, dangling_references(catalog));
    if let Some(table) = catalog.tables.iter().find(|table| has_lost_characters(table)) {
        report.warning(format!("text of {} has characters that could not be decoded", table.name));
        if ["firebird", "postgresql"].contains(&catalog.engine.as_str()) {
            report.line("mend", "name its character set in the URL, such as ?charset=WIN1254");
        }
    }
}

/// What views, routines, triggers and saved queries have taught.
pub fn add_learned(report: &mut Report, supplement: &Supplement) {
    let (joins, examples) = (supplement.learned_joins.len(), supplement.saved_queries.len());
    if joins + examples > 0 {
        let (joins, examples) =
            (count(joins, "join", "joins"), count(examples, "example", "examples"));
        report.line("learned", format_args!("{joins} and {examples} from SQL"));
    }
}

fn mode(database: &Database, catalog: &Catalog) -> &'static str {
    match (catalog.mode, database.options.catalog) {
        (Mode::Ivd, CatalogMode::Auto) if !database.options.queries.is_empty() => {
            "ivd, since the config has `queries`"
        }
        (Mode::Ivd, CatalogMode::Auto) => "ivd, since it has IVD$OBJECTS or IVD$V_COLUMNS",
        (Mode::Native, CatalogMode::Auto) => "native, since it has none of Netsim's IVD$ views",
        (Mode::Ivd, _) => "ivd, as `catalog` says",
        (Mode::Native, _) => "native, as `catalog` says",
    }
}

fn contents(catalog: &Catalog) -> String {
    let sum = |each: fn(&Table) -> usize| catalog.tables.iter().map(each).sum::<usize>();
    let views = sum(|table| is_view(&table.kind).into());
    let keys = sum(|table| table.constraints.iter().filter(|it| it.kind == FOREIGN_KEY).count());
    let referring =
        sum(|table| table.columns.iter().filter(|it| !it.ref_tables.is_empty()).count());
    let others = [
        (views, "view", "views"),
        (sum(|table| table.columns.len()), "column", "columns"),
        (keys, "foreign key", "foreign keys"),
        (referring, "column that refers to a table", "columns that refer to a table"),
        (sum(|table| table.attributes.len()), "attribute", "attributes"),
        (sum(|table| table.captions.len()), "caption", "captions"),
        (catalog.indexes.len(), "index", "indexes"),
        (catalog.triggers.len(), "trigger", "triggers"),
        (catalog.routines.len(), "routine", "routines"),
    ];
    let tables = (catalog.tables.len() - views, "table", "tables");
    let found = [tables].into_iter().chain(others.into_iter().filter(|(number, ..)| *number > 0));
    found.map(|(number, one, many)| count(number, one, many)).collect::<Vec<_>>().join(", ")
}

fn consequence(gap: &Gap) -> &'static str {
    match gap.part {
        _ if gap.substituted => "the engine's own catalog stands in",
        Part::Objects => "searches fail",
        Part::Tables | Part::Columns => "calls fail",
        Part::Relations => "ivd__describe_table fails",
        Part::RefTables => "references_out and references_in are null",
        Part::Attributes => "attributes are null, and ivd__effective_attributes fails",
        Part::Localization => "localization is null",
    }
}

fn remedy(gap: &Gap, fails_calls: bool) -> String {
    let Some(view) = VIEWS.iter().find(|view| view.part == gap.part) else {
        return "upgrade the catalog, or set `queries.columns` to SQL that gives NS_REF_TABLE too"
            .to_owned();
    };
    let last_resort = if fails_calls { "; or set catalog = \"auto\"" } else { "" };
    let (key, columns) = (view.key, view.columns.join(", "));
    format!("provide that view, or set `queries.{key}` to SQL that gives {columns}{last_resort}")
}

fn dangling_references(catalog: &Catalog) -> Vec<String> {
    let Ok(finder) = TableFinder::new(&catalog.tables) else { return Vec::new() };
    let (mut told, mut warnings) = (BTreeSet::new(), Vec::new());
    for table in &catalog.tables {
        for column in &table.columns {
            for target in &column.ref_tables {
                if finder.find(target).is_none() && told.insert(target) {
                    warnings.push(format!(
                        "{}.{} refers to {target}, which is not in the catalog",
                        table.name, column.name
                    ));
                }
            }
        }
    }
    warnings
}

fn has_lost_characters(table: &Table) -> bool {
    let columns = table.columns.iter().map(|column| &column.description);
    let captions = table.captions.iter().flat_map(|it| [&it.caption, &it.description]);
    let values = table.attributes.iter().map(|attribute| &attribute.value);
    let texts = [&table.description].into_iter().chain(columns).chain(captions).chain(values);
    texts.flatten().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
}

fn warn_of(report: &mut Report, warnings: Vec<String>) {
    warnings.iter().take(MAX_EXAMPLES).for_each(|warning| report.warning(warning));
    if warnings.len() > MAX_EXAMPLES {
        report.warning(format_args!("and {} more like that", warnings.len() - MAX_EXAMPLES));
    }
}
