//! Each sort of guess and of path, on a small schema of its own.

use super::*;
use crate::Index;
use crate::fixture::Fixture;
use ivd_catalog::supplement::{LearnedJoin, RejectedReference};

impl Fixture {
    fn connect(&self, tables: &str) -> Connection {
        let index = Index::open(&self.blobs);
        let named: Vec<u32> = tables.split(' ').map(|name| self.id(name)).collect();
        index.joins(&named).connect(&named, &index.families(), None)
    }

    /// `from.column=to.column`, with `~` for `=` in a guess, and `?` in a doubtful one.
    fn spell(&self, join: &Join) -> String {
        let [from, to] = [join.from, join.to].map(|id| &self.snapshot.table(id).unwrap().name);
        let sign = match () {
            () if join.is_doubtful => '?',
            () if join.is_guess() => '~',
            () => '=',
        };
        let pairs = join.columns.iter().map(|(own, far)| format!("{from}.{own}{sign}{to}.{far}"));
        pairs.collect::<Vec<_>>().join("&")
    }

    /// The joins of the best plan. Empty where there is none.
    fn path(&self, tables: &str) -> String {
        let connection = self.connect(tables);
        let joined = connection.plans.iter().take(1).flat_map(|plan| &plan.joined);
        joined.map(|it| self.spell(&it.ways[0].join)).collect::<Vec<_>>().join(" ")
    }

    fn reason(&self, tables: &str) -> Option<Reason> {
        self.connect(tables).plans[0].joined[0].ways[0].join.reason
    }
}

#[test]
fn a_column_that_bears_a_tables_name_beats_a_way_round_through_a_lookup() {
    let shop = Fixture::new(
        "app_unit: *rowid; app_article: *rowid fk_unit>app_unit;
         app_saleline: *rowid fk_unit>app_unit fk_article",
    );
    assert_eq!(shop.path("app_saleline app_article"), "app_saleline.fk_article~app_article.rowid");
    assert_eq!(shop.reason("app_saleline app_article"), Some(Reason::TableName));
}

#[test]
fn a_column_refers_to_what_its_namesakes_declare() {
    let firm = Fixture::new(
        "enterprise: *id; quote: *id fk_acme>enterprise; visit: *id fk_acme>enterprise;
         complaint: *id fk_acme; transfer: *id fk_acme_source",
    );
    assert_eq!(firm.path("complaint enterprise"), "complaint.fk_acme~enterprise.id");
    assert_eq!(firm.reason("complaint enterprise"), Some(Reason::Precedent(2)));
    assert_eq!(firm.path("transfer enterprise"), "transfer.fk_acme_source~enterprise.id");
}

#[test]
fn a_name_that_means_something_else_in_each_table_is_no_precedent() {
    let shop = Fixture::new("sale_type: *id; sale: *id type_id>sale_type; visit: *id type_id");
    assert_eq!(shop.path("visit sale_type"), "");
}

#[test]
fn a_table_whose_key_is_borrowed_is_not_the_target() {
    let staff = Fixture::new("hr_user: *id; hr_user_phone: *fk_user; hr_leave: *id fk_user");
    assert_eq!(staff.path("hr_leave hr_user"), "hr_leave.fk_user~hr_user.id");
    assert_eq!(staff.path("hr_user_phone hr_user"), "hr_user_phone.fk_user~hr_user.id");
}

#[test]
fn the_marks_of_keys_are_learned_from_the_primary_keys() {
    let zoo = Fixture::new(
        "keeper: *keeper_rn; cage: *cage_rn; animal: *animal_rn; shift: *shift_rn night_keeper_rn",
    );
    assert_eq!(zoo.path("shift keeper"), "shift.night_keeper_rn~keeper.keeper_rn");
}

#[test]
fn clipped_and_glued_names_meet() {
    let depot = Fixture::new(
        "WHMNGR: *RECID; DELIVSCHED: *RECID; STATEMENT: *RECID; XTRUCK: *RECID;
         TRIP: *RECID WHMANAGERID DELIVERYSCHEDULEID STATEID",
    );
    assert!(depot.path("TRIP WHMNGR").starts_with("TRIP.WHMANAGERID"));
    assert!(depot.path("TRIP DELIVSCHED").starts_with("TRIP.DELIVERYSCHEDULEID"));
    assert_eq!(depot.reason("TRIP WHMNGR"), Some(Reason::Abbreviation));
    assert_eq!(depot.path("TRIP STATEMENT"), "");
    assert_eq!(depot.path("TRIP XTRUCK"), "");
}

#[test]
fn a_name_must_end_in_the_table_and_the_types_must_agree() {
    let shop = Fixture::new(
        "item: *id; shop: *id; line: *id; user: *id; discount: *id;
         sale: *id item_type_id shop_id:TEXT line_no max_users discount:NUMERIC(5,2)",
    );
    for other in ["item", "shop", "line", "user", "discount"] {
        assert_eq!(shop.path(&format!("sale {other}")), "", "{other}");
    }
}

#[test]
fn a_code_refers_to_the_targets_code_and_a_longer_key_comes_whole() {
    let books = Fixture::new(
        "currency: *id !code:TEXT; ledger: *firm *ledger_no;
         entry: *id firm ledger_no currency_code:TEXT; memo: *id ledger_no",
    );
    assert_eq!(books.path("entry currency"), "entry.currency_code~currency.code");
    assert_eq!(
        books.path("entry ledger"),
        "entry.firm~ledger.firm&entry.ledger_no~ledger.ledger_no"
    );
    assert_eq!(books.path("memo ledger"), "");
}

#[test]
fn a_table_that_extends_a_name_refers_to_its_owner() {
    let crm = Fixture::new("lead: *id; lead_extra: *id fk_object; deal: *id; note: *id fk_object");
    assert_eq!(crm.path("lead_extra lead"), "lead_extra.fk_object~lead.id");
    assert_eq!(crm.path("note lead"), "");
}

#[test]
fn a_caption_or_a_description_names_the_target() {
    let erp = Fixture::with("T10: *K; T25: *K F1 F2 F3; depot: *K", |catalog, _| {
        catalog.tables[0].description = Some("Carriers".to_owned());
        let texts = ["Carrier reference", "Where it is kept. Foreign key to depot.", "Carrier"];
        for (column, text) in catalog.tables[1].columns[1..].iter_mut().zip(texts) {
            column.description = Some(text.to_owned());
        }
    });
    assert_eq!(erp.path("T25 T10"), "T25.F1~T10.K");
    assert_eq!(erp.connect("T25 T10").plans[0].joined[0].ways.len(), 1);
    assert_eq!(erp.path("T25 depot"), "T25.F2~depot.K");
    assert_eq!(erp.reason("T25 depot"), Some(Reason::Caption));
}

#[test]
fn warehouse_tables_join_by_a_code_that_one_of_them_is_about() {
    let warehouse = Fixture::new(
        "lesson_summary: hours lesson_id currency_code:TEXT; booking: seats lesson_id;
         refund: amount currency_code:TEXT",
    );
    assert_eq!(
        warehouse.path("booking lesson_summary"),
        "booking.lesson_id?lesson_summary.lesson_id"
    );
    let apart = warehouse.connect("refund lesson_summary");
    assert!(apart.plans.is_empty());
    assert_eq!(apart.candidates[0].columns[0].0, "currency_code");
}

#[test]
fn the_plain_reference_beats_a_role_and_an_author() {
    let erp = Fixture::new(
        "x_party: *x_party_id; x_user: *x_user_id;
         x_sale: *x_sale_id bill_party_id>x_party x_party_id>x_party createdby>x_user x_user_id",
    );
    assert_eq!(erp.path("x_sale x_party"), "x_sale.x_party_id=x_party.x_party_id");
    assert_eq!(erp.path("x_sale x_user"), "x_sale.x_user_id~x_user.x_user_id");
}

#[test]
fn a_link_table_that_is_named_is_used() {
    let erp = Fixture::new(
        "login: *id createdby>login role_id>role; role: *id supervisor_id>login createdby>login;
         login_roles: createdby>login login_id>login role_id>role",
    );
    for tables in ["login_roles login role", "login role login_roles", "role login login_roles"] {
        let path = erp.path(tables);
        let is_linked =
            ["login_roles.login_id=", "login_roles.role_id="].iter().all(|it| path.contains(it));
        assert!(is_linked, "{tables}: {path}");
    }
}

#[test]
fn tables_that_only_share_a_lookup_are_not_joined_unless_it_is_named() {
    let firm = Fixture::new("country: *id; staff: *id land>country; vendor: *id land>country");
    let apart = firm.connect("staff vendor");
    let (table, shared) = (firm.id("vendor"), vec![firm.id("country")]);
    assert!(apart.plans.is_empty());
    assert_eq!(apart.obstacles, [Obstacle::Unreached { table, shared, between: Vec::new() }]);
    assert_eq!(firm.path("staff vendor country"), "staff.land=country.id vendor.land=country.id");
}

#[test]
fn guesses_lead_through_an_order_and_its_lines() {
    let shop = Fixture::new(
        "customers: *id; orders: *id customer_id; order_lines: *id order_id product_id; products: *id",
    );
    assert_eq!(
        shop.path("customers products"),
        "orders.customer_id~customers.id order_lines.order_id~orders.id order_lines.product_id~products.id"
    );
}

#[test]
fn where_one_table_is_out_of_reach_the_rest_are_joined_and_columns_are_suggested() {
    let firm = Fixture::new("zone: *id; sale: *id route_ref buyer>party; party: *id");
    let connection = firm.connect("zone sale party");
    assert_eq!(firm.path("zone sale party"), "sale.buyer=party.id");
    assert!(
        matches!(connection.obstacles[..], [Obstacle::Unreached { table, .. }] if table == firm.id("zone"))
    );
    let candidates: Vec<String> = connection.candidates.iter().map(|it| firm.spell(it)).collect();
    assert_eq!(candidates, ["sale.route_ref?zone.id"]);
}

#[test]
fn columns_that_merely_lack_a_target_are_no_candidates() {
    let firm = Fixture::new("zone: *id; sale: *id route_ref batch_ref ledger_ref");
    assert!(firm.connect("sale zone").candidates.is_empty());
}

#[test]
fn a_join_that_people_wrote_outranks_a_guess_and_a_struck_out_guess_is_not_made() {
    let firm =
        Fixture::with("party: *id; depot: *id; sale: *id party_id payer depot_id", |_, more| {
            let columns = vec![("payer".to_owned(), "id".to_owned())];
            let (table, other) = ("sale".to_owned(), "party".to_owned());
            more.learned_joins.push(LearnedJoin { table: table.clone(), other, columns, uses: 1 });
            let (column, target) = ("depot_id".to_owned(), Some("depot".to_owned()));
            more.rejected_references.push(RejectedReference { table, column, target });
        });
    assert_eq!(firm.path("sale party"), "sale.payer=party.id");
    let apart = firm.connect("sale depot");
    assert!(apart.plans.is_empty() && apart.candidates.is_empty());
}

fn firms() -> Fixture {
    let mut tables = vec!["G_REGION: *ID NAME:TEXT".to_owned()];
    for firm in ["001", "002"] {
        tables.push(format!("G_{firm}_BUYER: *ID REGIONID NAME:TEXT TOWN:TEXT"));
        tables.push(format!("G_{firm}_GOODS: *ID NAME:TEXT SIZE WEIGHT"));
        for period in ["01", "02"] {
            tables.push(format!("G_{firm}_{period}_BILL: *ID BUYERID TOTAL DAY:DATE"));
            tables.push(format!("G_{firm}_{period}_BILLLINE: *ID BILLID GOODSID AMOUNT"));
        }
    }
    Fixture::new(&tables.join(";"))
}

#[test]
fn a_join_stays_within_its_variant() {
    let firms = firms();
    assert_eq!(firms.path("G_002_02_BILL G_002_BUYER"), "G_002_02_BILL.BUYERID~G_002_BUYER.ID");
    let through = firms.path("G_002_02_BILLLINE G_REGION");
    assert!(
        through.contains("G_002_02_BILL.") && !through.contains("001") && !through.contains("_01")
    );
    let round = firms.connect("G_002_BUYER G_002_GOODS");
    assert_eq!(round.plans.len(), 1, "one period stands for all");
    assert_eq!(
        round.arbitrary_copies,
        ["G_002_01_BILL", "G_002_01_BILLLINE"].map(|it| firms.id(it))
    );

    let crossing = firms.connect("G_001_01_BILL G_002_BUYER G_REGION");
    let [table, earlier, copy] =
        ["G_002_BUYER", "G_001_01_BILL", "G_001_BUYER"].map(|it| firms.id(it));
    assert_eq!(crossing.obstacles, [Obstacle::OtherVariant { table, earlier, copy: Some(copy) }]);
    assert!(crossing.plans[0].tables().all(|it| it != table));
}

#[test]
fn a_diagram_keeps_to_one_variant() {
    let firms = firms();
    let index = Index::open(&firms.blobs);
    let tables = around(&index.graph, &index.families(), &[firms.id("G_002_BUYER")], 2);
    let names: Vec<&str> =
        tables.iter().map(|id| &*firms.snapshot.table(*id).unwrap().name).collect();
    assert_eq!(names, ["G_002_BUYER", "G_REGION", "G_002_01_BILL", "G_002_01_BILLLINE"]);
}

#[test]
fn numbered_tables_that_declare_keys_to_each_other_still_join() {
    let levels = Fixture::new(
        "level1: *id up name:TEXT code:TEXT; level2: *id up>level1 name:TEXT code:TEXT;
         level3: *id up>level2 name:TEXT code:TEXT",
    );
    assert_eq!(levels.path("level3 level1"), "level3.up=level2.id level2.up=level1.id");
}

#[test]
fn a_key_that_ends_its_tables_name_refers_only_where_no_owner_comes_before_it() {
    let shop =
        Fixture::new("sale: *id; item: *id; sale_item: *item_id sale_id; bulky_item: *item_id");
    assert_eq!(shop.path("sale_item item"), "");
    assert_eq!(shop.path("bulky_item item"), "bulky_item.item_id~item.id");
}

#[test]
fn tables_that_have_codes_for_names_are_known_by_their_keys() {
    let erp =
        Fixture::new("TVB: *TENANT *VKBUR; KXA: *TENANT *KDNR; BXK: *TENANT *BELNR KDNR VKBUR");
    assert_eq!(
        erp.path("TVB KXA"),
        "BXK.TENANT~TVB.TENANT&BXK.VKBUR~TVB.VKBUR BXK.TENANT~KXA.TENANT&BXK.KDNR~KXA.KDNR"
    );
}

#[test]
fn what_one_firm_declares_is_guessed_for_the_others() {
    let firm = |number: &str, key: &str| {
        format!("G_{number}_BUYER: *ID NAME:TEXT TOWN:TEXT; G_{number}_BILL: *ID ACMEID{key} TOTAL")
    };
    let firms = Fixture::new(&[firm("001", ""), firm("002", ">G_002_BUYER")].join(";"));
    assert_eq!(firms.path("G_001_BILL G_001_BUYER"), "G_001_BILL.ACMEID~G_001_BUYER.ID");
}

#[test]
fn a_table_that_extends_another_by_its_key_joins_that_ones_referrers_directly() {
    let firm = Fixture::new("party: *party_id; staff: *party_id; payslip: *id party_id");
    assert_eq!(firm.path("payslip staff"), "payslip.party_id?staff.party_id");
    let declared =
        Fixture::new("party: *party_id; staff: *party_id>party; payslip: *id party_id>party");
    assert_eq!(
        declared.path("payslip staff"),
        "payslip.party_id=party.party_id staff.party_id=party.party_id"
    );
}
