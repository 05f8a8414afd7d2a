//! The server's types, casts, functions and operators, by which SQL is checked.

use super::row::Row;
use super::session::{Session, sql};
use crate::engines::Result;
use ivd_catalog::types::{DataType, Member, Signature, TypeSystem};
use std::collections::HashMap;

/// The name of each type that is listed, and of its array. Any other is a table's row, or lies in
/// a schema that is not loaded.
struct TypeNames(HashMap<u32, String>);

pub fn read(session: &Session<'_>) -> Result<TypeSystem> {
    let rows = session.map(sql!("data_types"), |row| Ok(row.clone()))?;
    let mut names = TypeNames(HashMap::new());
    for row in &rows {
        let name: String = row.try_get("name")?;
        names.0.insert(row.try_get("array")?, format!("{name}[]"));
        names.0.insert(row.try_get("oid")?, name);
    }
    // It stands for no type.
    names.0.remove(&0);

    let types = rows.iter().map(|row| Ok((row.try_get("oid")?, data_type(row, &names)?)));
    let mut types = types.collect::<Result<HashMap<u32, _>>>()?;
    session.each(sql!("casts"), |row| {
        if let Some(source) = types.get_mut(&row.try_get("source")?) {
            let casts = match letter(row.try_get("context")?) {
                'i' => &mut source.implicit_casts,
                'a' => &mut source.assignment_casts,
                _ => &mut source.explicit_casts,
            };
            casts.extend(names.0.get(&row.try_get("target")?).cloned());
        }
        Ok(())
    })?;
    let signatures = session.map(sql!("signatures"), |row| signature(row, &names))?;
    Ok(TypeSystem {
        types: types.into_values().collect(),
        signatures: signatures.into_iter().flatten().collect(),
    })
}

impl TypeNames {
    /// Empty for a type that is not listed.
    fn of(&self, oid: u32) -> String {
        self.0.get(&oid).cloned().unwrap_or_default()
    }
}

/// A value of the type `"char"`.
fn letter(byte: i8) -> char {
    byte.cast_unsigned().into()
}

fn data_type(row: &Row, names: &TypeNames) -> Result<DataType> {
    let member_names: Vec<String> = row.try_get("member_names")?;
    let members = member_names.into_iter().zip(row.try_get::<_, Vec<u32>>("member_types")?);
    Ok(DataType {
        name: row.try_get("name")?,
        schema: row.try_get("schema")?,
        bare_name: row.try_get("bare_name")?,
        kind: row.try_get("kind")?,
        category: letter(row.try_get("category")?),
        preferred: row.try_get("preferred")?,
        user_defined: row.try_get("user_defined")?,
        base: names.0.get(&row.try_get("base")?).cloned(),
        labels: row.try_get("labels")?,
        members: members.map(|(name, oid)| Member { name, data_type: names.of(oid) }).collect(),
        ..DataType::default()
    })
}

/// Nothing for one that takes a type which is not listed, since no call with that is judged.
fn signature(row: &Row, names: &TypeNames) -> Result<Option<Signature>> {
    let mut signature = Signature {
        name: row.try_get("name")?,
        schema: row.try_get("schema")?,
        kind: row.try_get("kind")?,
        defaults: row.try_get::<_, i16>("defaults")?.unsigned_abs().into(),
        variadic: row.try_get("variadic")?,
        returns: names.of(row.try_get("returns")?),
        returns_set: row.try_get("returns_set")?,
        ..Signature::default()
    };
    // These two lists are null where they would say nothing.
    let parameter_names = row.try_get::<_, Option<Vec<String>>>("names")?.unwrap_or_default();
    let modes = row.try_get::<_, Option<Vec<i8>>>("modes")?.unwrap_or_default();
    for (at, oid) in row.try_get::<_, Vec<u32>>("types")?.into_iter().enumerate() {
        let name = parameter_names.get(at).cloned().unwrap_or_default();
        let member = Member { name, data_type: names.of(oid) };
        match modes.get(at).copied().map(letter) {
            Some('o' | 't') => signature.outputs.push(member),
            Some('b') => {
                signature.inputs.push(member.clone());
                signature.outputs.push(member);
            }
            _ => signature.inputs.push(member),
        }
    }
    Ok(Some(signature).filter(|it| it.inputs.iter().all(|it| !it.data_type.is_empty())))
}
