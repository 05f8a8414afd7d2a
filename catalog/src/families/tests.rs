use super::*;

/// Each table is `schema.name: columns`, perhaps with `; description`.
struct Found<'a> {
    names: Vec<&'a str>,
    families: Families,
}

fn find<'a>(tables: &[&'a str]) -> Found<'a> {
    let split = |table: &&'a str| table.split_once(": ").unwrap_or((table, "id code name"));
    let shapes = (0..).zip(tables.iter().map(split)).map(|(table, (name, rest))| {
        let (columns, description) = rest.split_once("; ").unzip();
        let (schema, bare_name) = name.split_once('.').unwrap_or(("public", name));
        let columns = columns.unwrap_or(rest).split(' ').collect();
        Shape { table, schema: Some(schema), bare_name, description, columns }
    });
    Found { names: tables.iter().map(|it| split(it).0).collect(), families: Families::find(shapes) }
}

impl Found<'_> {
    fn listed(&self) -> Vec<String> {
        let variant = |table: &u32| self.families.variant(*table).unwrap().to_string();
        let variants = |it: &Family| it.members.iter().map(variant).collect::<Vec<_>>().join(" ");
        self.families.all().iter().map(|it| format!("{}: {}", it.pattern, variants(it))).collect()
    }

    fn agree(&self, a: &str, b: &str) -> bool {
        let id = |name| self.names.iter().position(|it| *it == name).unwrap() as u32;
        self.families.agree(id(a), id(b))
    }
}

#[test]
fn a_firms_tables_agree_with_its_periods_and_with_no_other_firms() {
    let found = find(&[
        "GL_001_01_SALE",
        "GL_001_02_SALE",
        "GL_001_PARTY",
        "GL_002_01_SALE",
        "GL_002_PARTY",
        "GL_002_RARE",
        "GL_CITY",
    ]);
    assert_eq!(found.listed(), ["GL_*_*_SALE: 001_01 001_02 002_01", "GL_*_PARTY: 001 002"]);
    assert!(found.agree("GL_001_PARTY", "GL_001_02_SALE"));
    assert!(found.agree("GL_CITY", "GL_002_01_SALE"));
    assert!(!found.agree("GL_001_PARTY", "GL_002_01_SALE"));
    assert!(!found.agree("GL_001_01_SALE", "GL_001_02_SALE"));
    assert!(!found.agree("GL_001_PARTY", "GL_002_RARE"));
}

#[test]
fn tenants_keep_apart_and_an_archive_still_joins_what_it_has_no_copy_of() {
    let found = find(&["t_1.sale", "t_2.sale", "t_2.rare", "bill", "archive.bill", "city"]);
    assert_eq!(found.listed(), ["*.sale: t_1 t_2", "*.bill: public archive"]);
    assert!(!found.agree("t_1.sale", "t_2.rare"));
    assert!(found.agree("archive.bill", "city"));
}

#[test]
fn shards_share_an_axis_and_years_have_their_own() {
    let found = find(&["item_9", "item_10", "bank_9", "bank_10", "s3_log_2023", "s3_log_2024"]);
    assert_eq!(found.listed(), ["item_*: 9 10", "bank_*: 9 10", "s3_log_*: 2023 2024"]);
    assert!(!found.agree("item_9", "bank_10"));
    assert!(found.agree("item_9", "s3_log_2024"));
}

#[test]
fn a_copy_may_have_drifted_but_a_namesake_is_no_copy() {
    let found = find(&[
        "a.sale: id day party sum tax",
        "b.sale: ID DAY PARTY SUM TAX NOTE",
        "c.sale: id shop",
        "T005: id name; Countries",
        "T006: id name; Units",
    ]);
    assert_eq!(found.listed(), ["*.sale: a b"]);
    assert!(found.agree("T005", "T006"));
}
