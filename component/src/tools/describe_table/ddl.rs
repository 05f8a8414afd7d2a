//! A description as commented DDL. It is for reading: a view is shown as a table, and what the
//! engines spell each in their own way is in comments.

use super::Found;
use super::cut::{Draft, List};
use super::facts::Layer;
use super::sections::Section::{self, *};
use crate::dialect::table_name;
use crate::model::{Attribute, Column, Constraint, Index, Table, Trigger};
use ivd_catalog::model::{CHECK, FOREIGN_KEY, PRIMARY_KEY, TABLE, UNIQUE};
use ivd_catalog::names::same;
use ivd_sql::Spelling;
use serde::Serialize;

/// SQL, a comment, or the one and then the other.
#[derive(Serialize)]
struct Line(String, String);

pub struct Ddl {
    name: String,
    head: Vec<String>,
    has_columns: bool,
    sections: Vec<(Section, Vec<Line>)>,
    notes: Vec<String>,
}

impl Ddl {
    pub fn new(found: &Found<'_>, notes: Vec<String>) -> Self {
        let mut ddl = Self {
            name: String::new(),
            head: Vec::new(),
            has_columns: false,
            sections: Vec::new(),
            notes,
        };
        let Some(subject) = found.subject else { return ddl };
        let writer = Writer {
            found,
            spelling: found.database.spelling(),
            brackets_defaults: found.database.dialect().is_some_and(|it| it.brackets_defaults),
        };
        let chosen = |section| found.request.sections.has(section);
        let table = &subject.table;
        ddl.name = table_name(writer.spelling, table);
        ddl.has_columns = chosen(Columns);
        ddl.head.extend((table.kind != TABLE).then(|| format!("{} {}", table.kind, table.name)));
        ddl.head.extend(subject.storage.iter().map(|storage| {
            format!("Use {} in SQL, not its storage table {}.", table.name, storage.name)
        }));
        ddl.head.extend(writer.meaning(None, &table.description));
        let estimate = found.extras.row_estimate.filter(|_| chosen(RowEstimate));
        ddl.head.extend(estimate.map(|rows| format!("About {rows} rows.")));

        // The columns' own comments hold these sections.
        let inline = [ReferencesOut, Localization, EnumValues, GeneratedColumns];
        ddl.has_columns |= inline.into_iter().any(chosen);
        for section in [Columns, Relations, Indexes, Triggers, Attributes, ReferencesIn, Source] {
            if chosen(section) || (section == Columns && ddl.has_columns) {
                ddl.sections.push((section, writer.lines(section)));
            }
        }
        ddl
    }
}

impl Draft for Ddl {
    fn lists(&mut self) -> Vec<List<'_>> {
        let sections = self.sections.iter_mut();
        sections.map(|(section, lines)| List { section: *section, parts: vec![lines] }).collect()
    }

    fn notes(&mut self) -> &mut Vec<String> {
        &mut self.notes
    }

    fn text(&self) -> String {
        let mut out = String::new();
        self.head.iter().for_each(|comment| push_line(&mut out, "", comment));
        let lines = || {
            self.sections.iter().flat_map(|(it, lines)| lines.iter().map(move |line| (*it, line)))
        };
        let is_inside = |section| self.has_columns && matches!(section, Columns | Relations);
        if self.has_columns {
            let body: Vec<_> = lines().filter(|(section, _)| is_inside(*section)).collect();
            let last = body.iter().rposition(|(_, Line(sql, _))| !sql.is_empty());
            out += &format!("CREATE TABLE {} (\n", self.name);
            for (at, (_, Line(sql, comment))) in body.into_iter().enumerate() {
                let comma = if Some(at) < last && !sql.is_empty() { "," } else { "" };
                push_line(&mut out, &format!("  {sql}{comma}"), comment);
            }
            out += ");\n";
        }
        for (section, Line(sql, comment)) in lines().filter(|(section, _)| !is_inside(*section)) {
            if section == Relations && !sql.is_empty() {
                push_line(&mut out, &format!("ALTER TABLE {} ADD {sql};", self.name), comment);
            } else {
                push_line(&mut out, sql, comment);
            }
        }
        self.notes.iter().for_each(|note| push_line(&mut out, "", note));
        out
    }
}

/// Catalog text cannot leave its comment: whatever might end a line becomes a space.
fn push_line(out: &mut String, sql: &str, comment: &str) {
    *out += sql;
    if !comment.is_empty() {
        *out += if sql.trim().is_empty() { "-- " } else { " -- " };
        let ends_line =
            |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
        *out += &comment.replace(ends_line, " ");
    }
    out.push('\n');
}

fn comment(text: String) -> Line {
    Line(String::new(), text)
}

struct Writer<'a> {
    found: &'a Found<'a>,
    spelling: Spelling,
    brackets_defaults: bool,
}

impl Writer<'_> {
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        [&self.found.facts.own, &self.found.facts.storage].into_iter()
    }

    fn lines(&self, section: Section) -> Vec<Line> {
        let Found { facts, extras, .. } = self.found;
        match section {
            Columns => facts.columns.iter().map(|column| self.column(column)).collect(),
            Relations => {
                self.layers().flat_map(|it| &it.constraints).map(|it| self.key(it)).collect()
            }
            Indexes => extras.indexes.iter().map(|index| self.index(index)).collect(),
            Triggers => extras.triggers.iter().map(trigger).collect(),
            Attributes => {
                let owners = self
                    .layers()
                    .flat_map(|it| it.attributes.chunk_by(|a, b| a.column == b.column));
                owners.map(attributes).collect()
            }
            ReferencesIn => {
                let referrers = facts.references_in.iter();
                referrers.map(|it| comment(format!("<- {}.{}", it.table, it.column))).collect()
            }
            Source => {
                let lines = extras.source_lines().unwrap_or_default();
                lines.into_iter().map(|line| comment(line.trim_end().to_owned())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The description and captions of the table or of a column, each said once.
    fn meaning(&self, column: Option<&str>, description: &Option<String>) -> Option<String> {
        let mut parts: Vec<&str> = description.as_deref().into_iter().collect();
        for caption in self.layers().flat_map(|layer| &layer.captions) {
            let is_its = match (caption.column.as_deref(), column) {
                (Some(a), Some(b)) => same(a, b),
                (a, b) => a == b,
            };
            for text in caption.caption.iter().chain(&caption.description).filter(|_| is_its) {
                if !parts.contains(&text.as_str()) {
                    parts.push(text);
                }
            }
        }
        (!parts.is_empty()).then(|| parts.join(" | "))
    }

    fn column(&self, column: &Column) -> Line {
        let mut sql = self.spelling.quote(&column.name).into_owned();
        sql.extend(column.data_type.iter().map(|data_type| format!(" {data_type}")));
        // The catalog gives an expression without the brackets that SQLite and MySQL want.
        let is_bare = |value: &str| {
            !self.brackets_defaults
                || value.chars().all(|it| it.is_alphanumeric() || "._".contains(it))
                || (value.starts_with('\'')
                    && value.ends_with('\'')
                    && value.matches('\'').count() == 2)
        };
        sql.extend(column.default_value.iter().map(|value| match is_bare(value) {
            true => format!(" DEFAULT {value}"),
            false => format!(" DEFAULT ({value})"),
        }));
        sql.extend((column.nullable == Some(false)).then_some(" NOT NULL"));

        let mut remarks = Vec::from_iter(self.meaning(Some(&column.name), &column.description));
        let keys =
            || self.layers().flat_map(|it| &it.constraints).filter(|it| it.kind == FOREIGN_KEY);
        let is_told = self.found.request.sections.has(Relations)
            && keys().any(|key| key.columns.iter().any(|it| same(&it.name, &column.name)));
        let references = self.found.facts.references_out.iter();
        for (declared, view) in references.filter(|it| it.0.column == column.name && !is_told) {
            remarks.push(format!("-> {}", view.as_ref().unwrap_or(&declared.target_name)));
        }
        remarks.extend(
            column.generated.iter().map(|it| format!("generated {it}").trim_end().to_owned()),
        );
        remarks.extend(column.identity.iter().map(|how| format!("identity {how}")));
        let is_in_type = column.data_type.as_ref().is_some_and(|it| it.contains('\''));
        let members = column.enum_values.iter().filter(|_| !is_in_type);
        remarks.extend(members.map(|values| format!("one of '{}'", values.join("', '"))));
        Line(sql, remarks.join("; "))
    }

    fn key(&self, key: &Constraint) -> Line {
        let list = |names: Vec<&String>| {
            names.iter().map(|name| self.spelling.quote(name)).collect::<Vec<_>>().join(", ")
        };
        let columns = list(key.columns.iter().map(|column| &column.name).collect());
        let sql = match (key.kind.as_str(), &key.referenced_table, &key.check_clause) {
            (CHECK, _, Some(clause)) => format!("CHECK ({clause})"),
            (FOREIGN_KEY, Some(target), _) => {
                let far: Option<_> = key.columns.iter().map(|it| it.referenced.as_ref()).collect();
                let far = far.map(|names| format!(" ({})", list(names))).unwrap_or_default();
                format!("FOREIGN KEY ({columns}) REFERENCES {}{far}", self.table_name(target))
            }
            (PRIMARY_KEY | UNIQUE, ..) => format!("{} ({columns})", key.kind),
            _ => return comment(format!("{} {} {columns}", key.kind, key.name)),
        };
        Line(sql, String::new())
    }

    /// View first.
    fn table_name(&self, name: &str) -> String {
        let database = self.found.database;
        match <[Table; 1]>::try_from(database.catalog.lookup(name)) {
            Ok([table]) => table_name(self.spelling, &database.subject(table).table),
            Err(_) => self.spelling.quote(name).into_owned(),
        }
    }

    /// A comment, since an index may be one that the engine made for a key, or of a kind of its own.
    fn index(&self, index: &Index) -> Line {
        let unique = if index.unique { "UNIQUE " } else { "" };
        let mut text = format!("{unique}INDEX {} ({})", index.name, index.columns.join(", "));
        text.extend(index.predicate.iter().map(|condition| format!(" WHERE {condition}")));
        comment(text)
    }
}

fn trigger(trigger: &Trigger) -> Line {
    let state = if trigger.enabled { "" } else { " (disabled)" };
    comment(format!("TRIGGER {} {}{state}", trigger.name, trigger.fires))
}

/// Those of the table, or of one column.
fn attributes(rows: &[Attribute]) -> Line {
    let spell = |it: &Attribute| {
        let mut text = it.name.clone();
        text.extend(it.value.iter().map(|value| format!("={value}")));
        text.extend(it.filter.iter().map(|condition| format!(" when {condition}")));
        text
    };
    let owner = rows.first().and_then(|it| it.column.as_deref()).unwrap_or("attributes");
    comment(format!("{owner}: {}", rows.iter().map(spell).collect::<Vec<_>>().join("; ")))
}
