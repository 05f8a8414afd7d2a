//! The parts of a description that a caller can choose.

use crate::error::excerpt;
use crate::{Arguments, Parameter, ToolError};

pub const SECTIONS: Parameter = Parameter::list(
    "sections",
    "Only these. default (columns, relations, references_out, references_in, attributes, \
     localization), indexes, triggers, row_estimate, codes, enum_values, generated_columns, source, all, \
     inferred, family.",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Columns,
    Relations,
    ReferencesOut,
    ReferencesIn,
    Attributes,
    Localization,
    Indexes,
    Triggers,
    RowEstimate,
    Codes,
    EnumValues,
    GeneratedColumns,
    Source,
    Inferred,
    Family,
}

/// In the order of [`Section`].
const NAMES: [&str; 15] = [
    "columns",
    "relations",
    "references_out",
    "references_in",
    "attributes",
    "localization",
    "indexes",
    "triggers",
    "row_estimate",
    "codes",
    "enum_values",
    "generated_columns",
    "source",
    "inferred",
    "family",
];

impl Section {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

/// A bit for each [`Section`].
#[derive(Clone, Copy)]
pub struct Sections(u16);

impl Sections {
    const DEFAULT: u16 = (1 << Section::Indexes as u16) - 1;
    /// All that need not wait for the index.
    const ALL: u16 = (1 << Section::Inferred as u16) - 1;

    pub fn chosen(arguments: &Arguments<'_>) -> Result<Self, ToolError> {
        let mut bits = 0;
        for typed in arguments.list(&SECTIONS)? {
            bits |= match typed.trim().to_ascii_lowercase().replace([' ', '-'], "_").as_str() {
                "default" => Self::DEFAULT,
                "all" => Self::ALL,
                // A pair's keys go with the section that they add to.
                name => {
                    let name = name.trim_start_matches("storage_");
                    let place = NAMES.iter().position(|known| *known == name);
                    1 << place.ok_or_else(|| {
                        SECTIONS.refuse(format_args!("cannot hold {}", excerpt(&typed)))
                    })?
                }
            };
        }
        Ok(Self(if bits == 0 { Self::DEFAULT } else { bits }))
    }

    pub fn has(self, section: Section) -> bool {
        self.0 & 1 << section as u16 != 0
    }

    pub fn go_beyond_default(self) -> bool {
        self.0 & !Self::DEFAULT != 0
    }

    pub fn need_index(self) -> bool {
        self.0 & !Self::ALL != 0
    }

    /// Whether `offset` counts the rows of this section: the only one chosen, or `references_in`.
    pub fn is_paged(self, section: Section) -> bool {
        if self.0.is_power_of_two() { self.has(section) } else { section == Section::ReferencesIn }
    }
}
