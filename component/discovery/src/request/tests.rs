//! Each sign that ranking goes by, on a small schema of its own.

use super::*;
use crate::fixture::Fixture;
use ivd_catalog::meaning::Term;
use ivd_catalog::model::{Attribute, Table, VIEW};
use ivd_catalog::supplement::{SavedQuery, TableUse};
use ivd_catalog::{Catalog, Supplement};

impl Fixture {
    /// `entities` have `,` between them.
    fn find(
        &self,
        question: &str,
        entities: &str,
        variant: Option<&str>,
    ) -> Result<Found, UnknownVariant> {
        let entities: Vec<String> = entities.split_terminator(',').map(str::to_owned).collect();
        Index::open(&self.blobs).find(&Request {
            question,
            entities: &entities,
            variant,
            limit: 10,
        })
    }

    fn names(&self, ids: impl IntoIterator<Item = u32>) -> String {
        ids.into_iter().map(|id| self.name(id)).collect::<Vec<_>>().join(" ")
    }

    /// The best tables for a question, by name.
    fn best(&self, count: usize, question: &str) -> String {
        let found = self.find(question, "", None).unwrap();
        let mut ids: Vec<u32> = found.tables.iter().take(count).map(|it| it.table).collect();
        ids.sort_unstable();
        self.names(ids)
    }

    /// The table that stands for each entity.
    fn stand_for(&self, entities: &str) -> String {
        self.names(self.find("", entities, None).unwrap().entities.iter().map(|it| it.tables[0]))
    }
}

fn table<'a>(catalog: &'a mut Catalog, name: &str) -> &'a mut Table {
    catalog.tables.iter_mut().find(|table| table.name == name).unwrap()
}

#[test]
fn each_entity_gets_its_own_table_whatever_the_prefix() {
    let shop = Fixture::new(
        "zq_order: *id; zq_orderline: *id o>zq_order p>zq_product; zq_order_type: *id;
         zq_product: *id; zq_product_price: *id p>zq_product; zq_partner: *id",
    );
    assert_eq!(
        shop.stand_for("sales order|order,order line,article|item,customer|partner"),
        "zq_order zq_orderline zq_product zq_partner"
    );
}

#[test]
fn the_table_of_each_entity_comes_first_whatever_the_question_says() {
    let bank = Fixture::new(
        "statement: *id line_count; statement_line: *id s>statement; fee: *id s>statement; tax: *id",
    );
    let found = bank.find("the fees of each statement", "statement line,tax", None).unwrap();
    assert_eq!(bank.names(found.tables[..2].iter().map(|it| it.table)), "statement_line tax");
}

#[test]
fn of_two_namesakes_the_one_that_joins_the_other_entities_wins() {
    let modules = Fixture::new(
        "aa_account: *id; aa_login: *id x>aa_account; bb_account: *id; bb_payment: *id y>bb_account",
    );
    assert_eq!(modules.stand_for("account,payment"), "bb_account bb_payment");
    assert_eq!(modules.stand_for("account,login"), "aa_account aa_login");
}

#[test]
fn a_table_is_also_called_what_the_columns_that_refer_to_it_are() {
    let cryptic = Fixture::new("KX: *K; QA: *K CARRIER_REF>KX; QB: *K CARRIER_REF>KX");
    assert_eq!(cryptic.stand_for("carrier"), "KX");
}

#[test]
fn names_in_other_languages_are_found_in_english() {
    let mixed = Fixture::new("rechnungen: *k; entrepot: *k; fornecedor: *k; zzz: *k");
    assert_eq!(mixed.stand_for("invoice,warehouse,vendor"), "rechnungen entrepot fornecedor");
}

#[test]
fn an_entity_that_names_no_table_is_a_guess_or_has_none() {
    let school = Fixture::new("pupil: *id shoe_size; room: *id");
    let found = school.find("", "student,shoe,volcano,|", None).unwrap();
    let outcomes = found.entities.iter().map(|it| (school.names(it.tables.clone()), it.is_guess));
    let expected = [("pupil", false), ("pupil", true), ("", false), ("", false)];
    assert_eq!(outcomes.collect::<Vec<_>>(), expected.map(|it| (it.0.to_owned(), it.1)));
}

#[test]
fn copies_views_and_empty_tables_sink_unless_they_are_asked_for() {
    let tables =
        "a_invoice: *id due; b_invoice: *id due; c_invoice: *id due; invoice_history: *id due;
        import_invoice: *id due; report: invoice_no invoice_due invoice_total";
    let erp = Fixture::with(tables, |catalog, _| {
        table(catalog, "a_invoice").kind = VIEW.to_owned();
        table(catalog, "b_invoice").row_estimate = Some(0);
    });
    assert_eq!(erp.best(1, "Which invoices are due?"), "c_invoice");
    assert_eq!(erp.best(1, "the history of an invoice"), "invoice_history");
}

#[test]
fn the_table_that_peoples_sql_uses_rises() {
    let erp = Fixture::with("x_invoice: *id; y_invoice: *id", |_, supplement| {
        supplement.table_uses.push(TableUse { table: "y_invoice".to_owned(), uses: 3 });
    });
    assert_eq!(erp.best(1, "invoices"), "y_invoice");
}

#[test]
fn the_tables_past_the_limit_are_the_next_thirty() {
    let tables: Vec<String> = (0..50).map(|at| format!("t{at}: invoice c{at}")).collect();
    let found = Fixture::new(&tables.join(";")).find("invoice", "", None).unwrap();
    assert_eq!((found.tables.len(), found.runners_up.len()), (10, 30));
    assert!(found.tables.iter().all(|it| !found.runners_up.contains(&it.table)));
}

#[test]
fn the_label_of_a_code_finds_its_column_however_long_the_list_is() {
    let erp = Fixture::with("doc: *id kind; other: *id", |catalog, _| {
        let codes: String = (0..200).map(|code| format!("{code}=Filler|")).collect();
        table(catalog, "doc").attributes.push(Attribute {
            column: Some("kind".to_owned()),
            name: "ns.values".to_owned(),
            value: Some(codes + "999=Refund"),
            ..Attribute::default()
        });
    });
    let first = &erp.find("refunds", "", None).unwrap().tables[0];
    assert_eq!((erp.name(first.table), &first.columns[..]), ("doc", &[1][..]));
}

fn write_down(supplement: &mut Supplement) {
    supplement.terms.push(Term {
        name: "net revenue".to_owned(),
        synonyms: vec!["takings".to_owned()],
        definition: Some("Sales less returns.".to_owned()),
        tables: vec!["kx".to_owned()],
    });
    supplement.saved_queries.push(SavedQuery {
        name: "late.sql".to_owned(),
        question: "Which parcels arrived late?".to_owned(),
        tables: vec!["qy".to_owned()],
        sql: None,
    });
}

#[test]
fn a_term_or_an_example_that_fits_is_given_and_brings_its_tables() {
    let erp = Fixture::with("kx: *id; qy: *id; net: *id", |_, supplement| write_down(supplement));
    for (question, hints, first) in [
        ("What were our takings in May?", vec!["net revenue"], "kx"),
        ("late parcels", vec!["Which parcels arrived late?"], "qy"),
        ("the net of a parcel", vec![], "net"),
    ] {
        let found = erp.find(question, "", None).unwrap();
        assert_eq!(found.hints.iter().map(|it| &it.titles[0]).collect::<Vec<_>>(), hints);
        assert_eq!(erp.name(found.tables[0].table), first);
    }
}

/// Two firms with two periods each, of which the second firm's last has the most invoices.
fn firms() -> Fixture {
    let firm = |firm| {
        let period = |period| format!("GL_{firm}_{period}_INVOICE: *id c>GL_{firm}_CLIENT");
        format!("GL_{firm}_CLIENT: *id name; {}; {}", period("01"), period("02"))
    };
    Fixture::with(&format!("{}; {}", firm("001"), firm("002")), |catalog, _| {
        table(catalog, "GL_002_02_INVOICE").row_estimate = Some(900);
    })
}

#[test]
fn a_family_takes_one_place_and_a_result_keeps_to_one_variant() {
    let firms = firms();
    assert_eq!(firms.best(10, "invoices of clients"), "GL_002_02_INVOICE GL_002_CLIENT");
    let found = firms.find("invoices", "", None).unwrap();
    let (pattern, variants) = found.tables[0].family.clone().unwrap();
    assert_eq!(
        (&*pattern, &*variants.join(" ")),
        ("GL_*_*_INVOICE", "002_02 001_01 001_02 002_01")
    );
}

#[test]
fn a_variant_is_chosen_by_its_argument_or_by_the_question() {
    let firms = firms();
    let chosen = |variant| {
        let found = firms.find("", "invoice,client", Some(variant))?;
        Ok(firms.names(found.entities.iter().map(|it| it.tables[0])))
    };
    assert_eq!(chosen("001_02").unwrap(), "GL_001_02_INVOICE GL_001_CLIENT");
    assert_eq!(chosen("001").unwrap(), "GL_001_01_INVOICE GL_001_CLIENT");
    assert!(matches!(chosen("003"), Err(UnknownVariant(known)) if known.len() == 6));
    assert_eq!(firms.best(10, "invoices of firm 001"), "GL_001_01_INVOICE GL_001_CLIENT");
    assert_eq!(firms.best(10, "GL_001_02_INVOICE"), "GL_001_02_INVOICE GL_001_CLIENT");
}
