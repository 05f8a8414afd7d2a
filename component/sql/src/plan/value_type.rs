//! The types of values.

use ivd_catalog::types::DataType;
use std::rc::Rc;

/// The type of a value, as far as it is known.
#[derive(Clone, Debug, Default)]
pub struct Type {
    /// As DDL spells it, with its length or precision.
    pub spelled: Option<Rc<str>>,
    /// What the rules need to know of it. With none, nothing is judged by this type.
    pub definition: Option<Rc<DataType>>,
}
