//! The blob of a catalog's families.

use crate::bytes::{Reader, Write};
use ivd_catalog::families::{Families, Family, Variant};

pub fn write(families: &Families) -> Vec<u8> {
    let mut blob = Vec::new();
    let ids = |blob: &mut Vec<u8>, ids: &[u32]| blob.list(ids, |blob, id| blob.number(*id));
    blob.list(families.all(), |blob, family| {
        blob.text(&family.pattern);
        ids(blob, &family.members);
    });
    blob.list(families.variants(), |blob, (variant, tables)| {
        blob.list(&variant.parts, |blob, (axis, value)| {
            blob.number(*axis);
            blob.text(value);
        });
        ids(blob, tables);
    });
    blob
}

pub fn read(blob: &[u8]) -> Families {
    let mut reader = Reader(blob);
    let families = reader
        .list(|it| Some(Family { pattern: it.text()?.into(), members: it.list(Reader::number) }));
    let variants = reader.list(|it| {
        let parts = it.list(|it| Some((it.number()?, it.text()?.to_owned())));
        Some((Variant { parts }, it.list(Reader::number)))
    });
    Families::new(families, variants)
}
