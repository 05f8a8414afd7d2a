//! The answer to each `catalog-query` call, from a snapshot.

/// Defines `Answers` in a module whose parent has the bindings `model` and `query`.
///
/// The host and the packed provider each have generated types of their own. Both expand this one
/// source, so the two cannot drift apart.
#[doc(hidden)]
#[macro_export]
macro_rules! define_answers {
    () => {
        use super::{model, query};
        use $crate::archived::{self as stored, Text};
        use $crate::{BlobsRef, NamedObject, SearchField, SearchQuery, SnapshotRef, Window};

        /// Keeps one call's copy into the guest to a few megabytes.
        const MAX_ROWS: u32 = 10_000;

        /// A snapshot, as one endpoint shows it.
        #[derive(Clone, Copy)]
        pub struct Answers<'a> {
            pub snapshot: &'a SnapshotRef,
            pub shows_source: bool,
        }

        impl<'a> Answers<'a> {
            pub fn summary(self, database: &str, stale_seconds: Option<u32>) -> model::Summary {
                let catalog = self.snapshot.catalog();
                model::Summary {
                    database: database.to_owned(),
                    engine: catalog.engine.owned(),
                    dialect: catalog.dialect.owned(),
                    version: catalog.version.owned(),
                    default_schema: catalog.default_schema.owned(),
                    mode: match catalog.mode {
                        stored::Mode::Ivd => model::Mode::Ivd,
                        stored::Mode::Native => model::Mode::Native,
                    },
                    table_count: self.snapshot.table_count(),
                    column_count: self.snapshot.column_count(),
                    stale_seconds,
                    gaps: catalog.gaps.iter().map(gap).collect(),
                    extra: fields(&catalog.extra),
                }
            }

            pub fn lookup(self, name: &str) -> Vec<model::Table> {
                self.tables_by_id(self.snapshot.lookup(name))
            }

            pub fn similar(self, name: &str, limit: u32) -> Vec<model::Table> {
                self.tables_by_id(self.snapshot.similar(name, limit.min(MAX_ROWS) as usize))
            }

            pub fn table(self, id: u32) -> Option<model::Table> {
                self.snapshot.table(id).map(|table| model::Table {
                    id,
                    name: table.name.owned(),
                    schema: table.schema.owned(),
                    bare_name: table.bare_name.owned(),
                    kind: table.kind.owned(),
                    description: table.description.owned(),
                    row_estimate: table.row_estimate.as_ref().map(|rows| rows.to_native()),
                    note: table.note.owned(),
                    extra: fields(&table.extra),
                })
            }

            pub fn tables(
                self,
                pattern: Option<&str>,
                storage_prefix: Option<&str>,
                wanted: query::Window,
            ) -> query::TablePage {
                let page = self.snapshot.tables(pattern, storage_prefix, window(wanted));
                query::TablePage { tables: self.tables_by_id(page.rows), total: page.total }
            }

            pub fn pair(self, table: u32, storage_prefix: &str) -> Option<query::Pair> {
                let pair = self.snapshot.pair(table, storage_prefix)?;
                Some(query::Pair { view: pair.view, storage: pair.storage })
            }

            pub fn columns(self, table: u32) -> Vec<model::Column> {
                let rows = self.rows(table, |table| &table.columns, column);
                with_prose_cut(rows, |row| [&mut row.description])
            }

            pub fn constraints(self, table: u32) -> Vec<model::Constraint> {
                self.rows(table, |table| &table.constraints, constraint).collect()
            }

            pub fn attributes(self, table: u32) -> Vec<model::Attribute> {
                let rows = self.rows(table, |table| &table.attributes, attribute);
                with_prose_cut(rows, |row| [&mut row.value])
            }

            pub fn codes(self, table: u32, storage_prefix: Option<&str>) -> Vec<model::CodeList> {
                let code =
                    |it: $crate::codes::Code| model::Code { value: it.value, label: it.label };
                let list = |it: $crate::codes::CodeList| model::CodeList {
                    column: it.column,
                    codes: it.codes.into_iter().map(code).collect(),
                    enforced: it.enforced,
                    condition: it.condition,
                };
                self.snapshot.codes(table, storage_prefix).into_iter().map(list).collect()
            }

            pub fn standing_filters(self, table: u32, storage_prefix: Option<&str>) -> Vec<String> {
                let conditions = self.snapshot.standing_filters(table, storage_prefix);
                conditions.into_iter().map(str::to_owned).collect()
            }

            pub fn data_types(self, name: &str) -> Vec<model::DataType> {
                let row = |it: $crate::types::DataType| model::DataType {
                    name: it.name,
                    schema: it.schema,
                    bare_name: it.bare_name,
                    kind: it.kind,
                    category: it.category,
                    preferred: it.preferred,
                    user_defined: it.user_defined,
                    base: it.base,
                    labels: it.labels,
                    members: members(it.members),
                    implicit_casts: it.implicit_casts,
                    assignment_casts: it.assignment_casts,
                    explicit_casts: it.explicit_casts,
                    extra: Vec::new(),
                };
                self.snapshot.data_types(name).into_iter().map(row).collect()
            }

            pub fn signatures(self, name: &str) -> Vec<model::Signature> {
                let row = |it: $crate::types::Signature| model::Signature {
                    name: it.name,
                    schema: it.schema,
                    kind: it.kind,
                    inputs: members(it.inputs),
                    defaults: it.defaults,
                    variadic: it.variadic,
                    returns: it.returns,
                    returns_set: it.returns_set,
                    outputs: members(it.outputs),
                    extra: Vec::new(),
                };
                self.snapshot.signatures(name).into_iter().map(row).collect()
            }

            pub fn similar_functions(self, name: &str, limit: u32) -> Vec<String> {
                self.snapshot.similar_functions(name, limit.min(MAX_ROWS) as usize)
            }

            pub fn terms(self) -> Vec<model::Term> {
                let term = |it: &$crate::meaning::ArchivedTerm| model::Term {
                    name: it.name.owned(),
                    synonyms: it.synonyms.owned(),
                    definition: it.definition.owned(),
                    tables: it.tables.iter().flat_map(|name| self.snapshot.lookup(name)).collect(),
                };
                self.snapshot.terms().iter().take(MAX_ROWS as usize).map(term).collect()
            }

            pub fn captions(self, table: u32) -> Vec<model::Caption> {
                let rows = self.rows(table, |table| &table.captions, caption);
                with_prose_cut(rows, |row| [&mut row.description])
            }

            pub fn ref_tables(
                self,
                table: u32,
                storage_prefix: Option<&str>,
            ) -> Vec<model::RefTable> {
                let declared = self.snapshot.ref_tables(table, storage_prefix).into_iter();
                declared
                    .map(|row| model::RefTable {
                        column: row.column.to_owned(),
                        target_name: row.target_name.to_owned(),
                        target: row.target,
                    })
                    .collect()
            }

            pub fn referrers(
                self,
                table: u32,
                storage_prefix: Option<&str>,
                wanted: query::Window,
            ) -> query::ReferrerPage {
                let page = self.snapshot.referrers(table, storage_prefix, window(wanted));
                let referrer = |(table, column): (&str, &str)| query::Referrer {
                    table: table.to_owned(),
                    column: column.to_owned(),
                };
                query::ReferrerPage {
                    referrers: page.rows.into_iter().map(referrer).collect(),
                    total: page.total,
                }
            }

            pub fn references(self, table: u32) -> Vec<model::Reference> {
                self.snapshot.references(table).iter().map(|link| reference(table, link)).collect()
            }

            pub fn relationships(
                self,
                table: u32,
                prefix: Option<&str>,
            ) -> Vec<model::Relationship> {
                self.snapshot.relationships(table, prefix).into_iter().map(relationship).collect()
            }

            pub fn conditional_relationships(
                self,
                table: u32,
                prefix: Option<&str>,
            ) -> Vec<model::Relationship> {
                let found = self.snapshot.conditional_relationships(table, prefix);
                found.into_iter().map(relationship).collect()
            }

            pub fn unique_keys(self, table: u32, prefix: Option<&str>) -> Vec<model::UniqueKey> {
                let keys = self.snapshot.unique_keys(table, prefix).into_iter();
                keys.map(|it| model::UniqueKey { columns: it.columns, primary: it.primary })
                    .collect()
            }

            pub fn rejected_guesses(
                self,
                table: u32,
                prefix: Option<&str>,
            ) -> Vec<model::RejectedGuess> {
                let rows = self.snapshot.rejected_guesses(table, prefix).into_iter();
                rows.map(|it| model::RejectedGuess { column: it.column, target: it.target })
                    .collect()
            }

            pub fn table_uses(self) -> Vec<model::TableUse> {
                let uses = self.snapshot.table_uses().into_iter();
                uses.map(|(table, uses)| model::TableUse { table, uses }).collect()
            }

            pub fn saved_queries(self) -> Vec<model::SavedQuery> {
                let queries = self.snapshot.supplement().saved_queries.iter();
                let query = |it: &$crate::supplement::ArchivedSavedQuery| model::SavedQuery {
                    name: it.name.to_string(),
                    question: it.question.to_string(),
                    tables: it.tables.iter().flat_map(|it| self.snapshot.lookup(it)).collect(),
                    sql: it.sql.as_deref().filter(|_| self.shows_source).map(str::to_owned),
                };
                queries.map(query).collect()
            }

            pub fn indexes(self, table: u32) -> Vec<model::Index> {
                self.snapshot.indexes(table).iter().map(index).collect()
            }

            pub fn triggers(self, table: u32) -> Vec<model::Trigger> {
                self.snapshot.triggers(table).iter().map(|row| self.trigger(row)).collect()
            }

            pub fn view_source(self, table: u32) -> Option<String> {
                self.source(self.snapshot.table(table)?.source.as_deref())
            }

            pub fn objects(self, name: &str) -> Vec<model::Object> {
                let object = |found| match found {
                    NamedObject::Routine(row) => model::Object::Routine(self.routine(row)),
                    NamedObject::Trigger(row) => model::Object::Trigger(self.trigger(row)),
                    NamedObject::Index(row) => model::Object::Index(index(row)),
                    NamedObject::Definition(row) => model::Object::Definition(definition(row)),
                };
                self.snapshot
                    .objects(name)
                    .into_iter()
                    .take(MAX_ROWS as usize)
                    .map(object)
                    .collect()
            }

            pub fn search(self, wanted: &query::SearchQuery) -> query::HitPage {
                let page = self.snapshot.search(&SearchQuery {
                    text: &wanted.text,
                    field: match wanted.field {
                        query::SearchField::Name => SearchField::Name,
                        query::SearchField::Description => SearchField::Description,
                        query::SearchField::Attribute => SearchField::Attribute,
                    },
                    storage_prefix: wanted.storage_prefix.as_deref(),
                    kind: wanted.kind.as_deref(),
                    schema: wanted.schema.as_deref(),
                    window: window(wanted.window),
                });
                let hits = page.rows.into_iter().map(|hit| query::Hit {
                    kind: hit.object.kind.owned(),
                    name: hit.object.name.owned(),
                    parent: hit.object.parent.owned(),
                    description: hit.description.map(str::to_owned),
                    attribute_name: hit.attribute_name.map(str::to_owned),
                    attribute_value: hit.attribute_value.map(str::to_owned),
                    extra: fields(&hit.object.extra),
                });
                let hits =
                    with_prose_cut(hits, |hit| [&mut hit.description, &mut hit.attribute_value]);
                query::HitPage { hits, total: page.total }
            }

            fn tables_by_id(self, ids: Vec<u32>) -> Vec<model::Table> {
                let tables = ids.into_iter().filter_map(|id| self.table(id));
                with_prose_cut(tables, |table| [&mut table.description])
            }

            fn rows<Stored: 'a, Row>(
                self,
                table: u32,
                part: fn(&stored::Table) -> &[Stored],
                convert: fn(&Stored) -> Row,
            ) -> impl Iterator<Item = Row> {
                self.snapshot.table(table).map(part).unwrap_or_default().iter().map(convert)
            }

            fn source(self, text: Option<&str>) -> Option<String> {
                text.filter(|_| self.shows_source).map(str::to_owned)
            }

            fn trigger(self, row: &stored::Trigger) -> model::Trigger {
                model::Trigger {
                    name: row.name.owned(),
                    table: row.table.owned(),
                    fires: row.fires.owned(),
                    enabled: row.enabled,
                    description: row.description.owned(),
                    source: self.source(row.source.as_deref()),
                    extra: fields(&row.extra),
                }
            }

            fn routine(self, row: &stored::Routine) -> model::Routine {
                model::Routine {
                    name: row.name.owned(),
                    kind: row.kind.owned(),
                    parameters: row.parameters.iter().map(parameter).collect(),
                    returns: row.returns.owned(),
                    selectable: row.selectable,
                    description: row.description.owned(),
                    source: self.source(row.source.as_deref()),
                    extra: fields(&row.extra),
                }
            }
        }

        /// Answers `catalog.prepared`.
        pub fn prepared(blobs: &BlobsRef, keys: &[String]) -> Vec<Option<Vec<u8>>> {
            keys.iter().map(|key| blobs.get(key).map(<[u8]>::to_vec)).collect()
        }

        /// Answers `catalog.prepared-by-prefix`.
        pub fn prepared_by_prefix(blobs: &BlobsRef, prefix: &str, limit: u32) -> Vec<query::Blob> {
            let found = blobs.with_prefix(prefix).take(limit.min(MAX_ROWS) as usize);
            found
                .map(|(key, bytes)| query::Blob { key: key.to_owned(), bytes: bytes.to_vec() })
                .collect()
        }

        /// Past its first 2 MiB of `prose`, an answer gives only the start of each text. Otherwise a
        /// page of long descriptions could fill the guest's memory.
        fn with_prose_cut<Row, const TEXTS: usize>(
            rows: impl Iterator<Item = Row>,
            prose: fn(&mut Row) -> [&mut Option<String>; TEXTS],
        ) -> Vec<Row> {
            const LEAST_BYTES: usize = 1_000;
            let mut room: usize = 2 << 20;
            let cut = |mut row| {
                for text in prose(&mut row).into_iter().flatten() {
                    let end = text.floor_char_boundary(room.max(LEAST_BYTES));
                    if end < text.len() {
                        *text = format!("{}… [{} bytes in all]", &text[..end], text.len());
                    }
                    room = room.saturating_sub(end);
                }
                row
            };
            rows.map(cut).collect()
        }

        fn window(wanted: query::Window) -> Window {
            Window { offset: wanted.offset as usize, limit: wanted.limit.min(MAX_ROWS) as usize }
        }

        fn fields(rows: &[stored::Field]) -> Vec<model::Field> {
            let field = |row: &stored::Field| model::Field {
                name: row.name.owned(),
                value: match &row.value {
                    stored::Value::Text(text) => model::Value::Text(text.owned()),
                    stored::Value::Number(digits) => model::Value::Number(digits.owned()),
                    stored::Value::Boolean(flag) => model::Value::Boolean(*flag),
                },
            };
            rows.iter().map(field).collect()
        }

        fn gap(row: &stored::Gap) -> model::Gap {
            model::Gap {
                part: match row.part {
                    stored::Part::Objects => model::Part::Objects,
                    stored::Part::Tables => model::Part::Tables,
                    stored::Part::Columns => model::Part::Columns,
                    stored::Part::Relations => model::Part::Relations,
                    stored::Part::RefTables => model::Part::RefTables,
                    stored::Part::Attributes => model::Part::Attributes,
                    stored::Part::Localization => model::Part::Localization,
                },
                source: row.source.owned(),
                reason: row.reason.owned(),
                substituted: row.substituted,
            }
        }

        fn column(row: &stored::Column) -> model::Column {
            model::Column {
                name: row.name.owned(),
                data_type: row.data_type.owned(),
                nullable: row.nullable.as_ref().copied(),
                default_value: row.default_value.owned(),
                description: row.description.owned(),
                generated: row.generated.owned(),
                identity: row.identity.owned(),
                enum_values: (!row.enum_values.is_empty()).then(|| row.enum_values.owned()),
                extra: fields(&row.extra),
            }
        }

        fn constraint(row: &stored::Constraint) -> model::Constraint {
            let key_column = |column: &stored::KeyColumn| model::KeyColumn {
                name: column.name.owned(),
                referenced: column.referenced.owned(),
                extra: fields(&column.extra),
            };
            model::Constraint {
                name: row.name.owned(),
                kind: row.kind.owned(),
                columns: row.columns.iter().map(key_column).collect(),
                referenced_table: row.referenced_table.owned(),
                check_clause: row.check_clause.owned(),
                extra: fields(&row.extra),
            }
        }

        fn reference(table: u32, link: &stored::Link) -> model::Reference {
            let pair = |column: &stored::KeyColumn| model::ColumnPair {
                column: column.name.owned(),
                referenced: column.referenced.owned(),
            };
            model::Reference {
                name: link.name.owned(),
                origin: match link.origin {
                    stored::Origin::ForeignKey => model::Origin::ForeignKey,
                    stored::Origin::RefTable => model::Origin::RefTable,
                    stored::Origin::Annotation => model::Origin::Annotation,
                },
                table,
                target_name: link.target_name.owned(),
                target: link.target.as_ref().map(|id| id.to_native()),
                columns: link.columns.iter().map(pair).collect(),
                extra: Vec::new(),
            }
        }

        fn members(all: Vec<$crate::types::Member>) -> Vec<model::Member> {
            all.into_iter()
                .map(|it| model::Member { name: it.name, data_type: it.data_type })
                .collect()
        }

        fn relationship(row: $crate::relationships::Relationship) -> model::Relationship {
            use $crate::relationships::{Cardinality, ColumnPair, Origin};
            let pair = |ColumnPair { column, referenced }| model::ColumnPair { column, referenced };
            model::Relationship {
                table: row.table,
                target: row.target,
                columns: row.columns.into_iter().map(pair).collect(),
                origin: match row.origin {
                    Origin::ForeignKey => model::RelationshipOrigin::ForeignKey,
                    Origin::Annotation => model::RelationshipOrigin::Annotation,
                    Origin::RefTable => model::RelationshipOrigin::RefTable,
                    Origin::Sql => model::RelationshipOrigin::Sql,
                    Origin::Guess => model::RelationshipOrigin::Guess,
                },
                name: row.name,
                cardinality: match row.cardinality {
                    Cardinality::ManyToOne => model::Cardinality::ManyToOne,
                    Cardinality::OneToOne => model::Cardinality::OneToOne,
                    Cardinality::ManyToMany => model::Cardinality::ManyToMany,
                },
                optional: row.optional,
                key_assumed: row.key_assumed,
                enforced: row.enforced,
                period: row.period,
                condition: row.condition,
                uses: row.uses,
                reason: row.reason,
                extra: Vec::new(),
            }
        }

        fn attribute(row: &stored::Attribute) -> model::Attribute {
            model::Attribute {
                column: row.column.owned(),
                name: row.name.owned(),
                value: row.value.owned(),
                filter: row.filter.owned(),
                extra: fields(&row.extra),
            }
        }

        fn caption(row: &stored::Caption) -> model::Caption {
            model::Caption {
                column: row.column.owned(),
                language: row.language.owned(),
                caption: row.caption.owned(),
                description: row.description.owned(),
                extra: fields(&row.extra),
            }
        }

        fn index(row: &stored::Index) -> model::Index {
            model::Index {
                name: row.name.owned(),
                table: row.table.owned(),
                unique: row.unique,
                columns: row.columns.owned(),
                predicate: row.predicate.owned(),
                description: row.description.owned(),
                extra: fields(&row.extra),
            }
        }

        fn parameter(row: &stored::Parameter) -> model::Parameter {
            model::Parameter {
                name: row.name.owned(),
                direction: match row.direction {
                    stored::Direction::Input => model::Direction::Input,
                    stored::Direction::Output => model::Direction::Output,
                    stored::Direction::Both => model::Direction::Both,
                },
                data_type: row.data_type.owned(),
                default_value: row.default_value.owned(),
                description: row.description.owned(),
            }
        }

        fn definition(row: &stored::Definition) -> model::Definition {
            model::Definition {
                name: row.name.owned(),
                kind: row.kind.owned(),
                data_type: row.data_type.owned(),
                values: row.values.owned(),
                description: row.description.owned(),
                extra: fields(&row.extra),
            }
        }
    };
}
