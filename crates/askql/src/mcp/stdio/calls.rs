//! The requests that are being answered.

use std::collections::HashMap;

use tokio::task::{self, AbortHandle, JoinSet};

use crate::mcp::{Error, ErrorKind, Id, Reply};

const MAX_CALLS: usize = 64;
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Calls {
    tasks: JoinSet<Reply>,
    running: HashMap<task::Id, Call>,
}

struct Call {
    id: Id,
    bytes: usize,
    handle: AbortHandle,
}

impl Calls {
    /// Whether another request may be read. Until then, the client's writes wait in the pipe.
    pub fn has_room(&self) -> bool {
        self.running.len() < MAX_CALLS
            && self.running.values().map(|call| call.bytes).sum::<usize>() < MAX_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Starts to answer a request whose message took `bytes`.
    pub fn start<F>(&mut self, id: Id, bytes: usize, answer: F)
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let handle = self.tasks.spawn(Box::pin(answer));
        self.running.insert(handle.id(), Call { id, bytes, handle });
    }

    /// Drops the work for a request, which stops its query in the engine. It gets no reply.
    pub fn cancel(&mut self, id: &Id) {
        for (_, call) in self.running.extract_if(|_, call| call.id == *id) {
            call.handle.abort();
        }
    }

    /// Waits for a call to end, and gives its reply unless it was cancelled.
    pub async fn finish_one(&mut self) -> Option<Reply> {
        match self.tasks.join_next_with_id().await? {
            Ok((task, reply)) => self.running.remove(&task).map(|_| reply),
            Err(failure) => self.running.remove(&failure.id()).map(|call| {
                Reply::error(Some(&call.id), Error::new(ErrorKind::Internal, "Internal error"))
            }),
        }
    }

    pub async fn cancel_all(&mut self) {
        self.tasks.shutdown().await;
    }
}
