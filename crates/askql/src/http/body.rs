//! Reads request bodies, within bounds on size, time and the memory of all of them together.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::response::Problem;
use crate::serve::json::{self, MAX_MESSAGE_BYTES};

/// Bodies past this size take turns, so that a thousand connections cannot hold 4 MiB each.
const LARGE_BYTES: usize = 64 << 10;
const MAX_LARGE_BODIES: usize = 8;

pub struct BodyReader {
    patience: Duration,
    large: Semaphore,
}

/// A whole body. Keep it until the reply is ready, since its turn covers what was parsed from it.
pub struct Received<'a> {
    pub bytes: Vec<u8>,
    turn: Option<SemaphorePermit<'a>>,
}

impl BodyReader {
    pub fn new(patience: Duration) -> Self {
        Self { patience, large: Semaphore::new(MAX_LARGE_BODIES) }
    }

    pub async fn read(&self, body: Body) -> Result<Received<'_>, Problem> {
        let late = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time");
        tokio::time::timeout(self.patience, self.collect(body)).await.map_err(late)?
    }

    async fn collect(&self, body: Body) -> Result<Received<'_>, Problem> {
        let too_large = || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, json::TOO_LARGE);
        if body.size_hint().lower() > MAX_MESSAGE_BYTES as u64 {
            return Err(too_large());
        }
        let mut received = Received { bytes: Vec::new(), turn: None };
        let mut chunks = body.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Problem::bad_request("the body is broken off"))?;
            let length = received.bytes.len() + chunk.len();
            if length > MAX_MESSAGE_BYTES {
                return Err(too_large());
            }
            if length > LARGE_BYTES && received.turn.is_none() {
                received.turn = self.large.acquire().await.ok();
            }
            received.bytes.extend_from_slice(&chunk);
        }
        Ok(received)
    }
}

impl Received<'_> {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        if json::is_too_deep(&self.bytes) {
            return Err(Problem::bad_request(json::TOO_DEEP));
        }
        json::read_object(&self.bytes)
            .map_err(|fault| Problem::bad_request(&format!("invalid body: {fault}")))
    }
}
