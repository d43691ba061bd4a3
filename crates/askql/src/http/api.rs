//! The JSON API, which `openapi.json` describes.

use std::sync::Arc;

use askql_service::ask::suggest_questions;
use askql_service::{Answer, Budget, Principal, Rejection, SchemaTools};
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use serde_json::json;

use super::App;
use super::auth::Caller;
use super::response::{Problem, with_answer, with_json, with_json_text};
use crate::serve::arguments::{Query, Question, given};

pub async fn query(
    State(app): State<Arc<App>>,
    Caller(principal): Caller,
    body: Body,
) -> Result<Response, Problem> {
    let body = app.bodies.read(body).await?;
    let answer = body.json::<Query>()?.answer(&app.service, &principal).await;
    Ok(answered(&app, &answer))
}

pub async fn ask(
    State(app): State<Arc<App>>,
    Caller(principal): Caller,
    body: Body,
) -> Result<Response, Problem> {
    let body = app.bodies.read(body).await?;
    let answer = body.json::<Question>()?.answer(&app.service, &principal, false).await;
    Ok(answered(&app, &answer))
}

fn answered(app: &App, answer: &Answer) -> Response {
    app.metrics.record_answer(answer);
    with_answer(answer)
}

pub async fn schema(
    State(app): State<Arc<App>>,
    Caller(principal): Caller,
    uri: Uri,
) -> Result<Response, Problem> {
    let wanted = SchemaParameters::read(uri.query().unwrap_or_default())?;
    Ok(wanted.show(&app, &principal).await.unwrap_or_else(|rejection| {
        answered(&app, &app.service.refusal(&principal, given(&wanted.source), rejection))
    }))
}

#[derive(Default)]
struct SchemaParameters {
    source: Option<String>,
    search: Option<String>,
    limit: Option<usize>,
    tables: Vec<String>,
}

impl SchemaParameters {
    fn read(query: &str) -> Result<Self, Problem> {
        let mut wanted = Self::default();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match &*name {
                "source" => wanted.source = Some(value.into_owned()),
                "search" => wanted.search = Some(value.into_owned()),
                "tables" if !value.is_empty() => wanted.tables.push(value.into_owned()),
                "limit" => {
                    let not_a_count = |_| Problem::bad_request("limit must be a whole number");
                    wanted.limit = Some(value.parse().map_err(not_a_count)?);
                }
                _ => {}
            }
        }
        if given(&wanted.search).is_some() && !wanted.tables.is_empty() {
            return Err(Problem::bad_request("give search or tables, not both"));
        }
        Ok(wanted)
    }

    async fn show(&self, app: &App, principal: &Principal) -> Result<Response, Rejection> {
        let context = app.service.open_request(principal, given(&self.source)).await?;
        let tools = SchemaTools::new(&context);
        let schema = match given(&self.search) {
            None => tools.describe_within(&self.tables, Budget::UNLIMITED).await?,
            search => tools.list_tables(search, self.limit).await,
        };
        Ok(with_json(StatusCode::OK, &schema))
    }
}

/// Who the caller is and what it may ask. No database is contacted.
pub async fn sources(State(app): State<Arc<App>>, Caller(principal): Caller) -> Response {
    let entry = |name| json!({"name": name, "examples": app.service.examples(&principal, name)});
    let sources: Vec<_> = app.service.source_names(&principal).into_iter().map(entry).collect();
    let user = (!principal.is_local).then_some(&principal.caller);
    with_json(
        StatusCode::OK,
        &json!({"sources": sources, "user": user, "tenant": principal.tenant}),
    )
}

/// Questions made from the caller's tables, for one that has few verified ones.
pub async fn examples(
    State(app): State<Arc<App>>,
    Caller(principal): Caller,
    uri: Uri,
) -> Response {
    const COUNT: usize = 6;
    let mut parameters = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let source = parameters.find(|(name, _)| name == "source").map(|(_, value)| value.into_owned());
    match app.service.open_request(&principal, given(&source)).await {
        Ok(context) => with_json(
            StatusCode::OK,
            &json!({"examples": suggest_questions(&context, COUNT).await}),
        ),
        Err(rejection) => {
            answered(&app, &app.service.refusal(&principal, given(&source), rejection))
        }
    }
}

pub async fn description() -> Response {
    with_json_text(StatusCode::OK, include_str!("openapi.json"))
}
