//! Firebird keeps defaults, checks and expressions as they were typed, keyword and all.

/// A clause without its leading keyword, such as `DEFAULT`, in any case.
pub fn after(keyword: &str, source: &str) -> String {
    let source = source.trim();
    let start = source.get(..keyword.len()).filter(|start| start.eq_ignore_ascii_case(keyword));
    source[start.map_or(0, str::len)..].trim_start().to_owned()
}

/// The value in `DEFAULT 1`, or in a parameter's `= 1`.
pub fn default_value(source: String) -> String {
    after("=", &after("DEFAULT", &source))
}

/// The condition in `CHECK (…)`.
pub fn condition(source: String) -> String {
    expression(after("CHECK", &source))
}

/// An expression without the parentheses around the whole of it.
pub fn expression(source: String) -> String {
    let source = source.trim();
    let inside = source.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inside.filter(|inside| is_balanced(inside)).unwrap_or(source).trim().to_owned()
}

/// False for the inside of `(a) + (b)`.
fn is_balanced(mut sql: &str) -> bool {
    const SKIPPED: [(&str, &str); 4] = [("'", "'"), ("\"", "\""), ("/*", "*/"), ("--", "\n")];
    let mut depth = 0;
    while let Some(next) = sql.chars().next().filter(|_| depth >= 0) {
        depth += i32::from(next == '(') - i32::from(next == ')');
        sql = match SKIPPED.iter().find(|(opening, _)| sql.starts_with(opening)) {
            Some((opening, end)) => sql[opening.len()..].split_once(end).map_or("", |it| it.1),
            None => &sql[next.len_utf8()..],
        };
    }
    depth == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_parentheses_around_the_whole_are_dropped() {
        assert_eq!(condition("check( a IN ('x)', 'y') )".into()), "a IN ('x)', 'y')");
        assert_eq!(expression("(a /* it's ) */ + 1)".into()), "a /* it's ) */ + 1");
        assert_eq!(expression("(a) + (b)".into()), "(a) + (b)");
    }
}
