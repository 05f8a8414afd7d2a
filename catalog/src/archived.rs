//! The [model](crate::model) as it lies in a snapshot's bytes.

pub use crate::declarations::{ArchivedOrigin as Origin, ArchivedReference as Link};
pub use crate::model::{
    ArchivedAttribute as Attribute, ArchivedCaption as Caption, ArchivedCatalog as Catalog,
    ArchivedColumn as Column, ArchivedConstraint as Constraint, ArchivedDefinition as Definition,
    ArchivedDirection as Direction, ArchivedField as Field, ArchivedGap as Gap,
    ArchivedIndex as Index, ArchivedKeyColumn as KeyColumn, ArchivedMode as Mode,
    ArchivedObject as Object, ArchivedParameter as Parameter, ArchivedPart as Part,
    ArchivedRoutine as Routine, ArchivedTable as Table, ArchivedTrigger as Trigger,
    ArchivedValue as Value,
};
use rkyv::option::ArchivedOption;
use rkyv::rancor::{Panic, ResultExt};
use rkyv::string::ArchivedString;
use rkyv::vec::ArchivedVec;

/// Copies stored text.
pub trait Text {
    /// `String`, or an `Option` or `Vec` of them.
    type Owned;

    /// A copy that outlives the snapshot.
    fn owned(&self) -> Self::Owned;
}

impl Text for ArchivedString {
    type Owned = String;

    fn owned(&self) -> String {
        self.as_str().to_owned()
    }
}

impl Text for ArchivedOption<ArchivedString> {
    type Owned = Option<String>;

    fn owned(&self) -> Option<String> {
        self.as_ref().map(Text::owned)
    }
}

impl Text for ArchivedVec<ArchivedString> {
    type Owned = Vec<String>;

    fn owned(&self) -> Vec<String> {
        self.iter().map(Text::owned).collect()
    }
}

impl Table {
    /// A copy that outlives the snapshot.
    pub fn thaw(&self) -> crate::model::Table {
        rkyv::deserialize::<_, Panic>(self).always_ok()
    }

    /// The position of the column that goes by `name`: exactly, or else alone in any case.
    pub fn column_position(&self, name: &str) -> Option<usize> {
        crate::names::position(self.columns.iter().map(|column| column.name.as_str()), name)
    }
}

impl Index {
    /// A copy that outlives the snapshot.
    pub fn thaw(&self) -> crate::model::Index {
        rkyv::deserialize::<_, Panic>(self).always_ok()
    }
}

impl Trigger {
    /// A copy that outlives the snapshot.
    pub fn thaw(&self) -> crate::model::Trigger {
        rkyv::deserialize::<_, Panic>(self).always_ok()
    }
}
