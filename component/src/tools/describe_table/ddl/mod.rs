//! A description as commented DDL. It is for reading: a view is shown as a table, and what the
//! engines spell each in their own way is in comments.

mod keys;

use super::cut::{Draft, List};
use super::facts::Layer;
use super::found::Found;
use super::sections::Section::{self, *};
use crate::dialect::table_name;
use crate::meaning::spell_codes;
use crate::model::{Attribute, CodeList, Column, Index, Trigger};
use crate::rows;
use ivd_catalog::codes::is_attribute;
use ivd_catalog::model::{FOREIGN_KEY, TABLE};
use ivd_catalog::names::same;
use ivd_catalog::relationships::INACTIVE;
use ivd_sql::Spelling;
use ivd_sql::schema::INVISIBLE;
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
    pub fn new(found: &Found<'_>) -> Self {
        let mut ddl = Self {
            name: String::new(),
            head: Vec::new(),
            has_columns: false,
            sections: Vec::new(),
            notes: found.notes.clone(),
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
        let inline = [ReferencesOut, Localization, Codes, EnumValues, GeneratedColumns];
        ddl.has_columns |= inline.into_iter().any(chosen);
        for section in [Columns, Relations, Indexes, Triggers, Attributes, ReferencesIn, Source] {
            if chosen(section) || (section == Columns && ddl.has_columns) {
                ddl.sections.push((section, writer.lines(section, ddl.has_columns)));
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

    fn lines(&self, section: Section, has_columns: bool) -> Vec<Line> {
        let Found { database, facts, extras, .. } = self.found;
        match section {
            Columns => facts.columns.iter().map(|column| self.column(column)).collect(),
            Relations => {
                let all = self.layers().flat_map(|it| &it.constraints);
                let all = all.map(|it| keys::constraint(database, self.spelling, it));
                all.map(|(sql, comment)| Line(sql, comment)).collect()
            }
            Indexes => extras.indexes.iter().map(|index| self.index(index)).collect(),
            Triggers => extras.triggers.iter().map(trigger).collect(),
            Attributes => {
                let owners = self
                    .layers()
                    .flat_map(|it| it.attributes.chunk_by(|a, b| a.column == b.column));
                owners.filter_map(|rows| attributes(rows, has_columns)).collect()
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
        sql.extend((rows::flag(&column.extra, INVISIBLE) == Some(true)).then_some(" INVISIBLE"));

        let mut remarks = Vec::from_iter(self.meaning(Some(&column.name), &column.description));
        let keys =
            || self.layers().flat_map(|it| &it.constraints).filter(|it| it.kind == FOREIGN_KEY);
        let is_told = self.found.request.sections.has(Relations)
            && keys().any(|key| key.columns.iter().any(|it| same(&it.name, &column.name)));
        for it in
            self.found.facts.references_out.iter().filter(|it| it.declared.column == column.name)
        {
            let target = it.view.as_ref().unwrap_or(&it.declared.target_name);
            match it.condition(self.found.database) {
                Some(condition) => remarks.push(format!("-> {target} when {condition}")),
                None => remarks.extend((!is_told).then(|| format!("-> {target}"))),
            }
        }
        remarks.extend(
            column.generated.iter().map(|it| format!("generated {it}").trim_end().to_owned()),
        );
        remarks.extend(column.identity.iter().map(|how| format!("identity {how}")));
        let lists = self.found.extras.codes.iter().filter(|list| list.column == column.name);
        remarks.extend(lists.filter_map(|list| codes(list, column)));
        Line(sql, remarks.join("; "))
    }

    /// A comment, since an index may be one that the engine made for a key, or of a kind of its own.
    fn index(&self, index: &Index) -> Line {
        let unique = if index.unique { "UNIQUE " } else { "" };
        let mut text = format!("{unique}INDEX {} ({})", index.name, index.columns.join(", "));
        text.extend(index.predicate.iter().map(|condition| format!(" WHERE {condition}")));
        text.extend((rows::flag(&index.extra, INACTIVE) == Some(true)).then_some(" (inactive)"));
        comment(text)
    }
}

fn trigger(trigger: &Trigger) -> Line {
    let state = if trigger.enabled { "" } else { " (disabled)" };
    comment(format!("TRIGGER {} {}{state}", trigger.name, trigger.fires))
}

/// There is nothing to add to a type that lists them all, as MySQL's enums do.
fn codes(list: &CodeList, column: &Column) -> Option<String> {
    let has_labels = list.codes.iter().any(|code| code.label.is_some());
    if has_labels || (!list.enforced && column.enum_values.is_none()) || list.condition.is_some() {
        return Some(format!("codes {}", spell_codes(list)));
    }
    let values = || list.codes.iter().map(|code| &code.value);
    let are_numbers = column.enum_values.is_none() && values().all(|it| it.parse::<i64>().is_ok());
    let literal = |value: &String| match are_numbers {
        true => value.clone(),
        false => format!("'{}'", value.replace('\'', "''")),
    };
    let is_in_type = column.data_type.as_ref().is_some_and(|it| it.contains('\''));
    (!is_in_type)
        .then(|| format!("one of {}", values().map(literal).collect::<Vec<_>>().join(", ")))
}

/// Those of the table, or of one column, less the codes that the column's own line has.
fn attributes(rows: &[Attribute], has_columns: bool) -> Option<Line> {
    let is_told = |it: &Attribute| has_columns && it.column.is_some() && is_attribute(&it.name);
    let spell = |it: &Attribute| {
        let mut text = it.name.clone();
        text.extend(it.value.iter().map(|value| format!("={value}")));
        text.extend(it.filter.iter().map(|condition| format!(" when {condition}")));
        text
    };
    let owner = rows.first().and_then(|it| it.column.as_deref()).unwrap_or("attributes");
    let texts: Vec<_> = rows.iter().filter(|it| !is_told(it)).map(spell).collect();
    (!texts.is_empty()).then(|| comment(format!("{owner}: {}", texts.join("; "))))
}
