//! Splits input into lines, and never holds more of one than a message may take.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::serve::json::{MAX_MESSAGE_BYTES, Nesting};

const BUFFER_BYTES: usize = 16 << 10;
const MAX_OUTLINE_BYTES: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Whole(Vec<u8>),
    /// Only the top level of the JSON was kept, which is enough to find the request's id.
    TooLarge(Vec<u8>),
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    overflow: Option<Outline>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Self { input, line: Vec::new(), overflow: None }
    }

    /// The next line, or `None` at the end of input. Dropping the future loses nothing.
    pub async fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            let room = MAX_MESSAGE_BYTES + 1 - self.line.len();
            (&mut self.input).take(room as u64).read_until(b'\n', &mut self.line).await?;
            if self.line.len() <= MAX_MESSAGE_BYTES || self.line.ends_with(b"\n") {
                return Ok(self.finish());
            }
            self.overflow.get_or_insert_default().extend(&self.line);
            self.line.clear();
        }
    }

    fn finish(&mut self) -> Option<Line> {
        let line = std::mem::take(&mut self.line);
        let Some(mut outline) = self.overflow.take() else {
            return (!line.is_empty()).then_some(Line::Whole(line));
        };
        outline.extend(&line);
        Some(Line::TooLarge(outline.text))
    }
}

/// JSON with its inner containers emptied. The official SDKs write the id after the parameters,
/// and a client that is not told which request failed waits for ever.
#[derive(Default)]
struct Outline {
    nesting: Nesting,
    text: Vec<u8>,
}

impl Outline {
    fn extend(&mut self, bytes: &[u8]) {
        let room = MAX_OUTLINE_BYTES - self.text.len();
        self.text.extend(bytes.iter().filter(|&&byte| self.nesting.step(byte) <= 1).take(room));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn lines_of(input: &str) -> Vec<Line> {
        let mut lines = Lines::new(input.as_bytes());
        let mut found = Vec::new();
        while let Some(line) = lines.next().await.unwrap() {
            found.push(line);
        }
        found
    }

    #[tokio::test]
    async fn the_last_line_needs_no_line_break() {
        let expected = [Line::Whole(b"a\r\n".into()), Line::Whole(b"b".into())];
        assert_eq!(lines_of("a\r\nb").await, expected);
    }

    #[tokio::test]
    async fn a_line_past_the_limit_leaves_its_outline_and_spares_the_next() {
        let frame = r#"{"params":{"sql":""},"id":7}"#;
        let message = |bytes: usize| {
            frame.replace("\"\"", &format!("\"{}\"", "}".repeat(bytes - frame.len()))) + "\n"
        };
        let largest = message(MAX_MESSAGE_BYTES);
        let found = lines_of(&(message(MAX_MESSAGE_BYTES + 1) + &largest)).await;
        assert_eq!(found[0], Line::TooLarge(b"{\"params\":{},\"id\":7}\n".into()));
        assert!(found[1..] == [Line::Whole(largest.into())]);
    }
}
