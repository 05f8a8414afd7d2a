//! Substring search over names, descriptions and attributes.

use crate::model::{ArchivedListing, TABLE, is_view};
use crate::names::{fold_accents, fold_case, same};
use crate::objects::ArchivedClass;
use crate::parts::PARTITION;
use crate::{Page, SnapshotRef, Window, archived};
use std::collections::HashMap;

/// The text that a search looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchField {
    /// The object's name.
    Name,
    /// Its description.
    Description,
    /// The names and values of its attributes.
    Attribute,
}

/// A search, as the WIT's `search-query` describes it.
#[derive(Debug)]
pub struct SearchQuery<'a> {
    /// A literal substring.
    pub text: &'a str,
    /// Where to look.
    pub field: SearchField,
    /// Counts a storage table's matches for its view.
    pub storage_prefix: Option<&'a str>,
    /// Only objects of this kind.
    pub kind: Option<&'a str>,
    /// Only objects of this schema.
    pub schema: Option<&'a str>,
    /// Which hits to return.
    pub window: Window,
}

/// An object that matched.
pub struct Hit<'a> {
    /// What to list.
    pub object: &'a archived::Object,
    /// The description that matched, or else the object's own.
    pub description: Option<&'a str>,
    /// The name of the attribute that matched.
    pub attribute_name: Option<&'a str>,
    /// Its value.
    pub attribute_value: Option<&'a str>,
}

/// Sorts as hits rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    /// 0 where the name is the text, 1 where it starts with it, else 2.
    closeness: u8,
    shown: u32,
    /// A position in `SearchIndex::attributes`, in a search of those.
    attribute: Option<u32>,
    /// The storage object whose text matched, where it was not the shown one's.
    storage: Option<u32>,
}

impl SnapshotRef {
    /// Searches the whole snapshot, and returns one window of the hits in rank order.
    pub fn search(&self, query: &SearchQuery<'_>) -> Page<Hit<'_>> {
        let needle = fold_accents(query.text);
        let filters = [query.kind, query.schema].map(|text| text.map(fold_case));
        let [kind, schema] = filters.each_ref().map(Option::as_deref);
        let prefix = self.prefix_in_use(query.storage_prefix);
        let mut views: HashMap<u32, Option<u32>> = HashMap::new();
        let mut matches = Vec::new();
        let mut add = |object: u32, attribute| {
            let view = prefix.and_then(|_| self.table_or_owner(object)).and_then(|table| {
                *views.entry(table).or_insert_with(|| self.view_of(table, prefix))
            });
            let shown = match view {
                None => Some(object),
                Some(_) if query.field == SearchField::Name => None,
                Some(view) => self.twin(object, view),
            };
            if let Some(shown) = shown.filter(|shown| self.passes(*shown, kind, schema)) {
                let storage = view.map(|_| object);
                let closeness = self.closeness(shown, &needle);
                matches.push(Match { closeness, shown, attribute, storage });
            }
        };
        let index = &self.search;
        match query.field {
            _ if needle.is_empty() => {}
            SearchField::Name => index.names.for_each_match(&needle, |id| {
                if query.kind.is_some() || !self.is_partition_of_match(id, &needle) {
                    add(id, None);
                }
            }),
            SearchField::Description => {
                index.descriptions.for_each_match(&needle, |id| add(id, None));
            }
            SearchField::Attribute => index.attribute_texts.for_each_match(&needle, |id| {
                let owners = index.attributes[id as usize].objects.iter();
                owners.for_each(|owner| add(owner.to_native(), Some(id)));
            }),
        }
        // The stable sort merges runs, and each term's owners are one.
        matches.sort();
        matches.dedup_by_key(|found| (found.shown, found.attribute));
        query.window.page(&matches, |found| self.hit(found, query.field))
    }

    /// A table's hundreds of partitions are not listed beside it.
    fn is_partition_of_match(&self, object: u32, needle: &str) -> bool {
        let row = self.object(object);
        row.kind == PARTITION
            && row.parent.as_deref().is_some_and(|it| fold_accents(it).contains(needle))
    }

    fn hit(&self, found: &Match, field: SearchField) -> Hit<'_> {
        let described = found.storage.filter(|_| field == SearchField::Description);
        let attribute = found.attribute.map(|id| &self.search.attributes[id as usize]);
        Hit {
            object: self.object(found.shown),
            description: self.object(described.unwrap_or(found.shown)).description.as_deref(),
            attribute_name: attribute.map(|row| row.name.as_str()),
            attribute_value: attribute.and_then(|row| row.value.as_deref()),
        }
    }

    fn ranked_objects(&self) -> &[archived::Object] {
        self.catalog.objects.as_deref().unwrap_or_default()
    }

    fn object(&self, id: u32) -> &archived::Object {
        &self.ranked_objects()[id as usize]
    }

    fn place(&self, object: u32) -> (ArchivedClass, Option<u32>) {
        let place = &self.search.places[object as usize];
        (place.class, place.table.as_ref().map(|id| id.to_native()))
    }

    /// The table that an object is, or is a column of.
    fn table_or_owner(&self, object: u32) -> Option<u32> {
        let (class, table) = self.place(object);
        table.filter(|_| class != ArchivedClass::Other)
    }

    fn schema_of(&self, object: u32) -> Option<&str> {
        let table = self.place(object).1.and_then(|id| self.table(id));
        table.map_or(&self.object(object).schema, |table| &table.schema).as_deref()
    }

    /// The view, or its column, that stands for a storage table or its column.
    fn twin(&self, object: u32, view: u32) -> Option<u32> {
        let class = self.place(object).0;
        let table = self.table(view)?;
        let name = match class {
            ArchivedClass::Column => {
                &table.columns[table.column_position(&self.object(object).name)?].name
            }
            _ => &table.name,
        };
        let places = &self.search.places;
        let start = places.partition_point(|place| place.class < class);
        let end = places.partition_point(|place| place.class <= class);
        let parent = (class == ArchivedClass::Column).then_some(table.name.as_str());
        let before = |row: &archived::Object| (&row.name, row.parent.as_deref()) < (name, parent);
        let at = (start + self.ranked_objects()[start..end].partition_point(before)) as u32;
        let row = self.ranked_objects()[..end].get(at as usize)?;
        let is_twin = row.name == *name && self.place(at).1 == Some(view);
        (is_twin && row.listing != ArchivedListing::System).then_some(at)
    }

    /// `kind` and `schema` are folded, so that they cost the same in any script.
    fn passes(&self, object: u32, kind: Option<&str>, schema: Option<&str>) -> bool {
        let is = |own: &str, folded: &str| match own.is_ascii() {
            true => own.eq_ignore_ascii_case(folded),
            false => same(own, folded),
        };
        // Whoever asks for tables means the view of a pair too.
        let own = &self.object(object).kind;
        kind.is_none_or(|kind| is(own, kind) || (is(TABLE, kind) && is_view(own)))
            && schema.is_none_or(|schema| {
                let own = self.schema_of(object).or(self.catalog.default_schema.as_deref());
                own.is_some_and(|own| is(own, schema))
            })
    }

    /// `sales.order` is as close to `order` as its bare name is.
    fn closeness(&self, object: u32, needle: &str) -> u8 {
        let measure = |name: &str| match name.strip_prefix(needle) {
            Some("") => 0,
            Some(_) => 1,
            None => 2,
        };
        let name = self.search.folded_names[object as usize].as_str();
        let is_column = self.place(object).0 == ArchivedClass::Column;
        let parts = if is_column { None } else { name.split_once('.') };
        let is_schema = |head| self.schema_of(object).is_some_and(|it| fold_accents(it) == head);
        match parts.filter(|(head, _)| is_schema(*head)) {
            Some((_, bare_name)) => measure(name).min(measure(bare_name)),
            None => measure(name),
        }
    }
}
