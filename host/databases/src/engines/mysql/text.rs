//! Turns what `information_schema` prints into SQL as DDL would spell it.

use super::server::Server;

const NUMERIC_TYPES: [&str; 10] = [
    "bigint",
    "bit",
    "decimal",
    "double",
    "float",
    "int",
    "mediumint",
    "smallint",
    "tinyint",
    "year",
];

pub fn quote_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn quote(text: &str) -> String {
    let escapes = [("\\", r"\\"), ("'", "''"), ("\n", r"\n"), ("\r", r"\r"), ("\0", r"\0")];
    format!("'{}'", escapes.iter().fold(text.to_owned(), |text, it| text.replace(it.0, it.1)))
}

/// What a backslash and this character stand for.
fn unescape(escaped: char) -> char {
    match escaped {
        'n' => '\n',
        'r' => '\r',
        '0' => '\0',
        'Z' => '\x1a',
        other => other,
    }
}

/// MariaDB prints a default as SQL. MySQL prints a literal bare, so that `'NULL'` reads `NULL`.
pub fn default_value(
    server: &Server,
    printed: &str,
    data_type: &str,
    extra: &str,
) -> Option<String> {
    let base = data_type.split(['(', ' ']).next().unwrap_or_default();
    let is_now =
        matches!(base, "timestamp" | "datetime") && printed.starts_with("CURRENT_TIMESTAMP");
    let is_hex = base.ends_with("binary") && printed.len() > 2 && printed.starts_with("0x");
    Some(match printed {
        "NULL" if server.is_mariadb => return None,
        _ if server.is_mariadb || extra.contains("DEFAULT_GENERATED") => {
            expression(server, printed)
        }
        _ if is_now || is_hex || NUMERIC_TYPES.contains(&base) => printed.to_owned(),
        _ => quote(printed),
    })
}

/// MySQL 8 keeps an expression escaped once too often, and with each byte of its UTF-8 taken for
/// a character.
pub fn expression(server: &Server, printed: &str) -> String {
    if !server.is_at_least((8, 0, 0), None) {
        return printed.to_owned();
    }
    let (mut plain, mut rest) = (String::new(), printed.chars());
    while let Some(next) = rest.next() {
        plain.push(if next == '\\' { rest.next().map_or(next, unescape) } else { next });
    }
    let bytes: Option<Vec<u8>> = plain.chars().map(|it| it.try_into().ok()).collect();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(plain)
}

/// Without the parentheses that MySQL puts round the whole.
pub fn condition(server: &Server, printed: &str) -> String {
    let whole = expression(server, printed);
    let inner = whole.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.filter(|inner| is_balanced(inner)).map_or_else(|| whole.clone(), str::to_owned)
}

fn is_balanced(sql: &str) -> bool {
    let (mut depth, mut quote, mut rest) = (0, None, sql.chars());
    while let Some(next) = rest.next().filter(|_| depth >= 0) {
        match (quote, next) {
            (Some('\''), '\\') => _ = rest.next(),
            (Some(open), _) if open == next => quote = None,
            (None, '\'' | '`' | '"') => quote = Some(next),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}

/// The members of `enum('a','b')` or `set('a','b')`.
pub fn enum_values(data_type: &str) -> Vec<String> {
    let list = data_type.strip_prefix("enum(").or_else(|| data_type.strip_prefix("set("));
    let (mut values, mut rest) = (Vec::new(), list.unwrap_or_default().chars().peekable());
    while rest.next() == Some('\'') {
        let mut value = String::new();
        while let Some(next) = rest.next() {
            match next {
                '\'' if rest.next_if_eq(&'\'').is_none() => break,
                '\\' => value.extend(rest.next().map(unescape)),
                other => value.push(other),
            }
        }
        values.push(value);
        rest.next_if_eq(&',');
    }
    values
}
