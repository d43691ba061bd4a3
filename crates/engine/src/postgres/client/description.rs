//! The body of a RowDescription message.

use std::borrow::Cow;

use bytes::Buf;

#[derive(Hash)]
pub(in crate::postgres) struct FieldDescription<'a> {
    pub name: Cow<'a, str>,
    /// This and `column_number` are 0 unless the field is a plain column of a table or view.
    pub table_oid: u32,
    pub column_number: i16,
    pub type_oid: u32,
}

/// `None` if `description` is malformed.
pub(in crate::postgres) fn describe_fields(
    mut description: &[u8],
) -> Option<Vec<FieldDescription<'_>>> {
    let field_count = usize::from(description.try_get_u16().ok()?);
    let mut fields = Vec::with_capacity(field_count);
    for _ in 0..field_count {
        let (name, rest) = description.split_at(description.iter().position(|&byte| byte == 0)?);
        description = rest.get(1..)?;
        fields.push(FieldDescription {
            name: String::from_utf8_lossy(name),
            table_oid: description.try_get_u32().ok()?,
            column_number: description.try_get_i16().ok()?,
            type_oid: description.try_get_u32().ok()?,
        });
        // The type's size and modifier, and the format code.
        description = description.get(8..)?;
    }
    Some(fields)
}
