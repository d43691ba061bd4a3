//! Gathers what a model is shown, all of it under the caller's policy.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askql_catalog::TableId;
use askql_context::{Mention, SchemaReply, one_line, shown_literal};
use askql_translate::{PromptContext, Verified, most_alike, patterns};
use foldhash::HashSet;

use super::{AskInput, AskRequest};
use crate::profiler::Profiler;
use crate::request::RequestContext;
use crate::schema::SchemaTools;

const MAX_EXAMPLES: usize = 3;
const MAX_VALUES: usize = 12;
const MAX_CHANCE_DIGITS: usize = 4;
/// How many tables one turn may add.
const MAX_ADDED_TABLES: usize = 6;

/// The tables whose columns the model has seen.
pub(super) struct ShownTables(Vec<TableId>);

/// The dialect, the rules and the tables that fit `question`, for a model that calls the tools.
pub async fn build_agent_prompt(context: &RequestContext, question: &str) -> String {
    let request = AskRequest { question, ..AskRequest::default() };
    build_prompt_context(context, AskInput { request, ..AskInput::default() }).await.0.for_agent()
}

pub(super) async fn build_prompt_context<'a>(
    context: &'a RequestContext,
    input: AskInput<'a>,
) -> (PromptContext<'a>, ShownTables) {
    let AskRequest { question, history, .. } = input.request;
    // A follow-up may name no table, so the earlier turns help to choose them.
    let earlier = history.iter().rev().flat_map(|turn| [Some(&turn.question), turn.sql.as_ref()]);
    let related_text = input.evidence.into_iter().chain(earlier.flatten().map(String::as_str));
    let topic = related_text.fold(question.to_owned(), |topic, text| topic + "\n" + text);

    let schema = SchemaTools::new(context).describe_for_question(&topic).await;
    let tables = schema.ids();
    let values = describe_mentioned_values(context, &topic, &tables).await;
    let prompt_context = PromptContext {
        dialect: context.catalog().dialect(),
        today: context.today(),
        has_other_tables: !schema.more_tables.is_empty(),
        schema: render_without_notice(schema),
        values,
        examples: select_examples(context, input),
        patterns: patterns(context.catalog(), &tables),
        history,
        evidence: input.evidence,
        question,
    };
    (prompt_context, ShownTables(tables))
}

/// One that the guard refuses would teach a mistake, or name something hidden.
fn select_examples<'a>(context: &'a RequestContext, input: AskInput<'_>) -> Vec<&'a Verified> {
    let question = input.request.question;
    let reveals_answer = |entry: &Verified| input.is_being_scored && entry.matches(question);
    let is_allowed = |entry: &Verified| entry.sql.iter().all(|sql| context.bind(sql).is_ok());
    let alike = most_alike(&context.settings().verified, question).into_iter();
    alike.filter(|entry| !reveals_answer(entry) && is_allowed(entry)).take(MAX_EXAMPLES).collect()
}

/// A line for each stored value that `topic` mentions, naming the columns that hold it.
async fn describe_mentioned_values(
    context: &RequestContext,
    topic: &str,
    tables: &[TableId],
) -> Vec<String> {
    let (catalog, dialect) = (context.catalog(), context.catalog().dialect());
    // The longest values come first: they are the least likely to be there by chance.
    let mut columns_by_value = BTreeMap::<_, Vec<String>>::new();
    for Mention { table, column, value } in
        Profiler::new(context).find_mentions(topic, tables).await
    {
        // The 4 of "4 cylinders" is also somebody's id.
        if value.len() > MAX_CHANCE_DIGITS || value.parse::<f64>().is_err() {
            let column = dialect.identifier(&catalog[table].columns[column].name);
            let name = one_line(&format!("{}.{column}", catalog.sql_name(table)));
            columns_by_value.entry((Reverse(value.len()), value)).or_default().push(name);
        }
    }
    let line = |((_, value), names): (&(_, String), &Vec<String>)| {
        format!("{} is a value of {}", shown_literal(dialect, value), names.join(", and of "))
    };
    columns_by_value.iter().take(MAX_VALUES).map(line).collect()
}

impl ShownTables {
    /// What to say to a model that asks for tables by name.
    pub async fn describe_requested(
        &mut self,
        context: &RequestContext,
        names: &[String],
    ) -> String {
        let tables = self.describe_mentioned(context, &names.join(" ")).await;
        let description =
            if tables.is_empty() { "There are no more such tables." } else { tables.trim() };
        format!("{description}\nNow answer the question.")
    }

    /// Describes the tables that `text` names and that the model has not seen.
    pub async fn describe_mentioned(&mut self, context: &RequestContext, text: &str) -> String {
        let mentioned = extract_identifiers(text);
        let unseen = context.catalog().listed().filter(|table| !self.0.contains(&table.id));
        let named =
            unseen.filter(|table| extract_identifiers(&table.name.name).is_subset(&mentioned));
        let added: Vec<TableId> = named.map(|table| table.id).take(MAX_ADDED_TABLES).collect();
        if added.is_empty() {
            return String::new();
        }
        self.0.extend(&added);
        format!(
            "\n\nMore tables: {}",
            render_without_notice(SchemaTools::new(context).describe_for_prompt(&added).await)
        )
    }
}

/// A reply's notice points at the MCP tools, which this model does not have.
fn render_without_notice(mut schema: SchemaReply) -> String {
    schema.notice = None;
    schema.text()
}

fn extract_identifiers(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
