//! Questions when no model is set up: runs the offline translator on this caller's values, and
//! words its declines.

use askql_catalog::TableId;
use askql_guard::Rejection;
use askql_translate::Proposal;
use askql_translate::offline::reword;

use super::evidence::Evidence;
use crate::profiler::Priority;
use crate::request::RequestContext;
use crate::schema::SchemaTools;

/// The most tables whose values are loaded for one question.
const MAX_TABLES: usize = 24;
/// On a larger schema, so many are chosen for the question's words, and the rest are their parents.
const RANKED_TABLES: usize = 12;
const SUGGESTIONS: usize = 3;
const TABLES_SHOWN_TO_A_MODEL: usize = 5;
/// How often a question is translated again after a row has refuted an assumption.
const MAX_RETRANSLATIONS: usize = 6;

/// Fails if a probe that the translation depends on fails.
pub(super) async fn propose(
    context: &RequestContext,
    asked: &str,
    caller_is_model: bool,
) -> Result<Proposal, Rejection> {
    let question = reword(asked, &context.settings().synonyms);
    let mut evidence = Evidence::new(context, &select_tables(context, &question));
    evidence.load_for_question(&question).await?;
    let proposal = translate_and_verify(&mut evidence, &question).await?;
    let Proposal::Cannot { reason, .. } = proposal else { return Ok(proposal) };
    let hint = match caller_is_model {
        true => hint_for_a_model(context, asked).await,
        false => hint_for_a_person(context, &evidence.build_translator().examples(SUGGESTIONS)),
    };
    Ok(Proposal::Cannot { reason, hint: Some(hint) })
}

/// Each row that refutes an assumption joins the evidence, until a translation's assumptions hold.
async fn translate_and_verify(
    evidence: &mut Evidence<'_>,
    question: &str,
) -> Result<Proposal, Rejection> {
    let mut retranslation_count = 0;
    loop {
        let (proposal, assumptions) = evidence.build_translator().compile(question);
        let Some((refuted, value)) = evidence.find_counterexample(&assumptions).await? else {
            return Ok(proposal);
        };
        let is_new_value = evidence.add_value(refuted.table, refuted.column, &value);
        if !is_new_value || retranslation_count == MAX_RETRANSLATIONS {
            return Ok(Proposal::Cannot { reason: refuted.decline_reason.clone(), hint: None });
        }
        retranslation_count += 1;
    }
}

async fn hint_for_a_model(context: &RequestContext, question: &str) -> String {
    let tools = SchemaTools::new(context);
    let schema =
        tools.describe_for_prompt(&tools.rank_tables(question, TABLES_SHOWN_TO_A_MODEL)).await;
    format!(
        "write the SQL yourself and call run_query. These tables fit the question:\n{}",
        schema.text()
    )
}

fn hint_for_a_person(context: &RequestContext, examples: &[String]) -> String {
    let quoted: Vec<String> = examples.iter().map(|question| format!("\"{question}\"")).collect();
    let suggestion = match quoted.is_empty() {
        true => "no model is set up".to_owned(),
        false => format!(
            "no model is set up, so only plain questions are answered, such as {}",
            quoted.join(" or ")
        ),
    };
    // A product's customer can change no setting.
    if !context.principal().is_local {
        return suggestion;
    }
    format!(
        "{suggestion}. To teach askql a word, add it to the source's synonyms. To ask anything, set \
         ANTHROPIC_API_KEY or OPENAI_API_KEY, or OPENAI_BASE_URL for a local model"
    )
}

/// Up to `limit` questions about this source that are answered with no model.
pub async fn suggest_questions(context: &RequestContext, limit: usize) -> Vec<String> {
    let tables = select_tables(context, "");
    let mut evidence = Evidence::new(context, &tables);
    // A table that cannot be read only yields fewer examples.
    evidence.load_profiles(&tables, Priority::Optional).await;
    evidence.build_translator().examples(limit)
}

fn select_tables(context: &RequestContext, question: &str) -> Vec<TableId> {
    let catalog = context.catalog();
    if catalog.listed().nth(MAX_TABLES).is_none() {
        return catalog.listed().map(|table| table.id).collect();
    }
    let mut tables = SchemaTools::new(context).rank_tables(question, RANKED_TABLES);
    let mut visited = 0;
    while let Some(&id) = tables.get(visited) {
        for link in catalog[id].links.iter().chain(context.index().inferred_links(id)) {
            if tables.len() < MAX_TABLES && !tables.contains(&link.parent) {
                tables.push(link.parent);
            }
        }
        visited += 1;
    }
    tables
}
