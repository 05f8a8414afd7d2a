//! `${NAME}` for an environment variable, and `${file:PATH}` for a file's text.

use std::path::{Path, PathBuf};

const MAX_SECRET_BYTES: u64 = 64 * 1024;

/// Replaces each variable. `$${` stands for `${` itself.
pub fn expand(text: &str, folder: &Path) -> Result<String, String> {
    replace(text, |name| value_of(name, folder))
}

/// The files that a text names.
pub fn files(text: &str, folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let _ = replace(text, |name| {
        files.extend(name.strip_prefix("file:").map(|path| folder.join(path)));
        Ok(String::new())
    });
    files
}

fn replace(
    text: &str,
    mut value_of: impl FnMut(&str) -> Result<String, String>,
) -> Result<String, String> {
    let (mut expanded, mut problems, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        expanded.push_str(before);
        if before.ends_with('$') {
            expanded.push('{');
            rest = after;
            continue;
        }
        let unclosed = "has a `${` with no `}`; write `$${` to mean those two characters";
        let (name, after) = after.split_once('}').ok_or(unclosed)?;
        match value_of(name) {
            Ok(value) => expanded.push_str(&value),
            Err(problem) => problems.push(problem),
        }
        rest = after;
    }
    if problems.is_empty() { Ok(expanded + rest) } else { Err(problems.join("; ")) }
}

fn value_of(name: &str, folder: &Path) -> Result<String, String> {
    if let Some(path) = name.strip_prefix("file:") {
        let text = crate::text_file::read(&folder.join(path), MAX_SECRET_BYTES);
        let text = text.map_err(|error| format!("cannot read the file {path}: {error}"))?;
        return Ok(text.trim_end_matches(['\r', '\n']).to_owned());
    }
    // Anything else may be a part of a password, and is not repeated.
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err("`${…}` must hold a variable's name, or file:PATH; write `$${` for `${`".into());
    }
    std::env::var(name).map_err(|error| match error {
        std::env::VarError::NotPresent => format!("the environment variable {name} is not set"),
        std::env::VarError::NotUnicode(_) => {
            format!("the environment variable {name} is not UTF-8")
        }
    })
}
