//! A Markdown page, as its prose and its fenced blocks.

use ivd_testbed::workspace;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    prose: String,
    /// The words after each opening fence, and the text inside.
    blocks: Vec<(String, String)>,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let docs = std::fs::read_dir(workspace().join("docs")).unwrap();
        let mut paths: Vec<_> = docs.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "md"));
        paths.extend(["README.md", "CONTRIBUTING.md"].map(|name| workspace().join(name)));
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn named(name: &str) -> Self {
        Self::read(&workspace().join(name))
    }

    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let mut page = Self { path: path.to_owned(), prose: String::new(), blocks: Vec::new() };
        for (at, part) in text.split("\n```").enumerate() {
            if at % 2 == 0 {
                page.prose += part;
            } else {
                let (info, block) = part.split_once('\n').unwrap();
                page.blocks.push((info.to_owned(), block.to_owned()));
            }
        }
        page
    }

    /// Its path in the checkout.
    pub fn name(&self) -> String {
        self.path.strip_prefix(workspace()).unwrap().display().to_string()
    }

    pub fn blocks(&self, info: &str) -> Vec<&str> {
        self.blocks.iter().filter(|block| block.0 == info).map(|block| block.1.as_str()).collect()
    }

    /// The lines of its `sh` blocks and those at a prompt in its `console` blocks, in order.
    pub fn commands(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (info, block) in &self.blocks {
            let prompt = match info.as_str() {
                "sh" => "",
                "console" => "$ ",
                _ => continue,
            };
            let block = block.replace("\\\n", " ");
            lines.extend(block.lines().filter_map(|it| it.strip_prefix(prompt)).map(str::to_owned));
        }
        lines.retain(|line| !line.is_empty() && !line.starts_with('#'));
        lines
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0)
    }

    /// By GitHub's rule for the anchor of a heading.
    pub fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.lines().filter(|line| line.starts_with('#')).any(|heading| {
            let mut slug = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            slug.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
            slug == anchor
        })
    }
}
