//! What a caller may say, as a tool's arguments or as a request's body.
//!
//! Other members are ignored, since some hosts add their own. None of them can name a tenant.

use askql_service::{Answer, AskRequest, Principal, QueryRequest, Service, Turn};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Query {
    sql: String,
    question: Option<String>,
    source: Option<String>,
}

impl Query {
    pub async fn answer(&self, service: &Service, principal: &Principal) -> Answer {
        let (question, source) = (given(&self.question), given(&self.source));
        service.query(principal, QueryRequest { sql: &self.sql, question, source }).await
    }
}

#[derive(Deserialize)]
pub struct Question {
    question: String,
    history: Option<Vec<Turn>>,
    source: Option<String>,
}

impl Question {
    pub async fn answer(
        &self,
        service: &Service,
        principal: &Principal,
        caller_is_model: bool,
    ) -> Answer {
        let request = AskRequest {
            question: &self.question,
            history: self.history.as_deref().unwrap_or_default(),
            source: given(&self.source),
            caller_is_model,
        };
        // Boxed, or every lookup would carry room for the state of a model call.
        Box::pin(service.ask(principal, request)).await
    }
}

/// Models and forms fill an optional argument with a blank rather than leave it out.
pub fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.trim().is_empty())
}
