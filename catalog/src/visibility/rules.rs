//! The patterns, and what they say of one name.

use crate::names::Pattern;

pub(super) struct Rule {
    whole: Pattern,
    /// The same text, read as a table's pattern and a column's.
    column: Option<(Pattern, Pattern)>,
}

impl Rule {
    pub fn new(text: &str) -> Self {
        // SQL's quotes are dropped from around each part, as they are in a tool's arguments.
        let parts = text.trim().split('.').map(|part| match part.as_bytes() {
            [b'"', .., b'"'] => part[1..part.len() - 1].replace("\"\"", "\""),
            [b'`', .., b'`'] => part[1..part.len() - 1].replace("``", "`"),
            [b'[', .., b']'] => part[1..part.len() - 1].to_owned(),
            _ => part.to_owned(),
        });
        let text = parts.collect::<Vec<_>>().join(".");
        let column =
            text.rsplit_once('.').map(|(table, it)| (Pattern::new(table), Pattern::new(it)));
        Self { whole: Pattern::new(&text), column }
    }

    /// Whether it is about the whole of what goes by these names.
    pub fn fits(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.whole.matches(name))
    }

    /// The pattern that it has for the columns of that table.
    pub fn column_of(&self, names: &[String]) -> Option<&Pattern> {
        let (table, column) = self.column.as_ref()?;
        names.iter().any(|name| table.matches(name)).then_some(column)
    }
}

/// A name as the catalog spells it, without its schema.
pub(super) fn bare<'a>(name: &'a str, schema: Option<&str>) -> &'a str {
    schema.and_then(|schema| name.strip_prefix(schema)?.strip_prefix('.')).unwrap_or(name)
}

/// Every name that a pattern may give something by: bare, and with its schema.
pub(super) fn spellings(name: &str, schema: Option<&str>) -> Vec<String> {
    let bare_name = bare(name, schema);
    let qualified = schema.map(|schema| format!("{schema}.{bare_name}"));
    [bare_name.to_owned()].into_iter().chain(qualified).collect()
}

pub(super) struct Rules {
    include: Vec<Rule>,
    exclude: Vec<Rule>,
}

/// What the rules say of one table.
pub(super) struct TableAccess<'a> {
    pub is_shown: bool,
    /// With none, every column is included.
    included: Option<Vec<&'a Pattern>>,
    excluded: Vec<&'a Pattern>,
}

impl Rules {
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let rules = |texts: &[String]| texts.iter().map(|text| Rule::new(text)).collect();
        Self { include: rules(include), exclude: rules(exclude) }
    }

    pub fn includes(&self, names: &[String]) -> bool {
        self.include.is_empty() || self.include.iter().any(|rule| rule.fits(names))
    }

    pub fn excludes(&self, names: &[String]) -> bool {
        self.exclude.iter().any(|rule| rule.fits(names))
    }

    /// `names` has every spelling of one table, and of the other half of its pair.
    pub fn access(&self, names: &[String]) -> TableAccess<'_> {
        let [included, excluded] = [&self.include, &self.exclude]
            .map(|rules| rules.iter().filter_map(|it| it.column_of(names)).collect::<Vec<_>>());
        let included = Some(included).filter(|_| !self.includes(names));
        let is_shown = !self.excludes(names) && included.as_ref().is_none_or(|it| !it.is_empty());
        TableAccess { is_shown, included, excluded }
    }
}

impl TableAccess<'_> {
    pub fn shows_column(&self, name: &str) -> bool {
        let any = |patterns: &[&Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        self.is_shown && self.included.as_deref().is_none_or(any) && !any(&self.excluded)
    }
}
