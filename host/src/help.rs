//! The operator's help folder.

use anyhow::{Context, Result, ensure};
pub use ivd_wit::host::endpoint::HelpTopic;
use std::path::Path;

/// Each help call copies them all into the component.
const MAX_TOTAL_BYTES: usize = 4 * 1024 * 1024;

/// Its Markdown files, by name.
pub fn read(folder: &Path) -> Result<Vec<HelpTopic>> {
    let (mut topics, mut total) = (Vec::new(), 0);
    let entries = std::fs::read_dir(folder);
    for entry in
        entries.with_context(|| format!("cannot read the help folder {}", folder.display()))?
    {
        let path = entry?.path();
        let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if is_markdown && path.is_file() && !name.starts_with('.') {
            let markdown = ivd_settings::text_file::read(&path, MAX_TOTAL_BYTES as u64)
                .with_context(|| format!("cannot read the help topic {}", path.display()))?;
            total += markdown.len();
            ensure!(
                total <= MAX_TOTAL_BYTES,
                "the help folder {} holds over 4 MiB",
                folder.display()
            );
            topics.push(HelpTopic { name, markdown });
        }
    }
    topics.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(topics)
}
