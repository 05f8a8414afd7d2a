//! `ivd-wit`. Its traits for hosts and providers are only named: they gain a method with each new
//! function of the WIT.

macro_rules! types {
    () => {
        literals! {
            Field { name: String, value: Value }
            Table {
                id: u32, name: String, schema: Option<String>, bare_name: String, kind: String,
                description: Option<String>, row_estimate: Option<u64>, note: Option<String>,
                extra: Vec<Field>
            }
            Column {
                name: String, data_type: Option<String>, nullable: Option<bool>,
                default_value: Option<String>, description: Option<String>,
                generated: Option<String>, identity: Option<String>,
                enum_values: Option<Vec<String>>, extra: Vec<Field>
            }
            KeyColumn { name: String, referenced: Option<String>, extra: Vec<Field> }
            Constraint {
                name: String, kind: String, columns: Vec<KeyColumn>,
                referenced_table: Option<String>, check_clause: Option<String>, extra: Vec<Field>
            }
            ColumnPair { column: String, referenced: Option<String> }
            Reference {
                name: Option<String>, origin: Origin, table: u32, target_name: String,
                target: Option<u32>, columns: Vec<ColumnPair>, extra: Vec<Field>
            }
            RefTable { column: String, target_name: String, target: Option<u32> }
            Attribute {
                column: Option<String>, name: String, value: Option<String>, filter: Option<String>,
                extra: Vec<Field>
            }
            Caption {
                column: Option<String>, language: Option<String>, caption: Option<String>,
                description: Option<String>, extra: Vec<Field>
            }
            Index {
                name: String, table: String, unique: bool, columns: Vec<String>,
                predicate: Option<String>, description: Option<String>, extra: Vec<Field>
            }
            Trigger {
                name: String, table: Option<String>, fires: String, enabled: bool,
                description: Option<String>, source: Option<String>, extra: Vec<Field>
            }
            Parameter {
                name: Option<String>, direction: Direction, data_type: String,
                default_value: Option<String>, description: Option<String>
            }
            Routine {
                name: String, kind: String, parameters: Vec<Parameter>, returns: Option<String>,
                selectable: bool, description: Option<String>, source: Option<String>,
                extra: Vec<Field>
            }
            Definition {
                name: String, kind: String, data_type: Option<String>, values: Vec<String>,
                description: Option<String>, extra: Vec<Field>
            }
            Gap { part: Part, source: String, reason: String, substituted: bool }
            Summary {
                database: String, engine: String, dialect: String, version: Option<String>,
                default_schema: Option<String>, mode: Mode, table_count: u32, column_count: u32,
                stale_seconds: Option<u32>, gaps: Vec<Gap>, extra: Vec<Field>
            }
            query::Database { name: String, engine: String, state: Result<Summary, query::Error> }
            query::Pair { view: u32, storage: u32 }
            query::Window { offset: u32, limit: u32 }
            query::TablePage { tables: Vec<Table>, total: u32 }
            query::Referrer { table: String, column: String }
            query::ReferrerPage { referrers: Vec<query::Referrer>, total: u32 }
            query::SearchQuery {
                text: String, field: query::SearchField, storage_prefix: Option<String>,
                kind: Option<String>, schema: Option<String>, window: query::Window
            }
            query::Hit {
                kind: String, name: String, parent: Option<String>, description: Option<String>,
                attribute_name: Option<String>, attribute_value: Option<String>, extra: Vec<Field>
            }
            query::HitPage { hits: Vec<query::Hit>, total: u32 }
            query::Blob { key: String, bytes: Vec<u8> }
            endpoint::HelpTopic { name: String, markdown: String }
        }
        matches_all! {
            Value { Text(String), Number(String), Boolean(bool) }
            Origin { ForeignKey, RefTable, Annotation }
            Direction { Input, Output, Both }
            Object { Routine(Routine), Trigger(Trigger), Index(Index), Definition(Definition) }
            Part { Objects, Tables, Columns, Relations, RefTables, Attributes, Localization }
            Mode { Ivd, Native }
            query::Error { UnknownDatabase, NoDatabase, Unreachable(String), QueryFailed(String) }
            query::SearchField { Name, Description, Attribute }
            endpoint::Level { Debug, Info, Warn, Error }
        }
        typed! { 0_u32 => TableId; }
    };
}

macro_rules! answers {
    () => {
        use ivd_catalog::{BlobsRef, SnapshotRef};

        type Lent = Answers<'static>;

        literals! { Lent { snapshot: &'static SnapshotRef, shows_source: bool } }
        typed! {
            Answers::summary => fn(Lent, &str, Option<u32>) -> Summary;
            Answers::lookup => fn(Lent, &str) -> Vec<Table>;
            Answers::similar => fn(Lent, &str, u32) -> Vec<Table>;
            Answers::table => fn(Lent, u32) -> Option<Table>;
            Answers::tables
                => fn(Lent, Option<&str>, Option<&str>, query::Window) -> query::TablePage;
            Answers::pair => fn(Lent, u32, &str) -> Option<query::Pair>;
            Answers::columns => fn(Lent, u32) -> Vec<Column>;
            Answers::constraints => fn(Lent, u32) -> Vec<Constraint>;
            Answers::attributes => fn(Lent, u32) -> Vec<Attribute>;
            Answers::captions => fn(Lent, u32) -> Vec<Caption>;
            Answers::ref_tables => fn(Lent, u32, Option<&str>) -> Vec<RefTable>;
            Answers::referrers => fn(Lent, u32, Option<&str>, query::Window) -> query::ReferrerPage;
            Answers::references => fn(Lent, u32) -> Vec<Reference>;
            Answers::indexes => fn(Lent, u32) -> Vec<Index>;
            Answers::triggers => fn(Lent, u32) -> Vec<Trigger>;
            Answers::view_source => fn(Lent, u32) -> Option<String>;
            Answers::objects => fn(Lent, &str) -> Vec<Object>;
            Answers::search => fn(Lent, &query::SearchQuery) -> query::HitPage;
            answers::prepared => fn(&BlobsRef, &[String]) -> Vec<Option<Vec<u8>>>;
            answers::prepared_by_prefix => fn(&BlobsRef, &str, u32) -> Vec<query::Blob>;
        }
    };
}

mod guest {
    use ivd_wit::guest::model::*;
    use ivd_wit::guest::{endpoint, prepare, query};

    types!();
    typed! {
        query::database_names => fn() -> Vec<String>;
        query::survey => fn() -> Vec<query::Database>;
        query::Catalog::open => fn(Option<&str>) -> Result<query::Catalog, query::Error>;
        query::Catalog::summary => fn(&query::Catalog) -> Summary;
        query::Catalog::lookup => fn(&query::Catalog, &str) -> Vec<Table>;
        query::Catalog::similar => fn(&query::Catalog, &str, u32) -> Vec<Table>;
        query::Catalog::table => fn(&query::Catalog, u32) -> Option<Table>;
        query::Catalog::tables
            => fn(&query::Catalog, Option<&str>, Option<&str>, query::Window) -> query::TablePage;
        query::Catalog::pair => fn(&query::Catalog, u32, &str) -> Option<query::Pair>;
        query::Catalog::columns => fn(&query::Catalog, u32) -> Vec<Column>;
        query::Catalog::constraints => fn(&query::Catalog, u32) -> Vec<Constraint>;
        query::Catalog::attributes => fn(&query::Catalog, u32) -> Vec<Attribute>;
        query::Catalog::captions => fn(&query::Catalog, u32) -> Vec<Caption>;
        query::Catalog::ref_tables => fn(&query::Catalog, u32, Option<&str>) -> Vec<RefTable>;
        query::Catalog::referrers
            => fn(&query::Catalog, u32, Option<&str>, query::Window) -> query::ReferrerPage;
        query::Catalog::references => fn(&query::Catalog, u32) -> Vec<Reference>;
        query::Catalog::indexes => fn(&query::Catalog, u32) -> Vec<Index>;
        query::Catalog::triggers => fn(&query::Catalog, u32) -> Vec<Trigger>;
        query::Catalog::view_source => fn(&query::Catalog, u32) -> Option<String>;
        query::Catalog::objects => fn(&query::Catalog, &str) -> Vec<Object>;
        query::Catalog::search => fn(&query::Catalog, &query::SearchQuery) -> query::HitPage;
        query::Catalog::prepared
            => fn(&query::Catalog, &[String]) -> Result<Vec<Option<Vec<u8>>>, String>;
        query::Catalog::prepared_by_prefix
            => fn(&query::Catalog, &str, u32) -> Result<Vec<query::Blob>, String>;
        endpoint::is_stdio => fn() -> bool;
        endpoint::offers_tool => fn(&str) -> bool;
        endpoint::instructions => fn() -> Option<String>;
        endpoint::structured_output => fn() -> bool;
        endpoint::shows_source => fn() -> bool;
        endpoint::help_topics => fn() -> Vec<endpoint::HelpTopic>;
        endpoint::log => fn(endpoint::Level, &str);
    }

    struct Component;

    impl prepare::Guest for Component {
        fn prepare(_: &query::Catalog) -> Vec<query::Blob> {
            Vec::new()
        }
    }
}

mod host {
    use ivd_wit::host::answers::{self, Answers};
    use ivd_wit::host::model::*;
    use ivd_wit::host::{Preparing, PreparingPre, endpoint, query};
    use wasmtime::component::{HasSelf, InstancePre, Linker, Resource};

    types!();
    answers!();
    typed! {
        Resource::new_own => fn(u32) -> Resource<query::Catalog>;
        PreparingPre::new => fn(InstancePre<()>) -> wasmtime::Result<PreparingPre<()>>;
    }

    fn link<T: Host + query::Host + query::HostCatalog + endpoint::Host + Send>(
        linker: &mut Linker<T>,
    ) -> wasmtime::Result<()> {
        Preparing::add_to_linker::<_, HasSelf<T>>(linker, |host| host)
    }
}

mod provider {
    use ivd_wit::provider::answers::{self, Answers};
    use ivd_wit::provider::model::*;
    use ivd_wit::provider::{endpoint, query};

    types!();
    answers!();

    fn provide<T: query::Guest<Catalog: query::GuestCatalog> + endpoint::Guest>() {}
}
