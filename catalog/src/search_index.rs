//! What a snapshot stores for searches.

use crate::TooLarge;
use crate::block::{Block, List};
use crate::codes::{self, CodeList};
use crate::model::{Listing, Table};
use crate::names::fold_accents;
use crate::objects::{ArchivedPlace, Class, Row};
use crate::text_index::TextIndex;
use crate::texts::Texts;
use rkyv::string::ArchivedString;
use rkyv::{Archive, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

/// The codes of an enum or a check are found as if they were an attribute of this name.
const ENGINE_CODES: &str = "values";

/// Objects go by their position in the catalog's ranked list.
#[derive(Archive, Serialize)]
pub(crate) struct SearchIndex {
    pub places: List<ArchivedPlace>,
    pub folded_names: List<ArchivedString>,
    pub names: TextIndex,
    pub descriptions: TextIndex,
    /// Each distinct name and value, sorted.
    pub attributes: Vec<AttributeUse>,
    pub attribute_texts: TextIndex,
}

#[derive(Archive, Serialize)]
pub(crate) struct AttributeUse {
    pub name: String,
    pub value: Option<String>,
    pub objects: Vec<u32>,
}

impl SearchIndex {
    pub(crate) fn write(
        objects: &[Row],
        tables: &[Table],
        codes: &[Vec<CodeList>],
        texts: &mut Texts,
        block: &mut Block,
    ) -> Result<Self, TooLarge> {
        let mut folded = Vec::with_capacity(objects.len());
        for namesakes in objects.chunk_by(|a, b| a.name == b.name) {
            let name = fold_accents(&texts[namesakes[0].name]);
            folded.extend(std::iter::repeat_n(texts.add(&name), namesakes.len()));
        }
        texts.write(block);
        let texts = &*texts;
        let listed = || (0..).zip(objects).filter(|(_, row)| row.listing == Listing::Listed);
        let attributes = attribute_uses(objects, tables, codes, texts);
        let attribute_texts = (0..).zip(&attributes).flat_map(|(id, row)| {
            std::iter::once(&row.name).chain(&row.value).map(move |text| (id, text.as_str()))
        });
        Ok(Self {
            places: block.add_each(objects.iter().map(|row| row.place))?,
            folded_names: block.add_each(folded.into_iter().map(|id| texts.written(id)))?,
            names: TextIndex::new(listed().map(|(id, row)| (id, &texts[row.name]))),
            descriptions: TextIndex::new(
                listed().filter_map(|(id, row)| Some((id, &texts[row.description?]))),
            ),
            attribute_texts: TextIndex::new(attribute_texts),
            attributes,
        })
    }
}

fn attribute_uses(
    objects: &[Row],
    tables: &[Table],
    codes: &[Vec<CodeList>],
    texts: &Texts,
) -> Vec<AttributeUse> {
    let has_any = |table: usize| !tables[table].attributes.is_empty() || !codes[table].is_empty();
    let mut owners: HashMap<(u32, Option<&str>), u32> = HashMap::new();
    for (id, row) in (0..).zip(objects) {
        let table = row.place.table.filter(|table| has_any(*table as usize));
        match (table, row.place.class) {
            _ if row.listing == Listing::System => None,
            (Some(table), Class::Table) => owners.insert((table, None), id),
            (Some(table), Class::Column) => owners.insert((table, Some(&texts[row.name])), id),
            _ => None,
        };
    }
    let mut uses: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for (id, table) in (0..).zip(tables) {
        let mut add = |column: Option<&str>, name, value| {
            if let Some(owner) = owners.get(&(id, column)) {
                uses.entry((name, value)).or_default().push(*owner);
            }
        };
        for row in &table.attributes {
            add(row.column.as_deref(), row.name.as_str(), row.value.as_deref().map(Cow::from));
        }
        let stating = table.attributes.iter().filter(|row| codes::is_attribute(&row.name));
        let stated: HashSet<_> = stating.filter_map(|row| row.column.as_ref()).collect();
        for list in codes[id as usize].iter().filter(|list| !stated.contains(&list.column)) {
            add(Some(&list.column), ENGINE_CODES, Some(codes::format(&list.codes).into()));
        }
    }
    let rows = uses.into_iter();
    rows.map(|((name, value), objects)| AttributeUse {
        name: name.to_owned(),
        value: value.map(Cow::into_owned),
        objects,
    })
    .collect()
}
