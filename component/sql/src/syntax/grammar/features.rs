//! Reads `features.txt`, and words the error for a feature that a server lacks.

use crate::dialect::Syntax;

#[derive(Clone)]
pub struct Feature {
    pub name: &'static str,
    title: &'static str,
    pub servers: &'static str,
    advice: Vec<&'static str>,
}

impl Feature {
    pub fn all() -> Vec<Self> {
        let mut features: Vec<Self> = Vec::new();
        for line in include_str!("features.txt").lines().filter(|it| !it.starts_with('#')) {
            let mut cells = line.split('|').map(str::trim);
            if let (Some(name), Some(title), Some(servers)) =
                (cells.next(), cells.next(), cells.next())
            {
                features.push(Self { name, title, servers, advice: Vec::new() });
            } else if let Some((feature, advice)) = features.last_mut().zip(line.strip_prefix("  "))
            {
                feature.advice.push(advice);
            }
        }
        features
    }

    pub fn complaint(&self, syntax: &Syntax) -> String {
        let (engine, title) = (syntax.engine.title(), self.title);
        let advice = self.advice.iter().find_map(|line| match line.split_once(": ") {
            Some((servers, advice)) => syntax.is_among(servers).then_some(advice),
            None => Some(*line),
        });
        let advice = advice.unwrap_or_default();
        match syntax.versions_in(self.servers).filter(|it| !it.starts_with("before")) {
            Some(version) => format!("{engine} has no {title} before version {version}. {advice}"),
            None => format!("{engine} has no {title}. {advice}"),
        }
    }
}
