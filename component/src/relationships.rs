//! The host's graph of relationships, view first, in the types of `ivd-catalog`.

use crate::model;
use crate::query::Catalog;
use ivd_catalog::relationships::{Cardinality, ColumnPair, Origin, Relationship, UniqueKey};

/// Every stated way in which a table, or its pair, refers to another.
pub fn relationships(catalog: &Catalog, table: u32, storage_prefix: &str) -> Vec<Relationship> {
    catalog.relationships(table, Some(storage_prefix)).into_iter().map(relationship).collect()
}

/// The keys of a table, or of its pair, the primary key first.
pub fn unique_keys(catalog: &Catalog, table: u32, storage_prefix: &str) -> Vec<UniqueKey> {
    let keys = catalog.unique_keys(table, Some(storage_prefix)).into_iter();
    keys.map(|key| UniqueKey { columns: key.columns, primary: key.primary }).collect()
}

/// As results give it.
pub fn origin_name(origin: Origin) -> &'static str {
    match origin {
        Origin::ForeignKey => "foreign_key",
        Origin::Annotation => "annotation",
        Origin::RefTable => "ref_table",
        Origin::Sql => "sql",
        Origin::Guess => "guess",
    }
}

fn relationship(row: model::Relationship) -> Relationship {
    let pair = |model::ColumnPair { column, referenced }| ColumnPair { column, referenced };
    Relationship {
        table: row.table,
        target: row.target,
        columns: row.columns.into_iter().map(pair).collect(),
        origin: match row.origin {
            model::RelationshipOrigin::ForeignKey => Origin::ForeignKey,
            model::RelationshipOrigin::Annotation => Origin::Annotation,
            model::RelationshipOrigin::RefTable => Origin::RefTable,
            model::RelationshipOrigin::Sql => Origin::Sql,
            model::RelationshipOrigin::Guess => Origin::Guess,
        },
        name: row.name,
        cardinality: match row.cardinality {
            model::Cardinality::ManyToOne => Cardinality::ManyToOne,
            model::Cardinality::OneToOne => Cardinality::OneToOne,
            model::Cardinality::ManyToMany => Cardinality::ManyToMany,
        },
        optional: row.optional,
        key_assumed: row.key_assumed,
        enforced: row.enforced,
        period: row.period,
        condition: row.condition,
        uses: row.uses,
        reason: row.reason,
    }
}
