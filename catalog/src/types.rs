//! The types, functions and operators that a server lists in its own catalog.
//!
//! The WIT interface `catalog-model` documents each field that has the same name there.
#![allow(missing_docs, reason = "the WIT documents the fields, and they should not differ")]

use rkyv::{Archive, Deserialize, Serialize};
use std::collections::BTreeSet;

pub const FUNCTION: &str = "FUNCTION";
pub const AGGREGATE: &str = "AGGREGATE";
pub const ORDERED_SET: &str = "ORDERED SET";
pub const WINDOW: &str = "WINDOW";
pub const OPERATOR: &str = "OPERATOR";

pub const BASE: &str = "BASE";
pub const DOMAIN: &str = "DOMAIN";
pub const ENUM: &str = "ENUM";
pub const RANGE: &str = "RANGE";
pub const MULTIRANGE: &str = "MULTIRANGE";
pub const COMPOSITE: &str = "COMPOSITE";
pub const PSEUDO: &str = "PSEUDO";

macro_rules! rows {
    ($($item:item)*) => {$(
        #[derive(Archive, Serialize, Deserialize)]
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        $item
    )*};
}

rows! {
    /// What the catalog's tables and routines leave out, since it is the system's or an
    /// extension's, or is of no use but to check SQL.
    pub struct TypeSystem {
        pub types: Vec<DataType>,
        pub signatures: Vec<Signature>,
    }

    pub struct DataType {
        pub name: String,
        pub schema: String,
        pub bare_name: String,
        pub kind: String,
        pub category: char,
        pub preferred: bool,
        pub user_defined: bool,
        pub base: Option<String>,
        pub labels: Vec<String>,
        pub members: Vec<Member>,
        pub implicit_casts: Vec<String>,
        pub assignment_casts: Vec<String>,
        pub explicit_casts: Vec<String>,
    }

    pub struct Signature {
        pub name: String,
        pub schema: String,
        pub kind: String,
        pub inputs: Vec<Member>,
        pub defaults: u32,
        pub variadic: bool,
        pub returns: String,
        pub returns_set: bool,
        pub outputs: Vec<Member>,
    }

    pub struct Member {
        pub name: String,
        pub data_type: String,
    }
}

impl TypeSystem {
    pub(crate) fn sort(&mut self) {
        self.types.sort();
        self.signatures.sort();
    }

    pub(crate) fn retain_signatures(&mut self, is_kept: impl FnMut(&Signature) -> bool) {
        self.signatures.retain(is_kept);
    }

    /// Takes out some types, and every type, cast and signature that is built on one of them.
    pub(crate) fn remove_types(&mut self, is_removed: impl Fn(&DataType) -> bool) {
        let mut removed = BTreeSet::new();
        let holds =
            |removed: &BTreeSet<String>, name: &str| removed.contains(name.trim_end_matches("[]"));
        loop {
            let is_gone = |it: &mut DataType| {
                let mut parts = it.members.iter().map(|it| &it.data_type).chain(&it.base);
                is_removed(it) || parts.any(|name| holds(&removed, name))
            };
            let gone: Vec<_> = self.types.extract_if(.., is_gone).map(|it| it.name).collect();
            if gone.is_empty() {
                break;
            }
            removed.extend(gone);
        }
        for it in &mut self.types {
            for casts in [&mut it.implicit_casts, &mut it.assignment_casts, &mut it.explicit_casts]
            {
                casts.retain(|target| !holds(&removed, target));
            }
        }
        self.signatures.retain(|it| {
            let members = it.inputs.iter().chain(&it.outputs).map(|it| &it.data_type);
            !members.chain([&it.returns]).any(|name| holds(&removed, name))
        });
    }
}
