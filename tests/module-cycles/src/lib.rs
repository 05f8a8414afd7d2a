//! No two sibling modules depend on each other, directly or by way of others.
//!
//! A module depends on whatever it, or a module inside it, names by a path. A re-export counts as
//! the module that it comes from. Unit tests do not count.
#![cfg(test)]

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The parts of a path, such as `swap::slot`.
type Name = Vec<String>;

/// The paths that each module of a crate names, from the crate's root.
type Crate = BTreeMap<Name, Vec<Name>>;

fn rust_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if name.ends_with(".rs") {
            found.push(path);
        } else if path.is_dir() && name != "target" && !name.starts_with('.') {
            rust_files(&path, found);
        }
    }
}

/// Adds each path in `tokens`, after `prefix`. `a::{b, c}` gives two.
fn add_paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<Name>) {
    let (mut path, mut colons) = (Name::new(), 0);
    for token in tokens {
        match token {
            TokenTree::Punct(sign) if sign.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
            TokenTree::Ident(word) => {
                let next = [prefix, &[word.to_string()]].concat();
                found.push(std::mem::replace(&mut path, next));
            }
            TokenTree::Group(group) if colons == 2 => add_paths(group.stream(), &path, found),
            TokenTree::Group(group) => add_paths(group.stream(), &[], found),
            _ => found.push(std::mem::take(&mut path)),
        }
        colons = 0;
    }
    found.push(path);
}

fn paths_in(module: &Name, source: &str) -> Vec<Name> {
    let without_tests = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut paths = Vec::new();
    add_paths(without_tests.parse().unwrap(), &[], &mut paths);
    let from_root = |path: Name| {
        path.into_iter().fold(module.clone(), |mut whole, part| {
            match part.as_str() {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => {}
                _ => whole.push(part),
            }
            whole
        })
    };
    paths.into_iter().filter(|path| path.len() > 1).map(from_root).collect()
}

/// The child of `parent` that a path leads to: by its name, or as `parent` imports it.
fn child_for<'a>(modules: &'a Crate, parent: &[String], path: &'a Name) -> Option<&'a String> {
    let child = |path: &'a Name| {
        let name = path.strip_prefix(parent)?.first()?;
        modules.contains_key(&path[..=parent.len()]).then_some(name)
    };
    let item = path.strip_prefix(parent)?.first()?;
    let mut imports =
        modules.get(parent).into_iter().flatten().filter(|it| it.last() == Some(item));
    child(path).or_else(|| imports.find_map(child))
}

/// Each dependency that is a part of a cycle.
fn cycles(modules: &Crate) -> Vec<String> {
    let mut edges = BTreeMap::new();
    for (module, paths) in modules.iter().filter(|it| !it.0.contains(&"tests".to_owned())) {
        for (depth, from) in module.iter().enumerate() {
            let parent = &module[..depth];
            for path in paths {
                if let Some(to) = child_for(modules, parent, path).filter(|to| *to != from) {
                    let example = || format!("{} uses {}", module.join("::"), path.join("::"));
                    edges.entry((parent, from, to)).or_insert_with(example);
                }
            }
        }
    }
    let leads_back = |&(parent, from, to): &(&[String], &String, &String)| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![to]);
        while let Some(module) = next.pop() {
            let onward = edges.keys().filter(|edge| (edge.0, edge.1) == (parent, module));
            next.extend(onward.map(|edge| edge.2).filter(|it| reached.insert(*it)));
        }
        reached.contains(from)
    };
    edges.iter().filter(|(edge, _)| leads_back(edge)).map(|(_, how)| how.clone()).collect()
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let (mut files, mut crates) = (Vec::new(), BTreeMap::<String, Crate>::new());
    rust_files(root, &mut files);
    for file in files {
        let name = file.strip_prefix(root).unwrap().with_extension("");
        let Some((folder, module)) = name.to_str().unwrap().split_once("/src/") else { continue };
        let parts = module.split('/').filter(|part| !matches!(*part, "lib" | "main" | "mod"));
        let module: Name = parts.map(str::to_owned).collect();
        let paths = paths_in(&module, &fs::read_to_string(&file).unwrap());
        crates.entry(folder.to_owned()).or_default().entry(module).or_default().extend(paths);
    }
    assert!(crates["host"].len() > 50, "the host's modules were not found");
    let found = crates.iter().map(|(folder, modules)| (folder, cycles(modules)));
    let found: Vec<_> = found.filter(|(_, cycles)| !cycles.is_empty()).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_is_found_through_a_reexport_a_group_and_an_inner_module() {
    let with = |last: &str| {
        let sources = [
            ("", "pub use a::A;"),
            ("a", "use crate::{b::B, other};"),
            ("b", ""),
            ("b/inner", "fn f() { g!(super::super::c::h()) }"),
            ("c", last),
        ];
        cycles(&Crate::from(sources.map(|(module, source)| {
            let module: Name = module.split_terminator('/').map(str::to_owned).collect();
            let paths = paths_in(&module, source);
            (module, paths)
        })))
    };
    assert_eq!(with("use crate::A;"), ["a uses b::B", "b::inner uses c::h", "c uses A"]);
    assert_eq!(with("// crate::A\n#[cfg(test)]\nmod tests { use crate::A; }"), [""; 0]);
}
