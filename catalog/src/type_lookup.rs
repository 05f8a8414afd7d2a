//! Finds the types, functions and operators of a snapshot by name.

use crate::SnapshotRef;
use crate::names::Likeness;
use crate::types::{DataType, Signature};
use rkyv::rancor::{Panic, ResultExt};

impl SnapshotRef {
    /// The types whose name, or bare name, is exactly this.
    pub fn data_types(&self, name: &str) -> Vec<DataType> {
        let types = self.supplement().type_system.types.iter();
        let named = types.filter(|it| it.name == name || it.bare_name == name);
        named.map(|it| rkyv::deserialize::<_, Panic>(it).always_ok()).collect()
    }

    /// The overloads of a function or an operator, in every schema.
    pub fn signatures(&self, name: &str) -> Vec<Signature> {
        let all = &self.supplement().type_system.signatures;
        let named = all[all.partition_point(|it| it.name.as_str() < name)..].iter();
        let named = named.take_while(|it| it.name == name);
        named.map(|it| rkyv::deserialize::<_, Panic>(it).always_ok()).collect()
    }

    /// The names of the signatures and routines that are nearest to one, nearest first.
    pub fn similar_functions(&self, name: &str, limit: usize) -> Vec<String> {
        let signatures = self.supplement().type_system.signatures.iter().map(|it| it.name.as_str());
        let routines = self.catalog().routines.iter().map(|it| it.name.as_str());
        let mut names: Vec<&str> = signatures.chain(routines).collect();
        names.dedup();
        let nearest = Likeness::to(name).nearest(names.iter().copied(), limit);
        nearest.into_iter().map(|at| names[at].to_owned()).collect()
    }
}
