//! Reads text as editors and spreadsheets save it: UTF-8, or UTF-16 with a byte-order mark.

use std::io;
use std::path::Path;

use crate::file_error::FileError;

/// How `.xlsx`, `.ods` and `.numbers` files start.
const ZIP_MARK: &[u8] = b"PK\x03\x04";

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is a workbook or an archive, not text; save it as CSV UTF-8")]
    ZipArchive,
    #[error("line {line} is not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)")]
    InvalidEncoding { line: usize },
}

pub fn read(path: &Path) -> Result<String, FileError> {
    let text = std::fs::read(path).and_then(|bytes| {
        decode(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    });
    text.map_err(|error| FileError::new(path, error))
}

pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    if bytes.starts_with(ZIP_MARK) {
        return Err(DecodeError::ZipArchive);
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        return Err(DecodeError::InvalidEncoding { line });
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_not_text_is_named() {
        let fault = |bytes| super::decode(bytes).unwrap_err().to_string();
        assert!(fault(b"question\r\ncaf\xe9").starts_with("line 2 is not UTF-8"));
        assert!(fault(b"PK\x03\x04\x14\x00\xff").contains("workbook"));
    }
}
