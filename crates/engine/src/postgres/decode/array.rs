//! Array literals as the server prints them: `{{1,NULL},{"a \"b\"",c}}`.

use super::Decoder;
use crate::Value;

/// The server's own limit.
const MAX_DIMENSIONS: usize = 6;

pub(super) fn parse(text: &[u8], element: Decoder) -> Option<Value> {
    // Bounds that do not start at 1 come first, as in `[0:1]={a,b}`.
    let mut rest = &text[text.iter().position(|&byte| byte == b'{')?..];
    list(&mut rest, element, 1)
}

fn list(rest: &mut &[u8], element: Decoder, dimension: usize) -> Option<Value> {
    let mut items = Vec::new();
    // Each turn starts on the opening brace or on a delimiter.
    while *rest.split_off_first()? != b'}' {
        match rest.first()? {
            b'}' => {}
            b'{' if dimension < MAX_DIMENSIONS => items.push(list(rest, element, dimension + 1)?),
            b'"' => items.push(element.decode(&unquote(rest)?)),
            _ => {
                let end = rest.iter().position(|&b| b == element.delimiter || b == b'}')?;
                let bare = rest.split_off(..end)?;
                items.push(if bare == b"NULL" { Value::Null } else { element.decode(bare) });
            }
        }
    }
    Some(Value::Array(items))
}

fn unquote(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    rest.split_off_first()?;
    loop {
        match *rest.split_off_first()? {
            b'"' => return Some(text),
            b'\\' => text.push(*rest.split_off_first()?),
            byte => text.push(byte),
        }
    }
}
