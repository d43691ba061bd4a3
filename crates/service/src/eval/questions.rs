//! A question set, and SQL for it that was written elsewhere.

use askql_translate::question_key;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::DatasetError;
use super::records::{self, Record};

/// A question with the query that answers it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Question {
    pub question: String,
    /// The gold query. An ambiguous question needs none.
    #[serde(rename = "gold_sql")]
    pub sql: Option<String>,
    /// The source, or the SQLite file's name without its extension.
    pub db: Option<String>,
    pub difficulty: Option<String>,
    /// Knowledge that the model is given with the question.
    pub evidence: Option<String>,
    /// The right response is to ask back.
    pub ambiguous: bool,
}

/// Reads JSON Lines or CSV. The error names the line.
pub fn read_questions(text: &str) -> Result<Vec<Question>, DatasetError> {
    let records = records::read(text, "question")?.ok_or(DatasetError::UnknownFormat)?;
    let questions = records.into_iter().map(question).collect::<Result<Vec<_>, _>>()?;
    if !questions.iter().any(|question| question.sql.is_some() || question.ambiguous) {
        return Err(DatasetError::NoGoldQueries);
    }
    Ok(questions)
}

fn question(mut record: Record) -> Result<Question, DatasetError> {
    let line = record.line;
    let ambiguous = match record.take("ambiguous").map(|text| text.to_lowercase()).as_deref() {
        Some("true" | "yes" | "y" | "x" | "1") => true,
        None | Some("false" | "no" | "n" | "0") => false,
        Some(other) => {
            return Err(DatasetError::InvalidAmbiguous { line, value: other.to_owned() });
        }
    };
    Ok(Question {
        question: record.take("question").ok_or(DatasetError::MissingQuestion { line })?,
        sql: record.take("sql"),
        db: record.take("db"),
        difficulty: record.take("difficulty").map(|text| text.to_lowercase()),
        evidence: record.take("evidence"),
        ambiguous,
    })
}

/// The predicted SQL for each of `questions`, where there is any.
///
/// Records that name their `question` are matched by it. Other records, and plain text with a
/// query on each line, are matched by position.
pub fn read_predictions(
    text: &str,
    questions: &[Question],
) -> Result<Vec<Option<String>>, DatasetError> {
    let Some(mut records) = records::read(text, "sql")? else {
        let filled = |line: &str| Some(line.trim().to_owned()).filter(|line| !line.is_empty());
        return by_position(text.trim_end().lines().map(filled).collect(), questions);
    };
    let asked: Option<Vec<String>> = records.iter_mut().map(|r| r.take("question")).collect();
    let Some(asked) = asked else {
        return by_position(
            records.iter_mut().map(|record| record.take("sql")).collect(),
            questions,
        );
    };
    let predicted: HashMap<_, _> = (asked.iter().zip(&mut records))
        .map(|(asked, record)| ((question_key(asked), record.take("db")), record.take("sql")))
        .collect();
    let prediction = |question: &Question| {
        let find = |db| predicted.get(&(question_key(&question.question), db));
        find(question.db.clone()).or_else(|| find(None)).cloned().flatten()
    };
    let predictions: Vec<_> = questions.iter().map(prediction).collect();
    if predictions.iter().all(Option::is_none) {
        return Err(DatasetError::NoMatchingPredictions);
    }
    Ok(predictions)
}

fn by_position(
    predictions: Vec<Option<String>>,
    questions: &[Question],
) -> Result<Vec<Option<String>>, DatasetError> {
    if predictions.len() == questions.len() {
        return Ok(predictions);
    }
    Err(DatasetError::PredictionCountMismatch {
        query_count: predictions.len(),
        question_count: questions.len(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<Question> {
        let first = Question {
            question: "Who, and why?".into(),
            sql: Some("SELECT a, \"b\" FROM t;".into()),
            difficulty: Some("easy".into()),
            ..Question::default()
        };
        vec![
            first,
            Question { question: "What’s new?".into(), ambiguous: true, ..Question::default() },
        ]
    }

    #[test]
    fn every_way_of_saving_a_set_reads_the_same() {
        for text in [
            r#"{"question": "Who, and why?", "sql": "SELECT a, \"b\" FROM t;", "difficulty": "easy", "id": 1}

               {"question": "What’s new?", "sql": null, "ambiguous": true}"#,
            r#"[{"Question": "Who, and why?", "SQL": "SELECT a, \"b\" FROM t;", "difficulty": "easy"},
               {"question": "What’s new?", "ambiguous": 1}]"#,
            "question,sql,difficulty,ambiguous\n\"Who, and why?\",\"SELECT a, \"\"b\"\" FROM t;\",easy,\nWhat’s new?,,,true",
            "sep=;\r\nOur questions;;;\r\n;;;\r\nDifficulty; Question ;SQL;Ambiguous;\r\n\
             Easy;Who, and why?;\"SELECT a, \"\"b\"\" FROM t;\";FALSE;\r\n;;;\r\n;What’s new? ;;TRUE;\r\n",
            "question\tsql\tdifficulty\tambiguous\rWho, and why?\tSELECT a, \"b\" FROM t;\teasy\rWhat’s new?\t\t\tx\r",
        ] {
            assert_eq!(read_questions(text).unwrap(), sample(), "{text}");
        }
    }

    #[test]
    fn an_error_names_its_line() {
        for (text, expected) in [
            (
                "question,sql\r\nA,B\r\n\r\nC,SELECT a, b\r\n",
                "line 4 has more cells than the header",
            ),
            (
                "question,sql\nA,\"SELECT 1\nB,SELECT 2\n",
                "a double quote on line 2 is never closed",
            ),
            ("question,sql,ambiguous\nA,B,maybe", "line 2: \"ambiguous\" is \"maybe\""),
            ("question,sql,SQL\nA,B,C", "line 2 has two values for \"sql\""),
            ("{\"question\": \"A\"}\n\n{\"sql\": \"B\"}", "line 3 has no question"),
            ("{\"question\": \"A\"}\n{\"question\" \"B\"}", "at line 2"),
            ("question,query\nA,B", "no question has its gold query"),
            ("", "neither JSON Lines nor CSV"),
        ] {
            let error = read_questions(text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn predictions_are_matched_by_question_or_else_by_position() {
        let read = |text| read_predictions(text, &sample()).map_err(|error| error.to_string());
        let second_only = Ok(vec![None, Some("SELECT 2".to_owned())]);
        assert_eq!(read("{\"question\": \"what’s new\", \"sql\": \"SELECT 2\"}"), second_only);
        assert_eq!(read("{\"sql\": null}\n{\"sql\": \"SELECT 2\"}"), second_only);
        assert_eq!(read("\nSELECT 2\n"), second_only);
        assert!(read("SELECT 2\n").unwrap_err().contains("1 queries for 2 questions"));
        assert!(
            read("question,sql\nOther,SELECT 2").unwrap_err().contains("none of the questions")
        );
    }
}
