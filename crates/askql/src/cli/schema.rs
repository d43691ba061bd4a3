//! `schema`.

use askql_service::{Answer, Budget, Rejection, SEARCH_LIMIT, SchemaReply, SchemaTools, Service};

use super::arguments::{Format, Schema};
use super::output::{self, cell};
use super::{Outcome, Status, answers};

pub async fn show(service: &Service, arguments: &Schema, format: Format) -> Outcome {
    let reply = match describe(service, arguments).await {
        Ok(reply) => reply,
        Err(rejection) => {
            let source = service
                .source_names(&service.local_principal())
                .first()
                .copied()
                .unwrap_or_default();
            return answers::print(&Answer::from(rejection).about(source, None), format);
        }
    };
    match format {
        Format::Table => output::lines([reply.text()])?,
        Format::Json => output::json(&reply)?,
        Format::Jsonl => reply.tables.iter().try_for_each(output::json)?,
        Format::Csv => {
            let columns = reply.tables.iter().flat_map(|table| {
                table.columns.iter().flatten().map(move |column| (table, column))
            });
            let rows = columns.map(|(table, column)| {
                [
                    Some(&table.name),
                    Some(&column.name),
                    Some(&column.type_name),
                    column.comment.as_ref(),
                ]
                .map(cell)
                .to_vec()
            });
            output::rows(
                format,
                &["table", "column", "type", "comment"],
                &rows.collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(Status::Done)
}

async fn describe(service: &Service, arguments: &Schema) -> Result<SchemaReply, Rejection> {
    let context = service.open_request(&service.local_principal(), None).await?;
    let tools = SchemaTools::new(&context);
    match &arguments.search {
        Some(text) => Ok(tools
            .describe_for_prompt(&tools.rank_tables(text, arguments.limit.unwrap_or(SEARCH_LIMIT)))
            .await),
        None => tools.describe_within(&arguments.tables, Budget::UNLIMITED).await,
    }
}
