//! The catalog, as far as a script has made it.

use crate::Dialect;
use crate::tokens::Name;
use ivd_catalog::model::{Column, Definition, Index, Routine, Table, Trigger};
use ivd_catalog::names::{fold_case, same};
use ivd_catalog::supplement::Dependency;
use std::collections::HashMap;

/// Things in the order that they were made, found by name as the engine would find them.
pub struct Named<T> {
    pub items: Vec<Option<T>>,
    /// By folded name: each spelling, and its place.
    places: HashMap<String, Vec<(String, usize)>>,
    ignores_case: bool,
}

impl<T> Named<T> {
    fn new(dialect: &Dialect) -> Self {
        Self { items: Vec::new(), places: HashMap::new(), ignores_case: dialect.ignores_case }
    }

    /// Gives back the one that it replaces.
    pub fn insert(&mut self, name: &str, item: T) -> Option<T> {
        let places = self.places.entry(fold_case(name)).or_default();
        if let Some((_, at)) = places.iter().find(|(known, _)| self.ignores_case || known == name) {
            return self.items[*at].replace(item);
        }
        places.push((name.to_owned(), self.items.len()));
        self.items.push(Some(item));
        None
    }

    /// The exact spelling, or else another case of it.
    fn place(&self, name: &str) -> Option<usize> {
        let places = self.places.get(&fold_case(name))?;
        let exact = places.iter().find(|(known, _)| known == name);
        exact.or(places.first()).map(|(_, at)| *at)
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.items[self.place(name)?].as_ref()
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.place(name).and_then(|at| self.items[at].as_mut())
    }

    pub fn remove(&mut self, name: &str) -> Option<T> {
        self.place(name).and_then(|at| self.items[at].take())
    }

    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.items.into_iter().flatten()
    }
}

/// A table, and what is known of it beside its row.
#[derive(Default)]
pub struct DraftTable {
    pub table: Table,
    pub indexes: Vec<Index>,
    /// The number of the file that made it.
    pub file: usize,
    /// The query that gives it its columns, where the script does not state their types.
    pub query: Option<String>,
    /// Comments on columns that only the query will give.
    pub described: Vec<Column>,
    pub partition_of: Option<String>,
    /// The columns that it is partitioned by. An expression is `None`.
    pub split_by: Option<Vec<Option<String>>>,
}

/// A domain, an enum, a sequence or the like.
#[derive(Default)]
pub struct DraftDefinition {
    pub definition: Definition,
    /// What a column of this domain inherits.
    pub rules: Column,
    /// The fields of a composite or object type.
    pub fields: Vec<Column>,
}

pub struct Draft {
    pub dialect: &'static Dialect,
    /// The outer `None` is until the script has told.
    pub default_schema: Option<Option<String>>,
    /// Where a name with no schema is made.
    pub current_schema: Option<String>,
    /// While the tables inside a `CREATE SCHEMA` are read: the current schema before it.
    outer_schema: Option<Option<String>>,
    /// The number of the file being read.
    pub file: usize,
    pub tables: Named<DraftTable>,
    /// By kind and name, since a sequence and a domain may share one.
    pub definitions: Named<DraftDefinition>,
    /// The overloads of each name.
    pub routines: Named<Vec<Routine>>,
    /// By table and name.
    pub triggers: Named<Trigger>,
    /// The table of each index, for statements that name the index alone.
    pub index_owners: Named<String>,
    pub dependencies: Vec<Dependency>,
    /// What the last statement did to another file's tables, each as the rest of a sentence.
    pub conflicts: Vec<String>,
    /// The dialect as the catalog names it, where the script chooses a variant.
    pub variant: Option<&'static str>,
}

impl Draft {
    pub fn new(dialect: &'static Dialect, schema: Option<&str>) -> Self {
        Self {
            dialect,
            default_schema: schema.or(dialect.default_schema).map(|it| Some(it.to_owned())),
            current_schema: None,
            outer_schema: None,
            file: 0,
            tables: Named::new(dialect),
            definitions: Named::new(dialect),
            routines: Named::new(dialect),
            triggers: Named::new(dialect),
            index_owners: Named::new(dialect),
            dependencies: Vec::new(),
            conflicts: Vec::new(),
            variant: None,
        }
    }

    /// What follows `CREATE SCHEMA` with no terminator between is made in that schema.
    pub fn enter_new_schema(&mut self, schema: String) {
        self.outer_schema = Some(self.current_schema.replace(schema));
    }

    pub fn leave_new_schema(&mut self) {
        if let Some(outer) = self.outer_schema.take() {
            self.current_schema = outer;
        }
    }

    /// An empty table or view, which is not yet among the others.
    pub fn new_table(&mut self, name: &Name, kind: &str) -> DraftTable {
        let (schema, qualified) = self.place(name);
        let (bare_name, kind) = (name.bare.clone(), kind.to_owned());
        let table = Table { name: qualified, schema, bare_name, kind, ..Table::default() };
        DraftTable { table, file: self.file, ..DraftTable::default() }
    }

    pub fn add_table(&mut self, table: DraftTable) {
        let name = table.table.name.clone();
        if self.tables.insert(&name, table).is_some_and(|old| old.file != self.file) {
            self.conflicts.push(format!("makes {name} again, in place of another file's"));
        }
    }

    /// The schema and the catalog's name of something that is being made.
    pub fn place(&mut self, name: &Name) -> (Option<String>, String) {
        let schema = self.schema_of(name).map(str::to_owned);
        self.default_schema.get_or_insert_with(|| schema.clone());
        (schema, self.qualify(name))
    }

    fn schema_of<'a>(&'a self, name: &'a Name) -> Option<&'a str> {
        let stated = name.schema.as_deref().or(self.current_schema.as_deref());
        let default = self.default_schema.as_ref().and_then(Option::as_deref);
        let is_default =
            |it: &str| self.dialect.ignores_case && default.is_some_and(|d| same(d, it));
        stated
            .filter(|it| !is_default(it))
            .or(self.dialect.default_schema.filter(|_| stated.is_none()))
            .or(default)
    }

    /// What the catalog calls something: `schema.name` outside the default schema.
    pub fn qualify(&self, name: &Name) -> String {
        let default = self.default_schema.as_ref().and_then(Option::as_deref);
        match self.schema_of(name).filter(|schema| Some(*schema) != default) {
            Some(schema) => format!("{schema}.{}", name.bare),
            None => name.bare.clone(),
        }
    }

    /// The catalog's name of the table that a statement means.
    pub fn table_name(&self, name: &Name) -> String {
        let qualified = self.qualify(name);
        // A name with no schema is looked for in the default one next. And a script that makes
        // its tables with no schema may name them with one later.
        let may_be_bare = name.schema.is_none() || self.default_schema == Some(None);
        let found =
            self.tables.get(&qualified).or(self.tables.get(&name.bare).filter(|_| may_be_bare));
        found.map_or(qualified, |it| it.table.name.clone())
    }

    /// The domain or type that a column's type names, where the column is in `schema`.
    pub fn user_type(&self, data_type: &str, schema: Option<&str>) -> Option<&DraftDefinition> {
        let name = data_type.trim_end_matches("[]").replace('"', "");
        let find = |name: &str| self.definitions.get(&definition_key("TYPE", name));
        find(&name).or_else(|| find(&format!("{}.{name}", schema?)))
    }
}

/// Every sort of type shares one set of names.
pub fn definition_key(kind: &str, name: &str) -> String {
    let is_type = matches!(kind, "DOMAIN" | "ENUM" | "RANGE");
    format!("{} {name}", if is_type { "TYPE" } else { kind })
}
