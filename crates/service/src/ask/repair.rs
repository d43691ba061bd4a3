//! The repair loop: a model proposes a query, receives feedback on it, and tries again.

use std::time::Instant;

use askql_guard::Code;
use askql_translate::{Model, ModelError, Proposal, Reply, Tokens};

use super::prompt::{ShownTables, build_prompt_context};
use super::{AskInput, AskOutcome, execute_proposal, feedback, lost_values};
use crate::answer::Answer;
use crate::request::RequestContext;

/// The first query and two repairs.
const MAX_QUERIES: usize = 3;
/// One more, in which the model may ask to see tables.
const MAX_REPLIES: u32 = 4;

struct RepairLoop<'a> {
    context: &'a RequestContext,
    model: &'a dyn Model,
    deadline: Instant,
    /// The result of each proposal, in order.
    answers: Vec<Answer>,
    reply_count: u32,
    tokens: Tokens,
    provider_failed: bool,
}

/// The best answer that `model` reaches within the source's `ask_timeout`.
pub(super) async fn run_repair_loop(
    context: &RequestContext,
    model: &dyn Model,
    input: AskInput<'_>,
) -> AskOutcome {
    let timeout = context.limits().ask_timeout;
    let deadline = Instant::now() + timeout;
    let (answers, tokens) = (Vec::new(), Tokens::default());
    let mut repair_loop = RepairLoop {
        context,
        model,
        deadline,
        answers,
        reply_count: 0,
        tokens,
        provider_failed: false,
    };
    let result = tokio::time::timeout_at(deadline.into(), repair_loop.run(input))
        .await
        .unwrap_or_else(|_| {
            let reason =
                format!("there was no answer within {}", humantime::format_duration(timeout));
            Err(ModelError::new(reason).with_hint("try again, or raise ask_timeout in [limits]"))
        });
    if let Err(ModelError { reason, hint }) = result {
        repair_loop
            .answers
            .push(execute_proposal(context, Proposal::Cannot { reason, hint }).await.answer);
    }
    repair_loop.finish()
}

impl RepairLoop<'_> {
    async fn run(&mut self, input: AskInput<'_>) -> Result<(), ModelError> {
        let (prompt_context, mut shown) = build_prompt_context(self.context, input).await;
        let mut prompt = prompt_context.prompt();
        while self.reply_count < MAX_REPLIES {
            self.reply_count += 1;
            let completion = self.model.complete(&prompt, self.deadline).await;
            let completion = completion.inspect_err(|_| self.provider_failed = true)?;
            self.tokens += completion.tokens;
            let reply = Reply::read(&completion)?;
            let outcome = match &reply {
                Reply::Tables(names) => shown.describe_requested(self.context, names).await,
                Reply::Proposal(proposal) => match self.try_proposal(proposal, &mut shown).await {
                    // A model that is told only the error repairs that, and forgets the question.
                    Some(feedback) => format!("{feedback}\nQuestion: {}", prompt_context.question),
                    None => return Ok(()),
                },
            };
            prompt.follow_up(&reply, outcome);
        }
        match self.answers.is_empty() {
            true => Err(ModelError::new("the model kept input for tables and wrote no query")),
            false => Ok(()),
        }
    }

    /// Executes a proposal, and returns the feedback if the model is to try again.
    async fn try_proposal(
        &mut self,
        proposal: &Proposal,
        shown: &mut ShownTables,
    ) -> Option<String> {
        if self.is_resubmitted(proposal) {
            return None;
        }
        let outcome = execute_proposal(self.context, proposal.clone()).await;
        let answer = &outcome.answer;
        let is_final =
            self.answers.len() + 1 == MAX_QUERIES || tried_to_write(self.context, answer);
        let feedback = feedback::repair_feedback(&outcome, self.context.settings().sample_rows > 0);
        let is_repeat = self.answers.iter().any(|earlier| earlier.sql == answer.sql);
        self.answers.push(outcome.answer);
        let feedback = feedback.filter(|_| !is_final)?;
        let Proposal::Sql { sql, .. } = proposal else { return None };
        let tables = shown.describe_mentioned(self.context, &format!("{sql} {feedback}")).await;
        Some(feedback + if is_repeat { feedback::REPEATED_QUERY_FEEDBACK } else { "" } + &tables)
    }

    /// Whether the model resubmits a query after receiving its warnings.
    fn is_resubmitted(&self, proposal: &Proposal) -> bool {
        let Proposal::Sql { sql, .. } = proposal else { return false };
        self.answers.iter().any(|answer| !answer.rejected && answer.sql.as_ref() == Some(sql))
    }

    /// The earliest result with the fewest warnings; failing that, or after a write, the last answer.
    fn finish(mut self) -> AskOutcome {
        let wrote = self.answers.last().is_some_and(|last| tried_to_write(self.context, last));
        let results =
            self.answers.iter().enumerate().filter(|(_, answer)| !answer.rejected && !wrote);
        let best = results.min_by_key(|(_, answer)| answer.warnings.len()).map(|(index, _)| index);
        self.answers.truncate(best.map_or(usize::MAX, |index| index + 1));
        let mut answer = self.answers.pop().unwrap_or_default();
        if !answer.rejected {
            answer.warnings.extend(lost_values::build_warnings(
                self.context,
                &self.answers,
                &answer,
            ));
        }
        let provider_failed = self.provider_failed && answer.rejected;
        let answer =
            Answer { attempts: Some(self.reply_count), tokens: Some(self.tokens), ..answer };
        AskOutcome { answer, provider_failed }
    }
}

/// A model that was talked into a write is given no second chance. Two SELECTs are only a slip.
fn tried_to_write(context: &RequestContext, answer: &Answer) -> bool {
    let is_write =
        |sql: &str| context.bind(sql).is_err_and(|refusal| refusal.code == Code::NotSelect);
    match answer.code {
        Some(Code::NotSelect) => true,
        Some(Code::MultipleStatements) => {
            answer.sql.iter().flat_map(|sql| sql.split(';')).any(is_write)
        }
        _ => false,
    }
}
