//! The comment before a saved query, as the question that it answers.

const MAX_CHARS: usize = 500;

/// What comments are marked and ruled with.
const DECORATION: &[char] = &['-', '*', '/', '#', '=', '~', ' ', '\t'];

/// `gap` is all that lies between a query and the one before it, or the start of its file.
pub fn in_gap(gap: &str, starts_file: bool) -> Option<String> {
    let mut comments: Vec<Vec<&str>> = vec![Vec::new()];
    let mut is_in_block = false;
    // A comment on the line of the last semicolon is about the last query.
    for (number, line) in gap.lines().enumerate() {
        if line.trim().is_empty() && !is_in_block {
            comments.push(Vec::new());
        } else if let Some(comment) = comments.last_mut().filter(|_| starts_file || number > 0) {
            comment.push(line.trim_matches(DECORATION));
        }
        let (opens, closes) = (line.rfind("/*"), line.rfind("*/"));
        is_in_block = opens > closes || (is_in_block && closes.is_none());
    }
    // The last one, since a file may start with a licence or a title.
    let mut prose = comments.iter().rev().map(|lines| {
        let words =
            lines.iter().take_while(|line| !is_sql(line)).flat_map(|it| it.split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    });
    let question = prose.find(|text| text.contains(char::is_alphabetic))?;
    Some(question.chars().take(MAX_CHARS).collect())
}

/// An older query that was commented out may hold literals, and a question shows to everyone.
fn is_sql(line: &str) -> bool {
    let first = line.split([' ', '\t', '(']).next().unwrap_or_default();
    let starts =
        ["SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "SET", "FROM", "WHERE", "AND", "OR"];
    let has_signs = line.contains(['=', ';', '*', '_']) || first.len() == line.len();
    starts.iter().any(|word| first == *word || (first.eq_ignore_ascii_case(word) && has_signs))
}
