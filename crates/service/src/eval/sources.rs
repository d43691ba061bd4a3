//! Finds the database of each question.

use std::collections::BTreeSet;
use std::path::Path;

use super::{EvalError, Question};
use crate::{Config, Service};

/// `config` with a source `folder/<db>.sqlite` for each `db` of `questions`, in place of the demo.
pub fn with_databases(
    config: Config,
    folder: &Path,
    questions: &[Question],
) -> Result<Config, EvalError> {
    let (Some(_), Some(demo)) = (&config.demo, config.sources.first()) else {
        return Err(EvalError::DatabasesConflictWithSources);
    };
    let mut tables = toml::Table::new();
    for question in questions {
        let missing = || EvalError::MissingDatabase { question: question.question.clone() };
        let db = question.db.as_ref().ok_or_else(missing)?;
        let url = ("url".to_owned(), format!("{db}.sqlite").into());
        tables.insert(db.clone(), toml::Table::from_iter([url]).into());
    }
    let text = toml::Table::from_iter([("sources".to_owned(), tables.into())]).to_string();
    let mut sources = Config::parse(&text, folder, &config.environment)?.sources;
    // The demo was given the limits of the command line and of the configuration.
    sources.iter_mut().for_each(|source| source.limits = demo.limits);
    Ok(Config { sources, demo: None, ..config })
}

/// The source that each question's `db` names. A set that is all about one database may call the
/// only source what it likes.
pub(super) fn of_questions<'a>(
    service: &Service,
    questions: &'a [Question],
) -> Result<Vec<Option<&'a str>>, EvalError> {
    let known = service.source_names(&service.local_principal());
    let named: BTreeSet<_> =
        questions.iter().filter_map(|question| question.db.as_deref()).collect();
    if named.len() == 1 && known.len() == 1 {
        return Ok(vec![None; questions.len()]);
    }
    match named.into_iter().find(|db| !known.contains(db)) {
        Some(db) => Err(EvalError::UnknownDatabase {
            db: db.to_owned(),
            source_names: known.into_iter().map(str::to_owned).collect(),
        }),
        None => Ok(questions.iter().map(|question| question.db.as_deref()).collect()),
    }
}
