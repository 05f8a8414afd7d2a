use super::*;
use ivd_testbed::databases::{mariadb, postgres};

const ODOO: &str = include_str!("../fixtures/dictionaries/odoo.sql");
const FRAPPE: &str = include_str!("../fixtures/dictionaries/frappe.sql");
const IDEMPIERE: &str = include_str!("../fixtures/dictionaries/idempiere.sql");

const ODOO_TABLES: &str = "ir_model, ir_model_fields, ir_model_fields_selection";

/// A database, and the name of an account that may read none of its rows.
fn with_reader(brand: &'static Brand, script: &str) -> (ServedDatabase, String) {
    let database = brand.database().unwrap();
    let user = format!("{}_reader", database.name);
    let account = match brand.engine {
        "postgresql" => format!("CREATE ROLE {user} LOGIN PASSWORD 'secret'"),
        _ => format!("CREATE USER {user} IDENTIFIED BY 'secret'; GRANT REFERENCES ON * TO {user}"),
    };
    run(&database, &format!("{script}\n{account};"));
    (database, user)
}

/// Only these tables, so that a query on any other would fail.
fn grant(database: &ServedDatabase, tables: &str, user: &str) {
    let grants = tables.split(", ").map(|table| format!("GRANT SELECT ON {table} TO {user};"));
    run(database, &grants.collect::<String>());
}

fn site_of(database: &ServedDatabase, user: &str, dictionary: &str) -> Site {
    site(&database.url_as(&format!("{user}:secret"))).with(&format!("dictionary = '{dictionary}'"))
}

fn odoo_19() -> (ServedDatabase, String) {
    let script = format!(
        "CREATE FUNCTION text_of(en text, tr text = NULL) RETURNS jsonb
             RETURN jsonb_strip_nulls(jsonb_build_object('en_US', en, 'tr_TR', tr));
         {}
         ALTER TABLE ir_model_fields ADD company_dependent boolean;
         INSERT INTO ir_model_fields VALUES
             (6, 1, 'property_user_id', 'many2one', 'res.partner', true, text_of('Owner'), NULL, true);",
        ODOO.replace("$TEXT", "jsonb")
    );
    with_reader(&postgres::BRAND, &script)
}

fn odoo_14() -> (ServedDatabase, String) {
    let script = format!(
        "CREATE FUNCTION text_of(en text, tr text = NULL) RETURNS text RETURN en;
         {}
         CREATE TABLE ir_translation (type varchar, lang varchar, name varchar, res_id integer, value text);
         INSERT INTO ir_translation VALUES ('model', 'tr_TR', 'ir.model,name', 2, 'Satış Siparişi'),
             ('model', 'tr_TR', 'ir.model.fields,field_description', 1, 'Durum'),
             ('model', 'tr_TR', 'ir.model.fields,help', 1, 'Vardığı aşama'),
             ('model', 'tr_TR', 'product.template,name', 1, 'A row of business data');",
        ODOO.replace("$TEXT", "varchar")
    );
    let (database, user) = with_reader(&postgres::BRAND, &script);
    grant(&database, "ir_translation", &user);
    (database, user)
}

#[test]
fn odoo_says_the_same_before_and_after_it_moved_its_translations() {
    for (database, user) in [odoo_14(), odoo_19()] {
        grant(&database, ODOO_TABLES, &user);
        let server = site_of(&database, &user, "odoo").serve();
        assert_eq!(
            meaning(&server, "sale_order"),
            [
                "state How far it has come",
                "-> partner_id res_partner",
                "- - Sales Order -",
                "- tr_TR Satış Siparişi -",
                "state - Status -",
                "state tr_TR Durum Vardığı aşama",
                "partner_id - Customer -",
                "state ns.values draft=Quotation|sale=Sales Order|cancel=Cancelled",
            ]
        );
        assert_has(join(&server, ["sale_report", "res_partner"]), &["customer", "annotation"]);
        assert_eq!(meaning(&server, "ir_act_window"), ["- - Action Window -"]);
        let partner = meaning(&server, "res_partner").concat();
        assert!(!partner.contains("->") && !partner.contains("stored"), "{partner}");
        assert!(server.site.run(&["check"]).ok);
    }
}

#[test]
fn a_dictionary_is_suggested_and_is_off_unless_set() {
    let (database, _) = odoo_19();
    let server = site(&database.url()).serve();
    assert_eq!(meaning(&server, "sale_order"), ["-> partner_id res_partner"]);
    let checked = server.site.run(&["check"]);
    assert!(checked.ok, "{checked:?}");
    assert_has(checked.stdout, &["dictionary = \"odoo\""]);

    let fresh = Site::new();
    assert_has(fresh.run(&["init", &database.url()]).stdout, &["odoo"]);
    let config = std::fs::read_to_string(fresh.path("ivd.toml")).unwrap();
    assert_has(config, &["\n# dictionary = \"odoo\""]);
}

#[test]
fn grants_are_named_and_then_grants_and_changes_are_followed() {
    let (database, user) = odoo_19();
    let server = site_of(&database, &user, "odoo").serve();
    let state = || meaning(&server, "sale_order").join("; ");
    let checked = server.site.run(&["check"]);
    assert!(!checked.ok);
    let remedies =
        ODOO_TABLES.split(", ").map(|it| format!("GRANT SELECT ON \"public\".\"{it}\" to"));
    remedies.for_each(|remedy| assert_has(&checked.stdout, &[&remedy]));
    assert_eq!(state(), "-> partner_id res_partner");

    grant(&database, "ir_model, ir_model_fields", &user);
    assert!(state().contains("Status") && !state().contains("Quotation"), "{}", state());
    grant(&database, "ir_model_fields_selection", &user);
    run(
        &database,
        "UPDATE ir_model_fields_selection SET name = text_of('Offer') WHERE value = 'draft'",
    );
    assert_has(state(), &["draft=Offer"]);
    run(&database, &format!("REVOKE SELECT ON ir_model FROM {user}"));
    assert_eq!(state(), "-> partner_id res_partner");
}

#[test]
fn another_applications_dictionary_is_named_and_the_catalog_is_served_without_it() {
    let server =
        Site::new().sqlite("DB", "CREATE TABLE t (a)").with("dictionary = 'Frappe'").serve();
    assert_eq!(column_names(&server, "t"), ["a"]);
    let checked = server.site.run(&["check"]);
    assert!(!checked.ok);
    assert_has(
        checked.stdout,
        &["the dictionary frappe", "tabCustom Field, tabDocField", "check `dictionary`"],
    );
    let misspelt = Site::new().sqlite("DB", "").with("dictionary = 'oddo'").run(&["check"]);
    assert_has(misspelt.stderr, &["odoo, frappe, idempiere", ".toml"]);
}

#[test]
fn frappe_is_read_on_both_its_engines_with_a_sites_own_changes() {
    for brand in [&mariadb::BRAND, &postgres::BRAND] {
        let (database, user) = with_reader(brand, FRAPPE);
        let server = site_of(&database, &user, "frappe").serve();
        assert_has(server.site.run(&["check"]).stdout, &["GRANT SELECT ON", "tabProperty Setter"]);
        let tables = r#""tabDocType", "tabDocField", "tabCustom Field", "tabProperty Setter", "tabTranslation""#;
        grant(&database, tables, &user);
        assert_eq!(
            meaning(&server, "tabSales Invoice"),
            [
                "- A bill to a customer",
                "buyer Who pays",
                "-> buyer tabCustomer",
                "-> custom_agent tabCustomer",
                "- tr Fatura -",
                "buyer - Customer -",
                "status - Status -",
                "status tr Durum -",
                "custom_agent - Agent -",
                "party - Party -",
                "docstatus ns.values 0=Draft|1=Submitted|2=Cancelled",
                r"status ns.values Draft|Paid, in part|A\=B",
                "party frappe.doctype_column party_type",
            ]
        );
        for doctype in ["Quotation", "Sales Invoice"] {
            let path = join(&server, ["tabTax Line", &format!("tab{doctype}")]);
            assert_has(path, &[&format!("parenttype = '{doctype}'")]);
        }
        run(
            &database,
            r#"INSERT INTO "tabProperty Setter" VALUES ('DocField', 'Sales Invoice', 'buyer', 'label', 'Client')"#,
        );
        assert_has(meaning(&server, "tabSales Invoice").concat(), &["buyer - Client"]);
    }
}

#[test]
fn idempiere_is_read_from_its_own_schema() {
    let (database, user) = with_reader(&postgres::BRAND, IDEMPIERE);
    let tables =
        ["table", "column", "ref_table", "ref_list", "table_trl", "column_trl", "element_trl"];
    grant(&database, &tables.map(|it| format!("adempiere.ad_{it}")).join(", "), &user);
    let server = site_of(&database, &user, "idempiere").serve();
    assert_has(server.site.run(&["check"]).stdout, &["permission denied for schema adempiere"]);
    run(&database, &format!("GRANT USAGE ON SCHEMA adempiere TO {user}"));
    assert_eq!(
        meaning(&server, "c_order"),
        [
            "- Sales and purchase orders",
            "createdby Who made it",
            "docstatus How far it has come\nAn action changes it",
            "-> createdby adempiere.ad_user",
            "-> c_bpartner_id adempiere.c_bpartner",
            "-> payer_id adempiere.c_bpartner",
            "-> place_id adempiere.c_location",
            "- - Order -",
            "- es_CO Orden -",
            "createdby - Created By -",
            "c_bpartner_id - Business Partner -",
            "payer_id - Payer -",
            "place_id - Address -",
            "docstatus - Document Status -",
            "docstatus es_CO Estado Hasta dónde ha llegado",
            "docstatus ns.values CO=Completed|DR=Drafted",
        ]
    );
    assert!(server.site.run(&["check"]).ok);
}
