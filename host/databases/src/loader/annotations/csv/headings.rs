//! What each column of a data dictionary holds, by its heading.

use ivd_catalog::names::fold_accents;

#[derive(Clone, PartialEq)]
pub enum Heading {
    Schema,
    Table,
    Column,
    Description,
    /// Of the table, also on its columns' rows.
    TableDescription,
    RefTable,
    RefColumn,
    Attribute,
    Value,
    Condition,
    Language,
    /// With the language, where the heading names one.
    Caption(Option<String>),
    Values,
    Filter,
    Term,
    Definition,
    Tables,
    Synonyms,
    Guess,
    Confirmed,
}

/// The spellings that can mean nothing else, without case, accents and punctuation. Two columns
/// may not share one of these, and a heading that is a letter away from one is a slip.
#[rustfmt::skip]
const SURE: &[(Heading, &[&str])] = &[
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

/// These count where no surer column means the same.
#[rustfmt::skip]
const LIKELY: &[(Heading, &[&str])] = &[
    (Heading::Values, &["values", "codes", "allowed values", "degerler", "kodlar"]),
    (Heading::Filter, &["filter", "standing filter", "filtre"]),
    (Heading::Term, &["term", "business term", "terim"]),
    (Heading::Definition, &["definition", "tanim"]),
    (Heading::Tables, &["tables", "tablolar"]),
    (Heading::Synonyms, &["synonyms", "es anlamlilar"]),
    (Heading::Guess, &["guess", "tahmin"]),
    (Heading::Confirmed, &["confirmed", "onay"]),
];

/// What exports call a description, the surest first. It may follow a word for its owner.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "description", "descriptions", "descr", "desc", "aciklama", "aciklamasi", "comment", "comments",
    "remarks", "remark", "definition", "tanim", "tanimi", "meaning", "explanation", "notes", "note",
];
/// From this place in [`DESCRIPTIONS`] on, they give way to a column headed `definition`.
const FIRST_WEAK_DESCRIPTION: usize = 13;

#[rustfmt::skip]
const OWNERS: &[(Heading, &[&str])] = &[
    (Heading::TableDescription, &["table", "tablo"]),
    (Heading::Description, &["", "column", "col", "field", "business", "ms", "kolon", "sutun", "alan"]),
];

/// What each cell of a header row means.
pub struct Headings {
    /// By position.
    pub meanings: Vec<Option<Heading>>,
    pub problems: Vec<String>,
}

impl Headings {
    pub fn of(cells: &[&str]) -> Self {
        let texts: Vec<String> = cells.iter().map(|cell| plain(cell)).collect();
        let mut meanings: Vec<_> = texts.iter().map(|text| sure(text)).collect();
        let mut problems = Vec::new();
        for (at, meaning) in meanings.iter().enumerate() {
            if meaning.is_some() && meanings[..at].contains(meaning) {
                problems.push(format!("two columns mean {:?}; keep one", cells[at]));
            }
        }
        let mut unsure: Vec<_> = (texts.iter().enumerate())
            .filter(|(at, _)| meanings[*at].is_none())
            .map(|(at, text)| (at, likely(text)))
            .collect();
        unsure.sort_by_key(|(_, meaning)| meaning.as_ref().map(|(rank, _)| *rank));
        for (at, meaning) in unsure {
            match meaning {
                Some((FIRST_WEAK_DESCRIPTION.., Heading::Description))
                    if meanings.contains(&Some(Heading::Definition)) => {}
                Some((_, it)) if !meanings.contains(&Some(it.clone())) => meanings[at] = Some(it),
                Some(_) => {}
                None => problems.extend(slip(&texts[at]).map(|meant| {
                    format!("there is no heading {:?}; did you mean {meant:?}?", cells[at])
                })),
            }
        }
        Self { meanings, problems }
    }

    pub fn position(&self, heading: &Heading) -> Option<usize> {
        self.meanings.iter().position(|known| known.as_ref() == Some(heading))
    }

    pub fn has(&self, heading: &Heading) -> bool {
        self.position(heading).is_some()
    }

    /// Whether the row is a header, and no title above one.
    pub fn is_header(&self) -> bool {
        (self.has(&Heading::Table) || self.has(&Heading::Term))
            && self.meanings.iter().flatten().count() > 1
    }
}

fn listed(lists: &[(Heading, &[&str])], text: &str) -> Option<Heading> {
    lists.iter().find(|(_, spellings)| spellings.contains(&text)).map(|it| it.0.clone())
}

fn sure(text: &str) -> Option<Heading> {
    listed(SURE, text).or_else(|| {
        let (first, language) = text.split_once(' ')?;
        let is_code = language.split(' ').all(|part| part.len() <= 3);
        (is_code && listed(SURE, first) == Some(Heading::Caption(None)))
            .then(|| Heading::Caption(Some(language.replace(' ', "-"))))
    })
}

/// With its rank among the headings of that meaning.
fn likely(text: &str) -> Option<(usize, Heading)> {
    let described = |(rank, word): (usize, &&str)| {
        Some((rank, listed(OWNERS, text.strip_suffix(word)?.trim_end())?))
    };
    let known = listed(LIKELY, text).map(|heading| (0, heading));
    known.or_else(|| DESCRIPTIONS.iter().enumerate().find_map(described))
}

fn slip(text: &str) -> Option<&'static str> {
    let mut known = SURE.iter().flat_map(|(_, spellings)| *spellings).filter(|it| it.len() > 5);
    known.find(|known| strsim::osa_distance(known, text) == 1).copied()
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
