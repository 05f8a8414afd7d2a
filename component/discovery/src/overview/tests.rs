use crate::Index;
use crate::fixture::Fixture;

const COMMON: &str = "*oid tenant_no created_on is_deleted";

fn erp() -> Fixture {
    let tables = [
        "party",
        "party_address party_ref>erp_party",
        "party_bank party_ref>erp_party",
        "party_note party_ref>erp_party",
        "sale party_ref>erp_party",
        "sale_line sale_ref>erp_sale",
        "sale_log sale_ref>erp_sale",
        "sale_tax sale_ref>erp_sale",
        "voucher sale_ref>erp_sale",
        "zodiac",
    ];
    let table = |text: &str| {
        let (name, columns) = text.split_once(' ').unwrap_or((text, ""));
        format!("erp_{name}: {COMMON} {columns}")
    };
    Fixture::new(&tables.map(table).join(";"))
}

#[test]
fn a_table_is_in_the_area_of_its_namesakes_or_of_what_it_refers_to() {
    let erp = erp();
    let tables = Index::open(&erp.blobs).overview().tables;
    let area = |name| {
        tables.iter().find(|it| it.table == erp.id(name)).unwrap().area.map(|it| erp.name(it))
    };
    assert_eq!(area("erp_party_bank"), Some("erp_party"));
    assert_eq!(area("erp_sale_line"), Some("erp_sale"));
    assert_eq!(area("erp_voucher"), Some("erp_sale"));
    assert_eq!(area("erp_zodiac"), None);
    let order: Vec<&str> = tables.iter().map(|it| erp.name(it.table)).collect();
    assert_eq!([order[0], order[1], order[9]], ["erp_sale", "erp_party", "erp_sale_log"]);
}

#[test]
fn habits_are_learned_from_the_names() {
    let habits = Index::open(&erp().blobs).overview().habits.join("\n");
    for habit in [
        "start with: erp_ (10)",
        "keys are named oid (10 tables)",
        "8 stated, 0 guessed. Their columns are named *_ref (8)",
        "Audit columns: created_on (10).",
        "leave out: is_deleted (10).",
        "a row is of: tenant_no (10).",
    ] {
        assert!(habits.contains(habit), "{habit} is not in {habits}");
    }
}
