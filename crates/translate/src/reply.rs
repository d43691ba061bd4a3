//! Reads a model's reply: the JSON that was asked for, or what small models send instead.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::reasoning::extract_final_answer;
use crate::{Completion, Ending, ModelError, Proposal};

/// The most of a model's own words that an answer repeats.
const MAX_NOTE_CHARS: usize = 500;

/// First words of statements. Writes are among them, so that the guard refuses and logs one.
const STATEMENT_WORDS: &str = "select with values table explain insert update delete merge replace \
    upsert drop create alter truncate rename grant revoke copy load pragma attach detach vacuum \
    reindex analyze call do execute prepare set reset show use lock begin start commit rollback";

/// What a model wants next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Proposal(Proposal),
    /// It wants to see the columns of these tables first.
    Tables(Vec<String>),
}

/// The reply as the prompt asks for it. The fields are in alphabetical order, so a server that
/// enforces the schema has the model write them in this order whether or not JSON keys get sorted.
#[derive(Debug, Serialize, Deserialize)]
struct Typed {
    kind: Kind,
    #[serde(default, alias = "sql")]
    query: Option<String>,
    #[serde(default)]
    remark: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Sql,
    Tables,
    Clarify,
    Cannot,
}

/// The JSON Schema of [`Typed`], within what both providers' structured output accepts.
pub(crate) fn json_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "kind": {"type": "string", "enum": [Kind::Sql, Kind::Tables, Kind::Clarify, Kind::Cannot]},
            "query": {"type": "string"},
            "remark": {"type": "string"},
        },
        "required": ["kind", "query", "remark"],
        "additionalProperties": false,
    })
}

impl Reply {
    /// Reads a completion. One that is not whole is an error, however good its SQL looks.
    pub fn read(completion: &Completion) -> Result<Self, ModelError> {
        match completion.ending {
            Ending::Finished => {}
            Ending::CutOff => {
                let error = ModelError::new("the model's reply was cut off, so nothing was run");
                return Err(
                    error.with_hint("ask a simpler question, or give the model more context")
                );
            }
            Ending::Refused => return Err(ModelError::new("the model declined to answer")),
        }
        let text = extract_final_answer(&completion.text);
        let typed = read_json(text).or_else(|| read_plain(text));
        let reply = typed.and_then(Typed::into_reply);
        reply.ok_or_else(|| ModelError::new("the model's reply holds neither SQL nor a question"))
    }

    /// The reply as a model should write it, for showing it an earlier turn.
    pub(crate) fn to_json(&self) -> String {
        let (kind, query, remark) = match self {
            Self::Proposal(Proposal::Sql { sql, assumptions }) => {
                (Kind::Sql, sql.as_str(), assumptions.clone().unwrap_or_default())
            }
            Self::Proposal(Proposal::Clarify(question)) => (Kind::Clarify, "", question.clone()),
            Self::Proposal(Proposal::Cannot { reason, .. }) => (Kind::Cannot, "", reason.clone()),
            Self::Tables(names) => (Kind::Tables, "", names.join(", ")),
        };
        json!(Typed { kind, query: Some(query.to_owned()), remark: Some(remark) }).to_string()
    }
}

impl Typed {
    fn into_reply(self) -> Option<Reply> {
        let filled =
            |text: Option<String>| text.map(|t| t.trim().to_owned()).filter(|t| !t.is_empty());
        let query = filled(self.query);
        let remark = filled(self.remark).map(|text| text.chars().take(MAX_NOTE_CHARS).collect());
        let proposal = match self.kind {
            Kind::Sql => Proposal::Sql { sql: query?, assumptions: remark },
            Kind::Clarify => Proposal::Clarify(remark.or(query)?),
            Kind::Cannot => {
                let reason = remark.unwrap_or_else(|| "no query answers the question".to_owned());
                Proposal::Cannot { reason, hint: None }
            }
            Kind::Tables => {
                let names = remark.or(query)?;
                return Some(Reply::Tables(
                    names.split(',').map(|n| n.trim().to_owned()).collect(),
                ));
            }
        };
        Some(Reply::Proposal(proposal))
    }
}

fn read_json(text: &str) -> Option<Typed> {
    let object = if text.starts_with('{') { text } else { fenced(text)? };
    serde_json::from_str(object).ok()
}

fn read_plain(text: &str) -> Option<Typed> {
    let sql = |sql: &str| Typed { kind: Kind::Sql, query: Some(sql.to_owned()), remark: None };
    let remark = |kind, text: &str| Typed { kind, query: None, remark: Some(text.to_owned()) };
    if let Some(question) = after_label(text, "AMBIGUOUS:") {
        return Some(remark(Kind::Clarify, question));
    }
    let body = fenced(text).unwrap_or(text);
    if body.is_empty() || body.starts_with('{') {
        return None;
    }
    let body = after_label(body, "SQL:").unwrap_or(body).trim_start();
    if starts_like_sql(body) {
        return Some(sql(body));
    }
    if let Some(start) = ["\nSELECT ", "\nWITH "].iter().filter_map(|word| body.find(word)).min() {
        return Some(sql(&body[start..]));
    }
    Some(remark(if text.ends_with('?') { Kind::Clarify } else { Kind::Cannot }, text))
}

fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(label.len())?;
    start.eq_ignore_ascii_case(label).then_some(rest)
}

/// Whether `text` is bare SQL from its first word.
pub(crate) fn starts_with_statement(text: &str) -> bool {
    let text = text.trim_start();
    starts_like_sql(after_label(text, "SQL:").unwrap_or(text).trim_start())
}

fn starts_like_sql(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_prose = word.contains(char::is_lowercase) && text.ends_with(['?', '.']);
    let is_keyword =
        STATEMENT_WORDS.split_whitespace().any(|known| word.eq_ignore_ascii_case(known));
    is_keyword && !is_prose || ["(", "--", "/*"].iter().any(|start| text.starts_with(start))
}

/// The last closed code block that holds SQL or JSON: an earlier one is usually a draft.
fn fenced(text: &str) -> Option<&str> {
    let parts: Vec<&str> = text.split("```").collect();
    let blocks =
        parts[1..].as_chunks::<2>().0.iter().map(|block| without_language(block[0]).trim());
    blocks.rev().find(|block| starts_like_sql(block) || block.starts_with('{'))
}

fn without_language(block: &str) -> &str {
    match block.split_once(char::is_whitespace) {
        Some((word, rest)) if word.chars().all(char::is_alphanumeric) && !starts_like_sql(word) => {
            rest
        }
        _ => block,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Reply, ModelError> {
        Reply::read(&Completion::new(text))
    }

    fn sql(sql: &str) -> Reply {
        Reply::Proposal(Proposal::Sql { sql: sql.into(), assumptions: None })
    }

    #[test]
    fn sql_is_found_however_it_is_wrapped() {
        for text in [
            r#"{"kind": "sql", "query": "SELECT 1", "remark": ""}"#,
            "```json\n{\"kind\": \"sql\", \"sql\": \"SELECT 1\", \"remark\": null}\n```",
            " SELECT 1\n",
            "SQL: SELECT 1",
            "Here it is:\nSELECT 1",
            "With pleasure:\r\n```sql\r\nSELECT 1\r\n```\r\nIt gives:\n```\n1\n```",
            "```SELECT 1```",
            "Not\n```sql\nSELECT 2\n```\nbut\n```sqlite\nSELECT 1\n```",
            "<think>```sql\nSELECT 2\n```</think>\nSELECT 1",
            "Try\n```sql\nSELECT 2\n```\nNo.\n</think>\nSELECT 1",
        ] {
            assert_eq!(read(text), Ok(sql("SELECT 1")), "{text}");
        }
    }

    #[test]
    fn statements_reach_the_guard_whole() {
        for text in [
            "drop table t",
            "SELECT 1 -- The first.",
            "SELECT 1; DELETE FROM t",
            "SELECT '{\"kind\": \"cannot\"}'",
        ] {
            assert_eq!(read(text), Ok(sql(text)));
        }
    }

    #[test]
    fn prose_is_a_question_or_a_refusal() {
        let clarify = Reply::Proposal(Proposal::Clarify("Do you mean 2024?".into()));
        assert_eq!(read("AMBIGUOUS: Do you mean 2024?"), Ok(clarify.clone()));
        assert_eq!(read("Do you mean 2024?"), Ok(clarify));
        let reason = "No table holds salaries.".to_owned();
        assert_eq!(read(&reason), Ok(Reply::Proposal(Proposal::Cannot { reason, hint: None })));
    }

    #[test]
    fn every_kind_is_read_as_it_is_written() {
        for reply in [
            Reply::Proposal(Proposal::Sql {
                sql: "SELECT \"a\"".into(),
                assumptions: Some("x".into()),
            }),
            Reply::Proposal(Proposal::Clarify("Which?".into())),
            Reply::Proposal(Proposal::Cannot { reason: "No.".into(), hint: None }),
            Reply::Tables(vec!["a".into(), "b.c".into()]),
        ] {
            assert_eq!(read(&reply.to_json()), Ok(reply));
        }
    }

    #[test]
    fn an_unfinished_or_empty_reply_is_an_error() {
        for text in
            ["", "<think>SELECT 1", r#"{"kind": "sql", "query": "SELECT 1"#, r#"{"kind": "sql"}"#]
        {
            assert!(read(text).is_err(), "{text}");
        }
        assert!(
            Reply::read(&Completion { ending: Ending::CutOff, ..Completion::new("SELECT 1") })
                .is_err()
        );
    }
}
