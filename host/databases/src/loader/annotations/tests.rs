//! Annotation files, applied to small catalogs.

use super::*;
use ivd_catalog::model::{Column, Object, TABLE};
use ivd_catalog::{Snapshot, Visibility, codes};

const FIRMS: &str = "F_1_CARD: ID CANCELLED; F_2_CARD: ID CANCELLED; F_10_CARD: ID; USERS: ID; \
    F_1_1_BILL: ID CARDREF KIND SRC; F_1_2_BILL: ID CARDREF KIND SRC; F_2_1_BILL: ID CARDREF KIND SRC; \
    F_1_1_LINE: BILLREF MADE_BY; F_1_2_LINE: BILLREF MADE_BY; F_2_1_LINE: BILLREF MADE_BY";

/// From `table: column column; schema.table: column`.
fn catalog(tables: &str) -> Catalog {
    let mut catalog = Catalog { default_schema: Some("public".into()), ..Catalog::default() };
    for (name, columns) in tables.split("; ").filter_map(|table| table.split_once(": ")) {
        let (schema, name) = name.split_once('.').unwrap_or(("public", name));
        let mut table = catalog.new_table(Some(schema), name, TABLE);
        let column = |name: &str| Column { name: name.into(), ..Column::default() };
        table.columns = columns.split(' ').map(column).collect();
        catalog.tables.push(table);
    }
    catalog
}

struct Annotated {
    snapshot: Snapshot,
    problems: String,
}

/// The text is TOML where it starts with a bracket, and else CSV.
fn annotate(mut catalog: Catalog, text: &str) -> Annotated {
    let reading = if text.starts_with('[') { toml::read(text) } else { csv::read(text) };
    let source = Source { origin: "a".into(), reading: reading.unwrap(), reports_misses: true };
    let mut supplement = Supplement::default();
    let problems =
        Annotations { files: Vec::new() }.apply(&mut catalog, &mut supplement, Some(&source));
    let snapshot = Snapshot::build_with(catalog, supplement).unwrap();
    Annotated { snapshot, problems: problems.unwrap().join("\n") }
}

impl Annotated {
    fn id(&self, table: &str) -> u32 {
        self.snapshot.lookup(table)[0]
    }

    /// The table's, then its columns'.
    fn descriptions(&self, table: &str) -> Vec<&str> {
        let table = self.snapshot.table(self.id(table)).unwrap();
        let all =
            [&table.description].into_iter().chain(table.columns.iter().map(|it| &it.description));
        all.map(|text| text.as_deref().unwrap_or("-")).collect()
    }

    fn references(&self, table: &str) -> Vec<String> {
        let spell = |it: ivd_catalog::relationships::Relationship| {
            let target = &self.snapshot.table(it.target).unwrap().name;
            let when = it.condition.map(|sql| format!(" when {sql}")).unwrap_or_default();
            format!("{} {target}{when}", it.columns[0].column)
        };
        self.snapshot.relationships(self.id(table), None).into_iter().map(spell).collect()
    }

    fn without(&self, pattern: &str) -> Self {
        let visibility = Visibility { include: Vec::new(), exclude: vec![pattern.into()] };
        Self { snapshot: visibility.apply(&self.snapshot).unwrap(), problems: String::new() }
    }
}

#[test]
fn a_reference_stays_inside_its_firm_and_period() {
    for (bill, line) in
        [("F_*_*_BILL", "F_*_*_LINE"), ("F_*_BILL", "*_LINE"), ("F_*", "F_?_?_LINE")]
    {
        let csv = format!(
            "table,column,ref_table\n{bill},CARDREF,F_*_CARD.ID\n{line},BILLREF,F_*_BILL\n*,*_BY,USERS"
        );
        let it = annotate(catalog(FIRMS), &csv);
        assert_eq!(it.problems, "");
        assert_eq!(it.references("F_1_2_BILL"), ["CARDREF F_1_CARD"], "{bill}");
        assert_eq!(it.references("F_2_1_BILL"), ["CARDREF F_2_CARD"], "{bill}");
        assert_eq!(it.references("F_1_2_LINE"), ["BILLREF F_1_2_BILL", "MADE_BY USERS"], "{line}");
    }
    let it = annotate(catalog(FIRMS), "table,column,ref_table\nF_1_CARD,ID,F_*_*_BILL");
    assert_eq!(it.references("F_1_CARD"), ["ID F_1_1_BILL", "ID F_1_2_BILL"]);
}

#[test]
fn a_reference_stays_inside_its_tenant_whatever_that_is_called() {
    let schemas =
        "acme.bill: c; acme.card: id; acme_eu.bill: c; acme_eu.card: id; bill: c; card: id";
    for (table, target) in [("*.bill", "*.card"), ("*.bill", "card"), ("bill*", "card*.id")] {
        let it = annotate(catalog(schemas), &format!("table,column,ref_table\n{table},c,{target}"));
        assert_eq!(it.references("acme_eu.bill"), ["c acme_eu.card"], "{target}");
        assert_eq!(it.references("public.bill"), ["c card"], "{target}");
    }
    let names = catalog("bill_east: c; bill_west: c; card_east: id; card_west: id");
    for table in ["bill_*", "bill_west"] {
        let it = annotate(names.clone(), &format!("table,column,ref_table\n{table},c,card_*"));
        assert_eq!(it.references("bill_west"), ["c card_west"]);
    }
}

#[test]
fn a_table_that_the_firms_share_refers_to_each() {
    for table in ["USERS", "U*"] {
        let it = annotate(catalog(FIRMS), &format!("table,column,ref_table\n{table},ID,F_?_CARD"));
        assert_eq!(it.references("USERS"), ["ID F_1_CARD", "ID F_2_CARD"]);
    }
}

#[test]
fn a_firm_without_the_target_borrows_no_other_firms() {
    let tables = catalog("F_1_CARD: ID; F_1_BILL: C; F_3_BILL: C");
    let it = annotate(tables, "table,column,ref_table\nF_*_BILL,C,F_*_CARD");
    assert_eq!(it.references("F_1_BILL"), ["C F_1_CARD"]);
    assert!(it.references("F_3_BILL").is_empty());
    assert!(it.problems.contains("same firm or schema as F_3_BILL"), "{}", it.problems);
}

#[test]
fn a_name_overrides_a_pattern_wherever_it_stands() {
    let csv =
        "table,column,description,ref_table\nF_1_1_LINE,MADE_BY,own,F_1_CARD\n*,*_BY,wide,USERS";
    let it = annotate(catalog(FIRMS), csv);
    assert_eq!(it.descriptions("F_1_1_LINE"), ["-", "-", "own"]);
    assert_eq!(it.references("F_1_1_LINE"), ["MADE_BY F_1_CARD"]);
    assert_eq!(it.descriptions("F_1_2_LINE"), ["-", "-", "wide"]);
}

#[test]
fn a_table_or_column_that_is_really_named_with_a_star_is_no_pattern() {
    let it = annotate(catalog("a*: ok? okk; ab: ok?"), "table,column,description\na*,,t\na*,ok?,c");
    assert_eq!(it.descriptions("a*"), ["t", "c", "-"]);
    assert_eq!(it.descriptions("ab"), ["-", "-"]);
}

#[test]
fn a_pattern_over_many_tables_finds_the_few_that_have_the_column() {
    let tables: String = (0..100).map(|n| format!("t{n}: id c{n}; ")).collect();
    let it = annotate(catalog(&tables), "table,column,description\n*,C7,x\nt*,c?9,y");
    assert_eq!(
        [it.descriptions("t7")[2], it.descriptions("t19")[2], it.descriptions("t9")[2]],
        ["x", "y", "-"]
    );
}

const TOML: &str = r#"[table."F_*_CARD"]
    filter = "cancelled = 0"
    [table."F_*_BILL".column]
    KIND.values = { 2 = "Refund", 1 = "Loan" }
    SRC = { ref_table = "F_*_CARD", when = "kind = 1" }
    CARDREF.not_ref_table = "F_*_CARD"
    [[table."F_*_BILL".reference]]
    columns = "SRC"
    ref_table = "USERS"
    when = "kind in (2, 3)"
    [term."live card"]
    definition = "A card with CANCELLED at 0"
    synonyms = ["active card"]
    tables = "F_*_CARD"
"#;

const CSV: &str =
    "table;column;filter;values;ref_table;when;guess;confirmed;term;definition;synonyms
    F_*_CARD;;cancelled = 0;;;;;;live card;A card with CANCELLED at 0;active card
    F_*_BILL;KIND;;2=Refund|1=Loan
    ;SRC;;;F_*_CARD;kind = 1
    ;SRC;;;;kind in (2, 3);USERS;Yes
    ;CARDREF;;;;;F_*_CARD;hayır
    ;ID;;;;;USERS;";

#[test]
fn toml_and_csv_give_codes_filters_conditions_rejections_and_terms() {
    let it = annotate(catalog(FIRMS), TOML);
    assert_eq!(it.problems, "");
    let bill = it.id("F_2_1_BILL");
    assert_eq!(codes::format(&it.snapshot.codes(bill, None)[0].codes), "2=Refund|1=Loan");
    assert_eq!(it.snapshot.standing_filters(it.id("F_2_CARD"), None), [r#""CANCELLED" = 0"#]);
    assert!(it.snapshot.standing_filters(it.id("F_10_CARD"), None).is_empty());
    assert_eq!(
        it.references("F_2_1_BILL"),
        [r#"SRC F_2_CARD when "KIND" = 1"#, r#"SRC USERS when "KIND" IN (2, 3)"#]
    );
    assert_eq!(it.snapshot.rejected_guesses(bill, None)[0].target, Some(it.id("F_2_CARD")));
    assert_eq!(it.snapshot.terms()[0].tables.len(), 3);
    assert!(annotate(catalog(FIRMS), CSV).snapshot.bytes() == it.snapshot.bytes());
}

#[test]
fn filters_conditions_and_terms_go_with_what_they_name() {
    let it = annotate(catalog(FIRMS), TOML);
    let no_kind = it.without("*.KIND");
    assert!(no_kind.references("F_1_1_BILL").is_empty());
    assert!(no_kind.snapshot.ref_tables(no_kind.id("F_1_1_BILL"), None).is_empty());
    assert!(no_kind.snapshot.codes(no_kind.id("F_1_1_BILL"), None).is_empty());
    let no_flag = it.without("*.CANCELLED").snapshot;
    assert!(no_flag.supplement().filters.is_empty() && no_flag.terms().is_empty());
    assert_eq!(it.without("F_2_*").snapshot.terms()[0].tables.len(), 2);
    assert!(it.without("*_CARD").snapshot.terms().is_empty());
}

#[test]
fn a_conditional_ref_table_attribute_stays_an_attribute_and_also_joins() {
    let csv =
        "table,column,attribute,value,when\nb,s,ns.ref_table,c,k = 1\nb,s,ns.ref_table,c,USING X";
    let it = annotate(catalog("b: s k; c: id"), csv);
    assert_eq!((&*it.problems, it.references("b")), ("", vec![r#"s c when "k" = 1"#.to_owned()]));
    assert_eq!(it.snapshot.table(it.id("b")).unwrap().attributes.len(), 2);
    assert!(it.snapshot.ref_tables(it.id("b"), None).is_empty());
}

#[test]
fn what_fits_nothing_is_named_and_the_rest_counts() {
    for (row, problem) in [
        ("X_*,,x", "no table fits the pattern X_*; it must fit a whole name"),
        ("F_*_CARD,*_AT,x", "no column of F_*_CARD fits the pattern *_AT"),
        ("F_*_CARD,,,canceled = 0", "F_*_CARD has no column canceled; did you mean CANCELLED?"),
        ("F_1_CARD,,,not cancelled rows", "the condition is not SQL"),
        ("F_*_BILL,SRC,,,USERS,KIDN = 1", "has no column KIDN; did you mean KIND?"),
        ("F_*_BILL,SRC,,,G_*_CARD", "no table fits the pattern G_*_CARD"),
        ("F_*_BILL,KIND,,,,,1:Loan|2:Refund", "write them as 1=Loan|2=Refund"),
        ("F_*_BILL,KIND,,,,,1=Loan|1=Refund", "the value 1 is listed twice"),
        ("F_*_BILL,,,,,,1=Loan", "values belong to a column"),
    ] {
        let csv =
            format!("table,column,description,filter,ref_table,when,values\n{row}\nUSERS,,ok");
        let it = annotate(catalog(FIRMS), &csv);
        assert!(
            it.problems.starts_with("a, line 2: ") && it.problems.contains(problem),
            "{}",
            it.problems
        );
        assert_eq!(it.descriptions("USERS")[0], "ok");
        assert!(
            it.references("F_1_1_BILL").is_empty() && it.snapshot.supplement().filters.is_empty()
        );
    }
}

#[test]
fn a_description_goes_by_many_headings() {
    let described = |csv: &str| annotate(catalog("t: c"), csv).descriptions("t").join(" ");
    for heading in [
        "column_description",
        "COLUMN_COMMENT",
        "REMARKS",
        "definition",
        "Field Desc.",
        "ColumnDescription",
        "Alan Açıklaması",
        "MS_Description",
    ] {
        assert_eq!(
            described(&format!("TABLE_NAME,COLUMN_NAME,{heading}\nt,c,x")),
            "- x",
            "{heading}"
        );
    }
    assert_eq!(described("table,column,notes,definition,description\nt,c,x,y,z"), "- z");
    assert_eq!(described("table,column,notes,definition\nt,c,x,y"), "- y");
    assert_eq!(described("table,table_comment,column,column_comment\nt,x,c,y"), "x y");
}

#[test]
fn a_dictionary_that_annotates_nothing_lists_its_ignored_headings() {
    let problems = annotate(catalog("t: c"), "table,column,Type,About\nt,c,INT,x").problems;
    assert!(
        problems.contains(r#"annotates nothing, and these headings are ignored: "Type", "About""#)
    );
}

#[test]
fn a_tables_description_leaves_other_objects_of_its_name_alone() {
    let object = |kind: &str| Object {
        name: "STOK".into(),
        kind: kind.into(),
        description: Some("own".into()),
        ..Object::default()
    };
    let objects = Some(["GENERATOR", "PROCEDURE", TABLE].map(object).into());
    let it = annotate(Catalog { objects, ..catalog("STOK: c") }, "table,description\nstok,new");
    let objects = it.snapshot.thaw().objects.unwrap().into_iter();
    let described: Vec<_> =
        objects.filter_map(|it| Some(format!("{} {}", it.kind, it.description?))).collect();
    assert_eq!(described, ["TABLE new", "GENERATOR own", "PROCEDURE own"]);
}
