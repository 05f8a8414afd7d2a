//! Annotations in a data dictionary, as a spreadsheet saves it: a row for each table or column.

use super::{Annotation, Fact};
use ::csv::{ReaderBuilder, StringRecord};
use ivd_catalog::names::fold_accents;
use ivd_settings::ConfigError;

/// A title and some notes may stand above the header.
const MAX_ROWS_ABOVE_HEADER: usize = 20;

#[derive(Clone, PartialEq)]
enum Heading {
    Schema,
    Table,
    Column,
    Description,
    RefTable,
    RefColumn,
    Attribute,
    Value,
    Condition,
    Language,
    /// With the language, where the heading names one.
    Caption(Option<String>),
}

/// The spellings of each heading, without case, accents and punctuation. The first is the manual's.
#[rustfmt::skip]
const HEADINGS: &[(Heading, &[&str])] = &[
    (Heading::Schema, &["schema", "table schema", "sema"]),
    (Heading::Table, &["table", "table name", "tablo", "tablo adi"]),
    (Heading::Column, &["column", "column name", "field", "field name", "kolon", "kolon adi", "sutun", "sutun adi", "alan", "alan adi"]),
    (Heading::Description, &["description", "comment", "aciklama"]),
    (Heading::RefTable, &["ref table", "ns ref table", "references", "referenced table", "referans", "referans tablo"]),
    (Heading::RefColumn, &["ref column", "referenced column", "referans kolon"]),
    (Heading::Attribute, &["attribute", "attribute name", "ozellik"]),
    (Heading::Value, &["value", "attribute value", "deger"]),
    (Heading::Condition, &["when", "condition", "filter text", "kosul"]),
    (Heading::Language, &["language", "language code", "dil"]),
    (Heading::Caption(None), &["caption", "baslik"]),
];

pub fn read(text: &str) -> Result<Vec<Annotation>, ConfigError> {
    // One kind of line end, so that lines are counted as an editor shows them.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut annotations, mut problems) = (Vec::new(), Vec::new());
    let sheet = b",;\t|".iter().find_map(|delimiter| Sheet::open(&text, *delimiter));
    match sheet {
        Some(sheet) => sheet.read(&mut annotations, &mut problems),
        None => problems.push((
            1,
            "no header: one row must name the columns, such as table, column, description".into(),
        )),
    }
    if problems.is_empty() {
        Ok(annotations)
    } else {
        Err(ConfigError::new("annotations", problems))
    }
}

struct Sheet {
    header: Row,
    headings: Vec<Option<Heading>>,
    rows: Vec<Row>,
}

struct Row {
    line: usize,
    cells: StringRecord,
}

/// It ends the text, so it is a row of its own unless a quote was left open.
const END_MARK: &str = "\0";

impl Sheet {
    /// There is none unless this delimiter gives a header.
    fn open(text: &str, delimiter: u8) -> Option<Self> {
        let text = format!("{text}\n{END_MARK}");
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut rows = reader.records().flatten().map(|cells| {
            // The reader counts a row from the blank lines before it.
            let (line, byte) =
                cells.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            Row { line: line + text[byte..].bytes().take_while(|it| *it == b'\n').count(), cells }
        });
        let (header, headings) = rows.by_ref().take(MAX_ROWS_ABOVE_HEADER).find_map(|row| {
            let headings: Vec<_> = row.cells.iter().map(heading).collect();
            (headings.contains(&Some(Heading::Table)) && headings.iter().flatten().count() > 1)
                .then_some((row, headings))
        })?;
        Some(Self { header, headings, rows: rows.collect() })
    }

    fn read(mut self, annotations: &mut Vec<Annotation>, problems: &mut Vec<(usize, String)>) {
        problems.extend(self.header_problems().map(|why| (self.header.line, why)));
        if let Some(last) = self.rows.pop().filter(|last| &last.cells[0] != END_MARK) {
            problems.push((
                last.line,
                "a quote is never closed; write \"\" for a quote inside a cell".into(),
            ));
        }
        let mut table = None;
        for row in &self.rows {
            let cell = |heading| self.cell(row, &heading);
            // A spreadsheet saves merged cells as one value, and blanks below it.
            let schema =
                cell(Heading::Schema).map(|schema| format!("{schema}.")).unwrap_or_default();
            table = cell(Heading::Table).map(|name| schema + name).or(table);
            let column = cell(Heading::Column);
            let is_placed = table.is_some() && column.or(cell(Heading::Table)).is_some();
            match self.facts(row) {
                Ok(facts) if facts.is_empty() => {}
                Ok(_) if !is_placed => problems.push((row.line, "the row names no table".into())),
                Ok(facts) => annotations.extend(facts.into_iter().map(|fact| Annotation {
                    line: row.line,
                    table: table.clone().unwrap_or_default(),
                    column: column.map(Into::into),
                    fact,
                })),
                Err(why) => problems.push((row.line, why.into())),
            }
        }
    }

    /// Other columns are the dictionary's own, unless they look like a slip of the keys.
    fn header_problems(&self) -> impl Iterator<Item = String> {
        self.header.cells.iter().zip(&self.headings).enumerate().filter_map(
            |(at, (text, heading))| {
                if heading.is_some() {
                    return self.headings[..at]
                        .contains(heading)
                        .then(|| format!("two columns mean {text:?}; keep one"));
                }
                let mut known =
                    HEADINGS.iter().flat_map(|(_, spellings)| *spellings).filter(|it| it.len() > 5);
                let meant = known.find(|known| strsim::osa_distance(known, &plain(text)) == 1)?;
                Some(format!("there is no heading {text:?}; did you mean {meant:?}?"))
            },
        )
    }

    fn cell<'a>(&self, row: &'a Row, heading: &Heading) -> Option<&'a str> {
        let at = self.headings.iter().position(|known| known.as_ref() == Some(heading))?;
        row.cells.get(at).map(str::trim).filter(|text| !text.is_empty())
    }

    fn facts(&self, row: &Row) -> Result<Vec<Fact>, &'static str> {
        if row.cells.iter().skip(self.headings.len()).any(|text| !text.trim().is_empty()) {
            return Err(
                "the row has more cells than the header; quote text that holds the delimiter",
            );
        }
        let cell = |heading| self.cell(row, &heading);
        let mut facts =
            Vec::from_iter(cell(Heading::Description).map(|text| Fact::Description(text.into())));
        for heading in self.headings.iter().flatten() {
            if let (Heading::Caption(language), Some(text)) = (heading, self.cell(row, heading)) {
                let language = language.as_deref().or(cell(Heading::Language)).map(Into::into);
                facts.push(Fact::Caption { language, text: text.into() });
            }
        }
        match (cell(Heading::Attribute), cell(Heading::Value), cell(Heading::Condition)) {
            (Some(name), value, condition) => {
                facts.push(Fact::attribute(name, value.unwrap_or_default(), condition))
            }
            (None, None, None) => {}
            (None, ..) => return Err("the row has a value or a condition, but no attribute"),
        }
        match (cell(Heading::RefTable), cell(Heading::RefColumn)) {
            (Some(target), column) => facts.push(Fact::Reference {
                columns: Vec::new(),
                target: target.into(),
                referenced: Vec::from_iter(column.map(Into::into)),
            }),
            (None, None) => {}
            (None, Some(_)) => return Err("the row has a ref_column, but no ref_table"),
        }
        Ok(facts)
    }
}

fn heading(text: &str) -> Option<Heading> {
    let known = |text: &str| {
        HEADINGS.iter().find(|(_, spellings)| spellings.contains(&text)).map(|it| it.0.clone())
    };
    let text = plain(text);
    known(&text).or_else(|| {
        let (first, language) = text.split_once(' ')?;
        let is_code = language.split(' ').all(|part| part.len() <= 3);
        (is_code && known(first) == Some(Heading::Caption(None)))
            .then(|| Heading::Caption(Some(language.replace(' ', "-"))))
    })
}

/// `Başlık (TR)` becomes `baslik tr`.
fn plain(text: &str) -> String {
    let folded = fold_accents(text);
    folded
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
