//! Writes a table's columns ahead of the rest of a snapshot, so that they can be freed.

use crate::TooLarge;
use crate::block::{Block, List};
use crate::model::{ArchivedColumn, Column, Field};
use crate::texts::{Text, TextId, Texts};
use rkyv::{Archive, Serialize};

#[derive(Archive, Serialize)]
#[rkyv(as = ArchivedColumn)]
struct ColumnDraft {
    name: Text,
    data_type: Option<Text>,
    nullable: Option<bool>,
    default_value: Option<Text>,
    description: Option<Text>,
    generated: Option<String>,
    identity: Option<String>,
    enum_values: Vec<String>,
    ref_tables: Vec<String>,
    extra: Vec<Field>,
}

/// What is left of a table's columns once they are written.
pub(crate) struct WrittenColumns {
    pub list: List<ArchivedColumn>,
    /// The name and description of each, for search.
    pub texts: Vec<(TextId, Option<TextId>)>,
}

impl WrittenColumns {
    pub(crate) fn write(
        columns: Vec<Column>,
        texts: &mut Texts,
        block: &mut Block,
    ) -> Result<Self, TooLarge> {
        let add = |it: &Column| {
            let optional = [&it.data_type, &it.default_value, &it.description];
            (texts.add(&it.name), optional.map(|text| texts.add_optional(text.as_ref())))
        };
        let ids: Vec<_> = columns.iter().map(add).collect();
        texts.write(block);
        let drafts = columns.into_iter().zip(&ids).map(|(column, (name, optional))| {
            let [data_type, default_value, description] =
                optional.map(|id| id.map(|id| texts.written(id)));
            ColumnDraft {
                name: texts.written(*name),
                data_type,
                nullable: column.nullable,
                default_value,
                description,
                generated: column.generated,
                identity: column.identity,
                enum_values: column.enum_values,
                ref_tables: column.ref_tables,
                extra: column.extra,
            }
        });
        Ok(Self {
            list: block.add_slice(&drafts.collect::<Vec<_>>())?,
            texts: ids.iter().map(|(name, [.., description])| (*name, *description)).collect(),
        })
    }
}
