//! Measures `ask` on a set of questions whose answers are known.
//!
//! Each question goes through the real pipeline, but is neither logged nor counted as an `ask`.

mod checkpoint;
mod compare;
mod error;
mod grade;
mod questions;
mod records;
mod report;
mod sources;

use std::num::NonZeroUsize;

use futures_util::{StreamExt, stream};

use self::checkpoint::Checkpoint;
pub use self::error::{DatasetError, EvalError};
pub use self::grade::{Graded, Verdict};
pub use self::questions::{Question, read_predictions, read_questions};
pub use self::report::{Group, Latency, Report};
pub use self::sources::with_databases;
use crate::Service;

/// After this many consecutive failures the provider is taken to be down, and a score would be its own.
const MAX_PROVIDER_FAILURES: usize = 5;

/// What to score.
#[derive(Debug, Clone, Copy)]
pub struct Evaluation<'a> {
    pub questions: &'a [Question],
    /// SQL from elsewhere for each question, to be scored instead of asking.
    pub predictions: Option<&'a [Option<String>]>,
    pub concurrency: NonZeroUsize,
    /// Forget what an interrupted run of the same evaluation had done.
    pub restart: bool,
}

/// News of a running evaluation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// This many questions were graded by an earlier run, which was interrupted.
    Resumed(usize),
    /// One more question is done.
    Graded,
}

/// Grades every question as the local operator, and returns the results in the set's order.
///
/// If the future is dropped or fails, the same call later goes on where this one stopped.
pub async fn run_evaluation(
    service: &Service,
    evaluation: Evaluation<'_>,
    mut notify: impl FnMut(Progress),
) -> Result<Vec<Graded>, EvalError> {
    let sources = sources::of_questions(service, evaluation.questions)?;
    let (mut checkpoint, mut done) = Checkpoint::open(service, evaluation)?;
    if !done.is_empty() {
        notify(Progress::Resumed(done.len()));
    }
    let waiting: Vec<_> =
        sources.into_iter().enumerate().filter(|(index, _)| !done.contains_key(index)).collect();
    let grade = async |(index, source)| {
        let prediction =
            evaluation.predictions.map(|all| all.get(index).and_then(Option::as_deref));
        (index, grade::grade(service, source, &evaluation.questions[index], prediction).await)
    };
    let mut results =
        stream::iter(waiting).map(grade).buffer_unordered(evaluation.concurrency.get());
    let mut consecutive_failure_count = 0;
    while let Some((index, graded)) = results.next().await {
        let graded = graded?;
        if graded.provider_failed {
            consecutive_failure_count += 1;
        } else {
            consecutive_failure_count = 0;
            checkpoint.record(index, &graded)?;
        }
        if consecutive_failure_count == MAX_PROVIDER_FAILURES.min(evaluation.questions.len()) {
            return Err(EvalError::ProviderUnavailable {
                reason: graded.reason.unwrap_or_default(),
            });
        }
        done.insert(index, graded);
        notify(Progress::Graded);
    }
    checkpoint.remove()?;
    Ok(done.into_values().collect())
}
