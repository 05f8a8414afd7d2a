//! `ivd-catalog`

use ivd_catalog::archived::{self, Text};
use ivd_catalog::model::*;
use ivd_catalog::names::{self, Likeness, Pattern};
use ivd_catalog::packed::{self, ArchivedContents, ArchivedDatabase, Contents};
use ivd_catalog::{
    Blobs, BlobsRef, Frozen, Hit, NamedObject, Page, Pair, RefTable, SearchField, SearchQuery,
    Snapshot, SnapshotRef, TableFinder, TooLarge, Visibility, Window,
};
use std::fmt::{Debug, Display};

type Str = &'static str;
type Stored = &'static SnapshotRef;
type Names = std::vec::IntoIter<Str>;

literals! {
    Catalog {
        engine: String, dialect: String, version: Option<String>, default_schema: Option<String>,
        mode: Mode, gaps: Vec<Gap>, extra: Vec<Field>, tables: Vec<Table>, indexes: Vec<Index>,
        triggers: Vec<Trigger>, routines: Vec<Routine>, definitions: Vec<Definition>,
        objects: Option<Vec<Object>>
    }
    Gap { part: Part, source: String, reason: String, substituted: bool }
    Field { name: String, value: Value }
    Table {
        name: String, schema: Option<String>, bare_name: String, kind: String,
        description: Option<String>, row_estimate: Option<u64>, note: Option<String>,
        source: Option<String>, extra: Vec<Field>, columns: Vec<Column>,
        constraints: Vec<Constraint>, annotated_references: Vec<AnnotatedReference>,
        attributes: Vec<Attribute>, captions: Vec<Caption>
    }
    Column {
        name: String, data_type: Option<String>, nullable: Option<bool>,
        default_value: Option<String>, description: Option<String>, generated: Option<String>,
        identity: Option<String>, enum_values: Vec<String>, ref_tables: Vec<String>,
        extra: Vec<Field>
    }
    Constraint {
        name: String, kind: String, columns: Vec<KeyColumn>, referenced_table: Option<String>,
        check_clause: Option<String>, extra: Vec<Field>
    }
    KeyColumn { name: String, referenced: Option<String>, extra: Vec<Field> }
    AnnotatedReference { target: String, columns: Vec<KeyColumn> }
    Attribute {
        column: Option<String>, name: String, filter: Option<String>, value: Option<String>,
        extra: Vec<Field>
    }
    Caption {
        column: Option<String>, language: Option<String>, caption: Option<String>,
        description: Option<String>, extra: Vec<Field>
    }
    Index {
        table: String, name: String, unique: bool, columns: Vec<String>, predicate: Option<String>,
        description: Option<String>, system: bool, extra: Vec<Field>
    }
    Trigger {
        table: Option<String>, name: String, fires: String, enabled: bool,
        description: Option<String>, source: Option<String>, extra: Vec<Field>
    }
    Routine {
        name: String, schema: Option<String>, kind: String, parameters: Vec<Parameter>,
        returns: Option<String>, selectable: bool, description: Option<String>,
        source: Option<String>, extra: Vec<Field>
    }
    Parameter {
        name: Option<String>, direction: Direction, data_type: String,
        default_value: Option<String>, description: Option<String>
    }
    Definition {
        name: String, schema: Option<String>, kind: String, data_type: Option<String>,
        values: Vec<String>, description: Option<String>, extra: Vec<Field>
    }
    Object {
        name: String, parent: Option<String>, kind: String, listing: Listing,
        schema: Option<String>, description: Option<String>, extra: Vec<Field>
    }
    Window { offset: usize, limit: usize }
    Page<u32> { rows: Vec<u32>, total: u32 }
    Pair { view: u32, storage: u32 }
    Visibility { include: Vec<String>, exclude: Vec<String> }
    RefTable<'static> { column: Str, target_name: Str, target: Option<u32> }
    SearchQuery<'static> {
        text: Str, field: SearchField, storage_prefix: Option<Str>, kind: Option<Str>,
        schema: Option<Str>, window: Window
    }
    Hit<'static> {
        object: &'static archived::Object, description: Option<Str>, attribute_name: Option<Str>,
        attribute_value: Option<Str>
    }
    Contents {
        databases: Vec<packed::Database>, default_database: u32, tools: Option<Vec<String>>,
        instructions: Option<String>, structured_output: bool, shows_source: bool,
        help: Vec<(String, String)>
    }
}

fields! {
    ArchivedCatalog {
        engine, dialect, version, default_schema, mode, gaps, extra, tables, indexes, triggers,
        routines, definitions, objects
    }
    ArchivedGap { part, source, reason, substituted }
    ArchivedField { name, value }
    ArchivedTable {
        name, schema, bare_name, kind, description, row_estimate, note, source, extra, columns,
        constraints, annotated_references, attributes, captions
    }
    ArchivedColumn {
        name, data_type, nullable, default_value, description, generated, identity, enum_values,
        ref_tables, extra
    }
    ArchivedConstraint { name, kind, columns, referenced_table, check_clause, extra }
    ArchivedKeyColumn { name, referenced, extra }
    ArchivedAnnotatedReference { target, columns }
    ArchivedAttribute { column, name, filter, value, extra }
    ArchivedCaption { column, language, caption, description, extra }
    ArchivedIndex { table, name, unique, columns, predicate, description, system, extra }
    ArchivedTrigger { table, name, fires, enabled, description, source, extra }
    ArchivedRoutine {
        name, schema, kind, parameters, returns, selectable, description, source, extra
    }
    ArchivedParameter { name, direction, data_type, default_value, description }
    ArchivedDefinition { name, schema, kind, data_type, values, description, extra }
    ArchivedObject { name, parent, kind, listing, schema, description, extra }
    archived::Link { name, origin, target_name, target, columns }
    packed::Database { name: String, engine: String }
    ArchivedDatabase { name, engine }
    ArchivedContents {
        databases, default_database, tools, instructions, structured_output, shows_source, help
    }
}

matches_all! {
    Mode { Ivd, Native }
    Part { Objects, Tables, Columns, Relations, RefTables, Attributes, Localization }
    Value { Text(String), Number(String), Boolean(bool) }
    Direction { Input, Output, Both }
    Listing { Listed, Unlisted, System }
    SearchField { Name, Description, Attribute }
    NamedObject<'static> {
        Routine(&'static archived::Routine), Trigger(&'static archived::Trigger), Index(&'static archived::Index),
        Definition(&'static archived::Definition)
    }
    archived::Origin { ForeignKey, RefTable, Annotation }
    archived::Mode { Ivd, Native }
    archived::Direction { Input, Output, Both }
    archived::Part { Objects, Tables, Columns, Relations, RefTables, Attributes, Localization }
}

implements! {
    [Clone + Debug + Ord + Send + Sync]
        Catalog, Mode, Part, Gap, Value, Field, Table, Column, Constraint,
        KeyColumn, AnnotatedReference, Attribute, Caption, Index, Trigger, Routine, Direction,
        Parameter, Definition, Object, Listing;
    [Default]
        ivd_catalog::Catalog, Mode, Table, Column, Constraint, KeyColumn, Attribute, Caption, Index,
        Trigger, Routine, Direction, Parameter, Definition, Object, Listing, Visibility;
    [Copy + Debug] Mode, Part, Direction, Listing, Window, Pair, SearchField;
    [Clone + Debug + Eq] Visibility, Pair, SearchField;
    [Display + std::hash::Hash] Value;
    [std::error::Error] TooLarge;
    [Send + Sync + std::ops::Deref<Target = SnapshotRef>] Snapshot;
    [Send + Sync + std::ops::Deref<Target = BlobsRef>] Blobs;
    [Sized]
        archived::Attribute, archived::Caption, archived::Column, archived::Constraint,
        archived::Field, archived::Gap, archived::KeyColumn, archived::Parameter, archived::Value;
}

typed! {
    [TABLE, VIEW, COLUMN, PRIMARY_KEY, UNIQUE, FOREIGN_KEY, CHECK] => [Str; 7];
    is_view => fn(&str) -> bool;
    Catalog::qualify => fn(&Catalog, Option<&str>, &str) -> String;
    Catalog::new_table => fn(&Catalog, Option<&str>, &str, &str) -> Table;
    Catalog::resolve_keys => fn(&mut Catalog) -> Result<(), TooLarge>;
    Catalog::declare_foreign_keys => fn(&mut Catalog);
    Table::column_position => fn(&Table, &str) -> Option<usize>;
    archived::Table::column_position => fn(&'static archived::Table, &str) -> Option<usize>;
    KeyColumn::new => fn(Str, Option<String>) -> KeyColumn;
    TooLarge => TooLarge;

    Snapshot::build => fn(Catalog) -> Result<Snapshot, TooLarge>;
    SnapshotRef::catalog => fn(Stored) -> &'static archived::Catalog;
    SnapshotRef::thaw => fn(Stored) -> Catalog;
    SnapshotRef::table_count => fn(Stored) -> u32;
    SnapshotRef::column_count => fn(Stored) -> u32;
    SnapshotRef::table => fn(Stored, u32) -> Option<&'static archived::Table>;
    SnapshotRef::lookup => fn(Stored, &str) -> Vec<u32>;
    SnapshotRef::similar => fn(Stored, &str, usize) -> Vec<u32>;
    SnapshotRef::tables => fn(Stored, Option<&str>, Option<&str>, Window) -> Page<u32>;
    SnapshotRef::indexes => fn(Stored, u32) -> &'static [archived::Index];
    SnapshotRef::triggers => fn(Stored, u32) -> &'static [archived::Trigger];
    SnapshotRef::objects => fn(Stored, &str) -> Vec<NamedObject<'static>>;
    SnapshotRef::pair => fn(Stored, u32, &str) -> Option<Pair>;
    SnapshotRef::references => fn(Stored, u32) -> &'static [archived::Link];
    SnapshotRef::ref_tables => fn(Stored, u32, Option<&str>) -> Vec<RefTable<'static>>;
    SnapshotRef::referrers => fn(Stored, u32, Option<&str>, Window) -> Page<(Str, Str)>;
    SnapshotRef::search => fn(Stored, &SearchQuery<'_>) -> Page<Hit<'static>>;
    |it| (it.name.owned(), it.description.owned(), it.enum_values.owned())
        => fn(&'static archived::Column) -> (String, Option<String>, Vec<String>);

    TableFinder::new => fn(&[Table]) -> Result<TableFinder, TooLarge>;
    TableFinder::find => fn(&TableFinder, &str) -> Option<usize>;
    Visibility::shows_all => fn(&Visibility) -> bool;
    Visibility::fits_any => fn(&str, &Catalog) -> bool;
    Visibility::apply => fn(&Visibility, Stored) -> Result<Snapshot, TooLarge>;

    Blobs::build => fn(Vec<(String, Vec<u8>)>) -> Result<Blobs, TooLarge>;
    BlobsRef::get => for<'a> fn(&'a BlobsRef, &str) -> Option<&'a [u8]>;
    |it| it.with_prefix("").collect() => fn(&BlobsRef) -> Vec<(&str, &[u8])>;
    Frozen::new => fn(&Contents) -> Result<Frozen<Contents>, TooLarge>;
    Snapshot::bytes => fn(&Snapshot) -> &[u8];
    Snapshot::read => unsafe fn(&[u8]) -> &SnapshotRef;
    Frozen::<Contents>::header => fn(&Frozen<Contents>) -> packed::Header;
    packed::FORMAT => u32;
    packed::Database::new => fn(String, String, &Snapshot, &Blobs) -> packed::Database;
    ArchivedDatabase::snapshot => fn(&ArchivedDatabase) -> &SnapshotRef;
    ArchivedDatabase::blobs => fn(&ArchivedDatabase) -> &BlobsRef;

    [names::fold_case, names::fold_accents] => [fn(&str) -> String; 2];
    [names::same, names::mentions] => [fn(&str, &str) -> bool; 2];
    names::matches => fn(Names, &str) -> Vec<usize>;
    names::position => fn(Names, &str) -> Option<usize>;
    Pattern::new => fn(&str) -> Pattern;
    Pattern::matches => fn(&Pattern, &str) -> bool;
    Likeness::to => fn(&str) -> Likeness;
    Likeness::distance => fn(&Likeness, &str) -> Option<usize>;
    Likeness::nearest => fn(&Likeness, Names, usize) -> Vec<usize>;
}
