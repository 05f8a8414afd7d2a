//! Conditions on the rows of one table, as standing filters and conditional references have them.
//!
//! A condition is SQL that was checked when it was loaded. Each column in it is in double quotes,
//! and nothing else is, so it can be put under any alias and in any dialect without a parser.

/// The condition with each column as `column` spells it.
pub fn spell(condition: &str, mut column: impl FnMut(&str) -> String) -> String {
    let piece = |piece| match piece {
        Piece::Column(name) => column(&name),
        Piece::Text(sql) | Piece::Sql(sql) => sql.to_owned(),
    };
    pieces(condition).map(piece).collect()
}

/// The columns that a condition names, in order and with repeats.
pub fn columns(condition: &str) -> impl Iterator<Item = String> {
    pieces(condition).filter_map(|piece| match piece {
        Piece::Column(name) => Some(name),
        _ => None,
    })
}

/// SQL that can follow `AND`: it is in parentheses where it has an `OR`.
pub fn conjunct(sql: String) -> String {
    let has_or = |sql: &str| sql.split(' ').any(|word| matches!(word, "OR" | "XOR" | "||"));
    if pieces(&sql).any(|piece| matches!(piece, Piece::Sql(sql) if has_or(sql))) {
        return format!("({sql})");
    }
    sql
}

enum Piece<'a> {
    Column(String),
    /// A string literal, with its quotes.
    Text(&'a str),
    Sql(&'a str),
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match first {
            '"' | '\'' => quoted_length(rest, first),
            _ => rest.find(['"', '\'']).unwrap_or(rest.len()),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(match first {
            '"' => {
                let name = &piece[1..];
                Piece::Column(name.strip_suffix('"').unwrap_or(name).replace("\"\"", "\""))
            }
            '\'' => Piece::Text(piece),
            _ => Piece::Sql(piece),
        })
    })
}

/// The length of the quoted text that `sql` starts with, in which a doubled quote is one.
fn quoted_length(sql: &str, quote: char) -> usize {
    let mut length = 0;
    while sql[length..].starts_with(quote) {
        let Some(inside) = sql[length + 1..].find(quote) else { return sql.len() };
        length += inside + 2;
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_columns_are_spelled_anew() {
        let condition = r#""kind" = 'it''s "x"' AND "a""b" IS NULL"#;
        assert_eq!(
            spell(condition, |name| format!("t.[{name}]")),
            r#"t.[kind] = 'it''s "x"' AND t.[a"b] IS NULL"#
        );
        assert_eq!(Vec::from_iter(columns(condition)), ["kind", "a\"b"]);
    }

    #[test]
    fn an_or_is_put_in_parentheses_unless_it_is_text() {
        assert_eq!(conjunct("a = 1 OR b = 2".into()), "(a = 1 OR b = 2)");
        assert_eq!(conjunct("a = 'x OR y'".into()), "a = 'x OR y'");
    }
}
