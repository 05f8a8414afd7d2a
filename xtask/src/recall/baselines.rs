//! The usual ways to search, each with a table's name and its columns' as the document.

use super::{Answers, TOP};
use anyhow::Result;
use ivd_testbed::{install, process, workspace};
use rust_stemmers::{Algorithm, Stemmer};
use serde_json::json;
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// BM25's usual parameters.
const K1: f64 = 1.2;
const B: f64 = 0.75;

const PACKAGES: &[&str] =
    &["huggingface_hub==2.8.0", "numpy==2.4.6", "onnxruntime==1.32.0", "tokenizers==1.0.0"];

/// The text with a space for each `_`, and before each hump of a name.
fn spaced(text: &str) -> String {
    let mut spaced = String::new();
    for letter in text.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter == '_' { ' ' } else { letter });
    }
    spaced.to_lowercase()
}

fn words(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    spaced(text)
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| !word.is_empty() && !stop_words::get("en").contains(word))
        .map(|word| stemmer.stem(word).into_owned())
        .collect()
}

/// With Snowball's English stems, and without NLTK's stop words.
pub fn bm25(documents: &[String], questions: &[&str]) -> Answers {
    let documents: Vec<Vec<String>> = documents.iter().map(|text| words(text)).collect();
    let count = documents.len() as f64;
    let mean_length = documents.iter().map(Vec::len).sum::<usize>() as f64 / count;
    let mut postings = HashMap::<&str, HashMap<usize, f64>>::new();
    for (at, words) in documents.iter().enumerate() {
        for word in words {
            *postings.entry(word).or_default().entry(at).or_default() += 1.0;
        }
    }
    let answer = |question: &&str| {
        let mut scores = vec![0.0_f64; documents.len()];
        for posting in words(question).iter().filter_map(|word| postings.get(word.as_str())) {
            let holders = posting.len() as f64;
            let rarity = (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
            for (at, times) in posting {
                let length = 1.0 - B + B * documents[*at].len() as f64 / mean_length;
                scores[*at] += rarity * times * (K1 + 1.0) / (times + K1 * length);
            }
        }
        let mut best: Vec<usize> = (0..scores.len()).filter(|at| scores[*at] > 0.0).collect();
        best.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        best.truncate(TOP);
        best
    };
    questions.iter().map(answer).collect()
}

/// By the cosine of embeddings, which are kept for the next run. It writes the file `scratch`.
pub fn embedded(documents: &[String], questions: &[&str], scratch: &Path) -> Result<Answers> {
    let documents: Vec<String> = documents.iter().map(|text| spaced(text)).collect();
    std::fs::write(
        scratch,
        json!({"documents": documents, "questions": questions, "top": TOP}).to_string(),
    )?;
    let environment = install::pip("embeddings", PACKAGES)?;
    let mut python = Command::new(environment.join("bin/python"));
    python
        .arg(workspace().join("xtask/src/recall/embed.py"))
        .arg(scratch)
        .arg(environment.join("vectors"));
    Ok(serde_json::from_str(&process::output(&mut python)?)?)
}
