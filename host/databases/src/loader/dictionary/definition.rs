//! A dictionary's file: fixed queries, whose tables are written `{{name}}`.

use ivd_settings::ConfigError;
use ivd_settings::reader::{self, Section};
use ivd_settings::setting::Surroundings;
use std::collections::HashMap;
use std::path::Path;

/// Of the file, and of each query with its subqueries written out.
pub const MAX_BYTES: usize = 1024 * 1024;
/// Each is a round trip at every revalidation of a busy database.
const MAX_QUERIES: usize = 100;

#[derive(Default)]
pub struct Definition {
    pub queries: Vec<Query>,
}

pub struct Query {
    pub line: usize,
    /// Only some versions of the application have its tables.
    pub is_optional: bool,
    sql: Template,
}

/// SQL in pieces, with its subqueries written out.
#[derive(Clone, Default)]
struct Template(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Sql(String),
    Table(String),
}

impl Definition {
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let around = Surroundings { folder: Path::new(""), expands_variables: false };
        reader::read_in(text, "the dictionary", &around, read_definition)
    }

    /// Those that every version of the application has.
    pub fn required_tables(&self) -> impl Iterator<Item = &str> {
        self.queries.iter().filter(|query| !query.is_optional).flat_map(Query::tables)
    }
}

fn read_definition(root: &mut Section<'_>) -> Definition {
    let mut subqueries = HashMap::new();
    root.tables("subquery", "SQL that later ones use as a table.", |section| {
        let name: Option<String> = section.required("name", "What later SQL writes in {{ }}.");
        let sql = read_sql(section, &subqueries);
        if name.is_some_and(|name| subqueries.insert(name.trim().to_lowercase(), sql).is_some()) {
            section.problem("name", "another subquery is called that");
        }
    });
    let queries = root.tables("query", "SQL that gives a row for each fact.", |section| Query {
        line: section.line("sql"),
        is_optional: section.optional("optional", "Skip it where a table is missing.")
            == Some(true),
        sql: read_sql(section, &subqueries),
    });
    if !root.has("query") {
        root.problem("query", "is missing; write [[query]], with sql = \"SELECT …\" under it");
    } else if queries.len() > MAX_QUERIES {
        root.problem("query", format!("there are over {MAX_QUERIES}; join some with UNION ALL"));
    }
    Definition { queries }
}

fn read_sql(section: &mut Section<'_>, subqueries: &HashMap<String, Template>) -> Template {
    let sql: String = section.required("sql", "One SELECT.").unwrap_or_default();
    Template::parse(&sql, subqueries).map_err(|why| section.problem("sql", why)).unwrap_or_default()
}

impl Template {
    fn parse(sql: &str, subqueries: &HashMap<String, Self>) -> Result<Self, String> {
        let mut rest = sql.trim_end_matches(|it: char| it == ';' || it.is_whitespace());
        let (mut pieces, mut bytes) = (Vec::new(), rest.len());
        while let Some((before, tail)) = rest.split_once("{{") {
            let (name, after) = tail.split_once("}}").ok_or("has a {{ with no }} after it")?;
            pieces.push(Piece::Sql(before.to_owned()));
            match subqueries.get(&name.trim().to_lowercase()) {
                // The line's end closes any comment.
                Some(subquery) => {
                    pieces.push(Piece::Sql("(".to_owned()));
                    pieces.extend_from_slice(&subquery.0);
                    pieces.push(Piece::Sql("\n)".to_owned()));
                    bytes += subquery.bytes();
                }
                None => pieces.push(Piece::Table(name.trim().to_owned())),
            }
            if bytes > MAX_BYTES {
                return Err(format!("is over {MAX_BYTES} bytes with its subqueries; use fewer"));
            }
            rest = after;
        }
        pieces.push(Piece::Sql(rest.to_owned()));
        Ok(Self(pieces))
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|(Piece::Sql(text) | Piece::Table(text))| text.len()).sum()
    }
}

impl Query {
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.sql.0.iter().filter_map(|piece| match piece {
            Piece::Table(name) => Some(name.as_str()),
            Piece::Sql(_) => None,
        })
    }

    /// There is none where `spell` does not know a table.
    pub fn sql(&self, spell: impl Fn(&str) -> Option<String>) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Sql(sql) => Some(sql.clone()),
            Piece::Table(name) => spell(name),
        };
        self.sql.0.iter().map(text).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &str) -> String {
        Definition::parse(text).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_subquery_is_written_out_and_brings_its_tables() {
        let text = "[[subquery]]\nname = 'Field'\nsql = 'SELECT * FROM {{a}};'\n\
                    [[query]]\nsql = 'SELECT 1 FROM {{ field }} f, {{b c}}'";
        let query = &Definition::parse(text).unwrap().queries[0];
        assert_eq!(query.tables().collect::<Vec<_>>(), ["a", "b c"]);
        let sql = query.sql(|name| Some(format!("[{name}]"))).unwrap();
        assert_eq!(sql, "SELECT 1 FROM (SELECT * FROM [a]\n) f, [b c]");
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        assert!(problem("").contains("write [[query]]"));
        assert!(problem("[query]\nsql = 'x'").contains("write [[query]]"));
        assert!(
            problem("[[query]]\nsql = 'FROM {{a}'")
                .contains("line 2: `sql` in [[query]]: has a {{")
        );
    }

    #[test]
    fn subqueries_that_double_at_each_step_are_refused() {
        let step = |at| {
            format!("[[subquery]]\nname = 's{}'\nsql = '{{{{s{at}}}}} {{{{s{at}}}}}'\n", at + 1)
        };
        let text: String = (0..40).map(step).collect();
        assert!(problem(&text).contains("with its subqueries"));
    }
}
