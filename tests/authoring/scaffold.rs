//! What `plugin new` writes, and what it refuses.

use crate::support::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The text of each file under a folder, by its path from there.
fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        if path.is_dir() {
            all.extend(files(&path).into_iter().map(|(below, text)| (name.join(below), text)));
        } else {
            all.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    all
}

#[test]
fn a_project_has_the_whole_wit_and_its_own_name_everywhere() {
    let checkout = ivd_testbed::workspace();
    for language in ["rust", "javascript", "python"] {
        let site = Site::new();
        let ran = site.run(&["plugin", "new", "a/b/Sales-Reports", "--lang", language]);
        assert!(ran.ok, "{ran:?}");
        assert_has(&ran.stdout, &["a/b/Sales-Reports", "ivd__sales_reports_select"]);
        let project = site.path("a/b/Sales-Reports");
        assert_eq!(files(&project.join("wit")), files(&checkout.join("wit/mcp")));
        for (path, text) in files(&project) {
            for left in ["my_plugin", "{{", checkout.to_str().unwrap()] {
                assert!(!text.contains(left), "{left} in {path:?}");
            }
        }
    }
}

#[test]
fn an_empty_folder_or_a_new_repository_will_do() {
    let site = Site::new().file("reports/.git/HEAD", "ref");
    let mut command = site.command(&["plugin", "new", ".", "--lang", "py"]);
    let ran = Ran::from(command.current_dir(site.path("reports")).output().unwrap());
    assert_has(ran.stdout, &["ivd__reports_select"]);

    fs::create_dir(site.path("ürün raporu")).unwrap();
    let ran = site.run(&["plugin", "new", "ürün raporu", "--lang", "js", "--name", "urun"]);
    assert_has(ran.stdout, &["ivd__urun_select"]);
}

#[test]
fn a_taken_folder_or_an_odd_name_is_refused_and_nothing_is_written() {
    let site = Site::new().file("taken/README.md", "mine").file("note", "mine");
    let (before, long) = (files(&site.path("")), "a".repeat(41));
    let cases: [(&[&str], &[&str]); 10] = [
        (&["taken"], &["taken", "not empty", "README.md"]),
        (&["."], &["not empty"]),
        (&["note"], &["note", "a file is in the way"]),
        (&["note/below"], &["a file is in the way"]),
        (&["2fast"], &["2fast", "--name"]),
        (&["two words"], &["two words", "--name"]),
        (&["ürün"], &["ürün", "ASCII"]),
        (&[long.as_str()], &["at most 40"]),
        (&["fine", "--name", "a\"b"], &["cannot be a plugin's name"]),
        (&["fine", "--name", ""], &["cannot be a plugin's name"]),
    ];
    for (arguments, causes) in cases {
        let ran = site.run(&[&["plugin", "new", "--lang", "rust"], arguments].concat());
        assert!(!ran.ok && ran.stdout.is_empty(), "{ran:?}");
        assert_has(ran.stderr, causes);
    }
    let ran = site.run(&["plugin", "new", "fine", "--lang", "cobol"]);
    assert_has(ran.stderr, &["rust, javascript, python"]);
    assert_eq!(files(&site.path("")), before);
    assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 2);
}

#[test]
fn a_call_says_when_an_earlier_build_answers_for_one_that_was_refused() {
    let site = Site::new().config("plugins = 'plugins'").sqlite("SHOP", super::SHOP);
    let Served { server, site } = site.file("plugins/reports.wasm", super::RELEASED).serve();
    eventually("the history", || site.path("ivd.state/history.json").exists());
    drop(server);
    let call = || site.run(&["call", "ivd__reports_select", "table=order"]);
    assert_eq!(call().stderr, "");
    site.write("plugins/reports.wasm", "half a build");
    let ran = call();
    assert_has(ran.stdout, &["SELECT"]);
    assert_has(ran.stderr, &["plugin reports was refused", "not WebAssembly"]);
}
