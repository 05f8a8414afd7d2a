//! Annotations in a data dictionary, as a spreadsheet saves it: a row for each table or column.

mod cell;
mod headings;
mod row;

use super::annotation::{Annotation, Fact, Reading};
use ::csv::{ReaderBuilder, StringRecord};
pub use cell::protect;
use headings::{Heading, Headings};
use ivd_settings::ConfigError;
use row::Row;

/// A title and some notes may stand above the header.
const MAX_ROWS_ABOVE_HEADER: usize = 20;

/// It ends the text, so it is a row of its own unless a quote was left open.
const END_MARK: &str = "\0";

/// A row's line, and its cells.
type Record = (usize, StringRecord);

pub(super) fn read(text: &str) -> Result<Reading, ConfigError> {
    // One kind of line end, so that lines are counted as an editor shows them.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n" + END_MARK;
    let sheet = b",;\t|".iter().find_map(|delimiter| Sheet::open(&text, *delimiter));
    let no_header = "no header: one row must name the columns, such as table, column, description";
    let reading = sheet.map_or_else(|| Err(vec![(1, no_header.into())]), Sheet::read);
    reading.map_err(|problems| ConfigError::new("annotations", problems))
}

struct Sheet {
    header: Record,
    headings: Headings,
    records: Vec<Record>,
}

impl Sheet {
    /// There is none unless this delimiter gives a header.
    fn open(text: &str, delimiter: u8) -> Option<Self> {
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut records = reader.records().flatten().map(|cells| {
            // The reader counts a row from the blank lines before it.
            let (line, byte) =
                cells.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            (line + text[byte..].bytes().take_while(|it| *it == b'\n').count(), cells)
        });
        let (header, headings) =
            records.by_ref().take(MAX_ROWS_ABOVE_HEADER).find_map(|record| {
                let headings = Headings::of(&Vec::from_iter(&record.1));
                headings.is_header().then_some((record, headings))
            })?;
        Some(Self { header, headings, records: records.collect() })
    }

    fn read(mut self) -> Result<Reading, Vec<(usize, String)>> {
        let mut problems: Vec<_> =
            self.headings.problems.drain(..).map(|why| (self.header.0, why)).collect();
        if let Some((line, _)) = self.records.pop().filter(|(_, cells)| &cells[0] != END_MARK) {
            problems.push((
                line,
                "a quote is never closed; write \"\" for a quote inside a cell".into(),
            ));
        }
        let (mut reading, mut of_tables, mut table) = (Reading::default(), Vec::new(), None);
        for (line, cells) in &self.records {
            let row = Row::new(&self.headings, cells);
            // A spreadsheet saves merged cells as one value, and blanks below it.
            table = row.table().or(table);
            let column = row.cell(&Heading::Column);
            let owner = table.as_ref().filter(|_| column.or(row.cell(&Heading::Table)).is_some());
            let annotation = |table: &String, column: Option<&str>, fact| Annotation {
                line: *line,
                table: table.clone(),
                column: column.map(Into::into),
                fact,
            };
            match (row.facts(), owner) {
                (Ok(facts), Some(table)) => {
                    reading
                        .annotations
                        .extend(facts.into_iter().map(|it| annotation(table, column, it)));
                    let about = row.cell(&Heading::TableDescription);
                    of_tables.extend(
                        about.map(|it| annotation(table, None, Fact::Description(it.into()))),
                    );
                }
                (Ok(facts), None) if facts.is_empty() => {}
                (Ok(_), None) => problems.push((*line, "the row names no table".into())),
                (Err(why), _) => problems.push((*line, why.into())),
            }
            reading.terms.extend(row.term(*line, owner));
        }
        // A table's own row has the last word.
        of_tables.dedup_by(|a, b| a.table == b.table);
        reading.annotations.splice(..0, of_tables);
        // What `ivd-mcp annotate` writes is empty until it is filled in.
        if reading.annotations.is_empty()
            && reading.terms.is_empty()
            && !self.headings.has(&Heading::Confirmed)
        {
            reading.problems.push((self.header.0, self.why_empty()));
        }
        if problems.is_empty() { Ok(reading) } else { Err(problems) }
    }

    fn why_empty(&self) -> String {
        let headings = self.header.1.iter().map(str::trim).zip(&self.headings.meanings);
        let ignored = headings.filter(|(text, meaning)| meaning.is_none() && !text.is_empty());
        match ignored.map(|(text, _)| format!("{text:?}")).collect::<Vec<_>>().as_slice() {
            [] => "it annotates nothing; fill in a description, a ref_table or values".to_owned(),
            ignored => format!(
                "it annotates nothing, and these headings are ignored: {}; rename one to \
                 description, caption, ref_table or values",
                ignored.join(", ")
            ),
        }
    }
}
