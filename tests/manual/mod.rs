//! The README and the manual: their links lead somewhere, their samples load, and their commands run.

mod commands;
mod page;
mod terminal;

use crate::support::*;
use page::Page;

/// The variables that the sample configs name.
const VARIABLES: [&str; 3] = ["${ERP_PASSWORD}", "${CI_TOKEN}", "${ADMIN_TOKEN}"];

/// The tables that the sample annotations name.
const ORDERS: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, code TEXT UNIQUE);
    CREATE TABLE periods (firm INTEGER, year INTEGER, PRIMARY KEY (firm, year));
    CREATE TABLE orders (buyer INTEGER, discount REAL, firm INTEGER, year INTEGER)";

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut followed, mut broken) = (0, Vec::new());
    for page in Page::all() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                _ => page.path.parent().unwrap().join(file),
            };
            if !target.exists() || !(anchor.is_empty() || Page::read(&target).has_anchor(anchor)) {
                broken.push(format!("{}: {link}", page.name()));
            }
            followed += 1;
        }
    }
    assert!(followed > 0 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_sample_config_is_valid() {
    let (mut loaded, mut refused) = (0, Vec::new());
    for page in Page::all() {
        for sample in page.blocks("toml") {
            let fill = |text: String, name: &&str| text.replace(*name, "long-enough-for-a-token");
            let config = VARIABLES.iter().fold(sample.to_owned(), fill);
            // Parsing opens no file and no connection, so the samples' hosts are left alone.
            if let Err(error) = ivd_mcp::Config::parse(&config, ".") {
                refused.push(format!("{}: {error}", page.name()));
            }
            loaded += 1;
        }
    }
    assert!(loaded > 0 && refused.is_empty(), "{refused:#?}");
}

#[test]
fn the_sample_with_patterns_fits_its_firms() {
    let page = Page::named("docs/annotations.md");
    let sample = page.blocks("toml firms")[0];
    let schema = include_str!("../fixtures/compat/annotations-2/schema.sql");
    let site =
        Site::new().file("a.toml", sample).sqlite("DB", schema).with("annotations = 'a.toml'");
    let check = site.run(&["check"]);
    assert!(check.ok, "{check:?}");
}

#[test]
fn every_sample_of_annotations_fits_its_tables() {
    let pages = Page::all();
    for (info, file) in [("toml annotations", "notes.toml"), ("csv", "notes.csv")] {
        let samples: Vec<_> = pages.iter().flat_map(|page| page.blocks(info)).collect();
        assert!(!samples.is_empty(), "no {info} sample");
        for sample in samples {
            let site = Site::new().sqlite("DB", ORDERS).with(&format!("annotations = '{file}'"));
            let site = site.file(file, sample);
            let check = site.run(&["check"]);
            assert!(check.ok, "{check:?}");
            let orders = site.run(&["call", DESCRIBE, "table=orders"]);
            assert_has(orders.stdout, &["Siparişler", "customers", "ui.visible"]);
        }
    }
}

#[test]
fn the_sample_dictionary_fits_its_tables() {
    let page = Page::named("docs/dictionaries.md");
    let sample = page.blocks("toml dictionary").into_iter().next().unwrap();
    let script = "
        CREATE TABLE slip (kind);
        CREATE TABLE app_fields AS SELECT 1 id, 'slip' entity, 'kind' name, 'Kind' label, NULL target, 1 is_stored;
        CREATE TABLE app_choices AS SELECT 1 field_id, 7 number, 'Refund' label;";
    let site =
        Site::new().sqlite("DB", script).with("dictionary = 'app.toml'").file("app.toml", sample);
    assert_has(site.run(&["call", DESCRIBE, "table=slip"]).stdout, &["Kind", "Refund"]);
}
