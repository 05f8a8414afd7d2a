//! Annotation files that a release could read keep their meaning.

use super::{annotated, ddl};
use crate::support::*;

#[test]
fn files_from_before_patterns_and_codes_mean_what_they_meant() {
    for file in ["dictionary.toml", "dictionary.csv"] {
        let server = annotated("annotations-1", &[file]).serve();
        assert!(server.site.run(&["check"]).ok, "{file}");
        assert_eq!(
            server.describe("order*")["table"]["DESCRIPTION"],
            "Only the table with the star"
        );
        let orders = server.describe("orders");
        assert_eq!(orders["table"]["DESCRIPTION"], "'=' is no formula");
        assert_eq!(
            orders["references_out"],
            json!([{"COLUMN_NAME": "buyer", "REFERENCED_TABLE": "customers", "REFERENCED_VIEW": null}])
        );
        assert_eq!(
            pick(&orders["attributes"], &["ATTRIBUTE_NAME", "ATTRIBUTE_VALUE", "FILTER_TEXT"]),
            [
                "ns.module sales null",
                "ui.visible 0 kind = 'R'",
                "ns.ref_table customers USING branch"
            ]
        );
        assert_eq!(keys(&orders).last(), Some(&"localization"));
    }
}

#[test]
fn files_with_patterns_codes_filters_and_conditions_are_read() {
    for files in [&["dictionary.toml"][..], &["dictionary.csv", "terms.csv"]] {
        let server = annotated("annotations-2", files).serve();
        assert!(server.site.run(&["check"]).ok, "{files:?}");
        assert_eq!(
            ddl(&server, "F_2_BILL"),
            "CREATE TABLE F_2_BILL (
  ID INTEGER NOT NULL, -- identity ROWID
  KIND INT, -- codes -1=Unknown|1=Loan|2=Refund
  SOURCE INT, -- -> BANK when KIND = 2 OR KIND = -1; -> F_2_CARD when KIND = 1
  CARD_ID INT,
  CANCELLED INT,
  TOTAL REAL,
  PRIMARY KEY (ID)
);
-- Rows of F_2_BILL count only where CANCELLED = 0.
"
        );
        assert_eq!(
            pick(
                &server.describe("F_1_BILL")["references_out"],
                &["REFERENCED_TABLE", "CONDITION"]
            ),
            ["BANK KIND = 2 OR KIND = -1", "F_1_CARD KIND = 1"]
        );
    }
}
