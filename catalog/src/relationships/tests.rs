use super::*;
use crate::model::{
    AnnotatedReference, Column, Constraint, FOREIGN_KEY, Field, Index, KeyColumn, PRIMARY_KEY,
    TABLE, Table, VIEW, Value,
};
use crate::supplement::{LearnedJoin, RejectedReference};
use crate::{Catalog, Snapshot, Supplement, Visibility};

const PREFIX: Option<&str> = Some("NS_");

/// The first column of a table is its primary key.
fn table(name: &str, kind: &str, columns: &str) -> Table {
    let mut table = Catalog::default().new_table(None, name, kind);
    let column = |name: &str| Column { name: name.to_owned(), ..Column::default() };
    table.columns = columns.split(' ').map(column).collect();
    if kind == TABLE {
        let columns = vec![KeyColumn::new(&table.columns[0].name, None)];
        let kind = PRIMARY_KEY.to_owned();
        table.constraints.push(Constraint { kind, columns, ..Constraint::default() });
    }
    table
}

fn foreign_key(column: &str, target: &str) -> Constraint {
    Constraint {
        kind: FOREIGN_KEY.to_owned(),
        columns: vec![KeyColumn::new(column, None)],
        referenced_table: Some(target.to_owned()),
        ..Constraint::default()
    }
}

fn annotate(table: &mut Table, column: &str, target: &str, when: Option<&str>) {
    let at = table.column_position(column).unwrap();
    table.columns[at].ref_tables.push(target.to_owned());
    let extra = when.map(|sql| Field { name: WHEN.to_owned(), value: Value::Text(sql.to_owned()) });
    let column = KeyColumn { extra: extra.into_iter().collect(), ..KeyColumn::new(column, None) };
    let reference = AnnotatedReference { target: target.to_owned(), columns: vec![column] };
    table.annotated_references.push(reference);
}

fn build(tables: Vec<Table>, indexes: Vec<Index>, supplement: Supplement) -> Snapshot {
    let mut catalog = Catalog { tables, indexes, ..Catalog::default() };
    catalog.resolve_keys().unwrap();
    catalog.declare_foreign_keys();
    Snapshot::build_with(catalog, supplement).unwrap()
}

fn of(snapshot: &Snapshot, table: &str) -> Vec<Relationship> {
    snapshot.relationships(snapshot.lookup(table)[0], PREFIX)
}

fn spelled(snapshot: &Snapshot, table: &str) -> Vec<String> {
    let spell = |it: Relationship| {
        let (pair, target) = (&it.columns[0], &snapshot.table(it.target).unwrap().name);
        let referenced = pair.referenced.as_deref().unwrap_or("?");
        format!("{} {target}.{referenced} {:?} {:?}", pair.column, it.origin, it.cardinality)
    };
    of(snapshot, table).into_iter().map(spell).collect()
}

#[test]
fn what_a_view_declares_takes_the_place_of_its_storage_tables_key() {
    let mut storage = table("NS_X", TABLE, "ID YER SAHIP GIZLI");
    storage.constraints.extend(["YER", "SAHIP", "GIZLI"].map(|it| foreign_key(it, "DEPO")));
    let mut view = table("X", VIEW, "ID YER SAHIP");
    annotate(&mut view, "YER", "SUBE", None);
    let tables = vec![storage, view, table("DEPO", TABLE, "NO"), table("SUBE", TABLE, "NO")];
    let snapshot = build(tables, Vec::new(), Supplement::default());
    let expected = ["YER SUBE.NO Annotation ManyToOne", "SAHIP DEPO.NO ForeignKey ManyToOne"];
    assert_eq!(spelled(&snapshot, "X"), expected);
    assert_eq!(spelled(&snapshot, "NS_X"), expected);
    let described = snapshot.ref_tables(snapshot.lookup("X")[0], PREFIX);
    assert_eq!(described.iter().map(|it| it.target_name).collect::<Vec<_>>(), ["SUBE", "DEPO"]);
}

#[test]
fn a_unique_index_makes_one_to_one_unless_it_is_partial_or_on_an_expression() {
    for (term, predicate, expected) in [
        ("usr_id", None, Cardinality::OneToOne),
        ("usr_id", Some("active"), Cardinality::ManyToOne),
        ("abs(usr_id)", None, Cardinality::ManyToOne),
    ] {
        let mut card = table("card", TABLE, "id usr_id active");
        card.constraints.push(foreign_key("usr_id", "usr"));
        let index = Index {
            table: "card".to_owned(),
            unique: true,
            columns: vec![term.to_owned()],
            predicate: predicate.map(str::to_owned),
            ..Index::default()
        };
        let snapshot =
            build(vec![card, table("usr", TABLE, "id")], vec![index], Supplement::default());
        assert_eq!(of(&snapshot, "card")[0].cardinality, expected, "{term} {predicate:?}");
        let keys = snapshot.unique_keys(0, PREFIX);
        assert_eq!(keys.len(), 1 + usize::from(expected == Cardinality::OneToOne));
        assert!(keys[0].primary);
    }
}

#[test]
fn a_key_that_is_not_enforced_promises_no_counterpart() {
    let mut line = table("line", TABLE, "id kept loose");
    line.columns.iter_mut().for_each(|column| column.nullable = Some(false));
    let extra = vec![Field { name: ENFORCED.to_owned(), value: Value::Boolean(false) }];
    let loose = Constraint { extra, ..foreign_key("loose", "item") };
    line.constraints.extend([foreign_key("kept", "item"), loose]);
    let snapshot = build(vec![line, table("item", TABLE, "id")], Vec::new(), Supplement::default());
    let flags: Vec<_> = of(&snapshot, "line").iter().map(|it| (it.enforced, it.optional)).collect();
    assert_eq!(flags, [(true, false), (false, true)]);
}

#[test]
fn each_condition_of_a_column_is_a_relationship_of_its_own() {
    let mut entry = table("entry", TABLE, "id kind source");
    for (target, when) in [("bill", "kind = 1"), ("bill", "kind = 2"), ("slip", "kind = 3")] {
        annotate(&mut entry, "source", target, Some(when));
    }
    let tables = vec![entry, table("bill", TABLE, "id"), table("slip", TABLE, "id")];
    let found = of(&build(tables, Vec::new(), Supplement::default()), "entry");
    let conditions: Vec<_> = found.iter().map(|it| it.condition.as_deref()).collect();
    assert_eq!(conditions, [Some("kind = 1"), Some("kind = 2"), Some("kind = 3")]);
}

fn with_supplement() -> Snapshot {
    let join = |table: &str, column: &str, other: &str, counterpart: &str| LearnedJoin {
        table: table.to_owned(),
        other: other.to_owned(),
        columns: vec![(column.to_owned(), counterpart.to_owned())],
        uses: 2,
    };
    let mut bill = table("bill", TABLE, "id payer owner town");
    bill.constraints.push(foreign_key("owner", "party"));
    let supplement = Supplement {
        learned_joins: vec![
            join("party", "id", "bill", "payer"),
            join("bill", "payer", "party", "id"),
            join("party", "id", "bill", "owner"),
            join("bill", "town", "party", "town"),
        ],
        rejected_references: vec![RejectedReference {
            table: "bill".to_owned(),
            column: "town".to_owned(),
            target: Some("party".to_owned()),
        }],
        ..Supplement::default()
    };
    build(vec![bill, table("party", TABLE, "id town")], Vec::new(), supplement)
}

#[test]
fn a_learned_join_points_at_the_unique_side_and_repeats_no_declared_one() {
    let snapshot = with_supplement();
    assert_eq!(
        spelled(&snapshot, "bill"),
        [
            "payer party.id Sql ManyToOne",
            "owner party.id ForeignKey ManyToOne",
            "town party.town Sql ManyToMany"
        ]
    );
    assert_eq!(of(&snapshot, "bill").iter().map(|it| it.uses).collect::<Vec<_>>(), [4, 2, 2]);
    assert_eq!(of(&snapshot, "party"), []);
    let rejected = RejectedGuess { column: "town".to_owned(), target: Some(1) };
    assert_eq!(snapshot.rejected_guesses(0, PREFIX), [rejected]);
}

#[test]
fn a_hidden_column_leaves_no_learned_join_and_no_rejected_guess() {
    let visibility = Visibility { exclude: vec!["bill.town".to_owned()], ..Visibility::default() };
    let shown = visibility.apply(&with_supplement()).unwrap();
    assert_eq!(shown.supplement().learned_joins.len(), 3);
    assert!(shown.supplement().rejected_references.is_empty());
}
