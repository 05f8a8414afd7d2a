//! A partitioned table is one table, as it is in the live catalog.

use crate::draft::{Draft, DraftTable};
use ivd_catalog::model::{CHECK, Constraint, Definition};
use ivd_catalog::parts::{PARTITION, PartitionKeys};
use std::collections::BTreeMap;

/// No real table is split more often, and a script may make a ring.
const MAX_LEVELS: usize = 8;

/// Takes the partitions out of the draft's tables. Their names and keys go to their tables.
pub fn merge(draft: &mut Draft) -> Vec<Definition> {
    let parent = |it: &DraftTable| draft.tables.get(it.partition_of.as_ref()?);
    let (mut parts, mut roots) = (Vec::new(), BTreeMap::<String, PartitionKeys>::new());
    for partition in draft.tables.items.iter().flatten() {
        let lineage: Vec<_> =
            std::iter::successors(Some(partition), |it| parent(it)).take(MAX_LEVELS).collect();
        let [members @ .., root] = lineage.as_slice() else { continue };
        if members.is_empty() || root.partition_of.is_some() {
            continue;
        }
        let (table, owner) = (&partition.table, &root.table.name);
        let (schema, description) = (table.schema.clone(), table.description.clone());
        let part = Definition::part(PARTITION, table.name.clone(), owner);
        parts.push(Definition { schema, description, ..part });
        if partition.split_by.is_none() {
            let merged = roots.entry(owner.clone()).or_default();
            merged.partitions += 1;
            merged.split_by.extend(lineage.iter().flat_map(|it| it.split_by.clone()).flatten());
            let keys = members.iter().flat_map(|it| &it.table.constraints);
            for key in keys.filter(|key| key.kind != CHECK) {
                let key = Constraint { name: String::new(), ..key.clone() };
                *merged.keys.entry(key).or_default() += 1;
            }
        }
    }
    for part in &parts {
        draft.tables.remove(&part.name);
    }
    for trigger in &mut draft.triggers.items {
        trigger.take_if(|it| it.table.iter().any(|table| draft.tables.get(table).is_none()));
    }
    for (name, keys) in roots {
        if let Some(root) = draft.tables.get_mut(&name) {
            keys.lift(&mut root.table);
        }
    }
    parts
}
