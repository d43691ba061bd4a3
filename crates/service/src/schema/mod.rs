//! The schema as one caller is shown it. Whatever comes from rows is read through the guard, under
//! that caller's policy.

mod names;

use askql_catalog::TableId;
use askql_context::{Budget, Detail, Question, SchemaReply};
use askql_guard::Rejection;

use crate::profiler::{Priority, Profiler};
use crate::request::RequestContext;

/// How many tables a search gives unless told otherwise.
pub const SEARCH_LIMIT: usize = 15;
/// The most tables that one listing reads for their sizes.
const MAX_COUNTED: usize = 50;

/// Lists, searches and describes the tables that one request may see.
#[derive(Clone, Copy)]
pub struct SchemaTools<'a> {
    context: &'a RequestContext,
    profiler: Profiler<'a>,
}

impl<'a> SchemaTools<'a> {
    pub fn new(context: &'a RequestContext) -> Self {
        Self { context, profiler: Profiler::new(context) }
    }

    /// Every table, with the names and types of its columns. It reads no rows.
    pub async fn list_schema(&self) -> SchemaReply {
        self.build_reply(&self.list_table_ids(), Detail::Columns, Budget::REPLY)
    }

    /// Tables with their comments and sizes: all of them, or the best for `search`, best first.
    pub async fn list_tables(&self, search: Option<&str>, limit: Option<usize>) -> SchemaReply {
        let search = search.filter(|text| !text.trim().is_empty());
        let tables = match search {
            Some(text) => self.rank_tables(text, limit.unwrap_or(SEARCH_LIMIT)),
            None => self.list_table_ids().into_iter().take(limit.unwrap_or(usize::MAX)).collect(),
        };
        let mut reply = self.build_reply(&tables, Detail::Summary, Budget::REPLY);
        // A search never waits for the database.
        if search.is_none() {
            let has_no_size = reply.tables.iter().filter(|table| table.rows.is_none());
            let counted: Vec<_> = has_no_size.take(MAX_COUNTED).map(|table| table.id).collect();
            let results = self.profiler.read_profiles(&counted, Priority::Optional).await;
            report_failures(&mut reply, results);
        }
        let cache = self.context.cache();
        let known = reply.ids().into_iter().map(|id| cache.profiles.get(id).unwrap_or_default());
        reply.add_data(known, |table, profile| table.add_profile(&profile));
        reply
    }

    /// Keys, comments and common values: of the named tables with sample rows, or else of all.
    pub async fn describe(&self, tables: &[String]) -> Result<SchemaReply, Rejection> {
        self.describe_within(tables, Budget::REPLY).await
    }

    /// [`describe`](Self::describe) with another budget, for a reader that is not a model.
    pub async fn describe_within(
        &self,
        tables: &[String],
        budget: Budget,
    ) -> Result<SchemaReply, Rejection> {
        if tables.is_empty() {
            return Ok(self.describe_with_profiles(&self.list_table_ids(), budget).await);
        }
        let (context, ids) = names::resolve_with_refresh(self.context, tables).await?;
        Ok(SchemaTools::new(&context).describe_with_samples(&ids, budget).await)
    }

    /// One schema's tables with sample rows; the default schema's for `None`.
    ///
    /// It is `None` for a schema in which the caller can see nothing.
    pub async fn describe_schema(&self, schema: Option<&str>) -> Option<SchemaReply> {
        let catalog = self.context.catalog();
        let schema = schema.unwrap_or(catalog.default_schema());
        let inside = catalog.listed().filter(|table| names::schema_of(catalog, table) == schema);
        let tables: Vec<TableId> = inside.map(|table| table.id).collect();
        if tables.is_empty() && schema != catalog.default_schema() {
            return None;
        }
        Some(self.describe_with_samples(&tables, Budget::REPLY).await)
    }

    /// The schemas in which the caller can see a table, sorted.
    pub fn list_schema_names(&self) -> Vec<String> {
        let catalog = self.context.catalog();
        let names = catalog.listed().map(|table| names::schema_of(catalog, table));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The `limit` tables that `question` most likely needs, best first. It reads no rows, but uses
    /// the values that this caller's earlier calls have gathered.
    pub fn rank_tables(&self, question: &str, limit: usize) -> Vec<TableId> {
        let asked = Question::new(question);
        let synonyms =
            self.context.settings().synonyms.iter().filter(|(word, _)| asked.mentions(word));
        let text =
            synonyms.fold(question.to_owned(), |text, (_, meaning)| format!("{meaning}, {text}"));
        self.context.index().rank(
            &text,
            limit,
            &self.context.cache().profiles.find_mentioned_tables(&asked),
        )
    }

    /// The tables to show a model that must answer `question`.
    ///
    /// A schema that fits in one reply is given whole and the same for every question, so that a
    /// provider can cache it.
    pub async fn describe_for_question(&self, question: &str) -> SchemaReply {
        let all = self.list_table_ids();
        if self.build_reply(&all, Detail::Full(self.context.index()), Budget::REPLY).tables.len()
            == all.len()
        {
            return self.describe_for_prompt(&all).await;
        }
        let ranked = self.rank_tables(question, all.len());
        let mut reply = self.describe_for_prompt(&ranked[..ranked.len().min(SEARCH_LIMIT)]).await;
        reply.name_the_rest(self.context.catalog(), &ranked, Budget::REPLY);
        reply
    }

    /// These tables as a prompt shows them: with an example of each text column, and no sample rows.
    pub async fn describe_for_prompt(&self, tables: &[TableId]) -> SchemaReply {
        let mut reply = self.build_reply(tables, Detail::Full(self.context.index()), Budget::REPLY);
        let results = self.profiler.read_profiles(&reply.ids(), Priority::Optional).await;
        let profiles = report_failures(&mut reply, results);
        reply.add_data(&profiles, |table, profile| table.add_profile(profile));
        reply.add_data(&profiles, |table, profile| table.add_examples(profile));
        reply
    }

    async fn describe_with_profiles(&self, tables: &[TableId], budget: Budget) -> SchemaReply {
        let mut reply = self.build_reply(tables, Detail::Full(self.context.index()), budget);
        let results = self.profiler.read_profiles(&reply.ids(), Priority::Optional).await;
        let profiles = report_failures(&mut reply, results);
        reply.add_data(&profiles, |table, profile| table.add_profile(profile));
        reply
    }

    async fn describe_with_samples(&self, tables: &[TableId], budget: Budget) -> SchemaReply {
        let mut reply = self.describe_with_profiles(tables, budget).await;
        let results = self.profiler.read_samples(&reply.ids(), Priority::Optional).await;
        let samples = report_failures(&mut reply, results);
        reply.add_data(samples, |table, rows| table.sample_rows = rows);
        reply
    }

    fn build_reply(&self, tables: &[TableId], detail: Detail, budget: Budget) -> SchemaReply {
        SchemaReply::new(self.context.catalog(), tables, detail, budget)
    }

    fn list_table_ids(&self) -> Vec<TableId> {
        self.context.catalog().listed().map(|table| table.id).collect()
    }
}

/// Notes the first failure in the reply's `notice`, and substitutes an empty value for each.
fn report_failures<T: Default>(
    reply: &mut SchemaReply,
    results: Vec<Result<T, Rejection>>,
) -> Vec<T> {
    const PREFIX: &str = "Some sizes, values or sample rows are missing:";
    let failure = results.iter().find_map(|result| result.as_ref().err());
    let is_reported = reply.notice.as_ref().is_some_and(|notice| notice.contains(PREFIX));
    if let Some(failure) = failure.filter(|_| !is_reported) {
        let earlier = reply.notice.take().map_or(String::new(), |notice| notice + " ");
        reply.notice = Some(format!("{earlier}{PREFIX} {}.", failure.reason));
    }
    results.into_iter().map(Result::unwrap_or_default).collect()
}
