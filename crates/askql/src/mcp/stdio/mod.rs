//! MCP on the standard streams: one message a line, with requests answered concurrently.

mod calls;
mod lines;
mod streams;

use std::io;
use std::pin::pin;
use std::sync::Arc;

use askql_service::{Principal, Service};
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use self::calls::Calls;
use self::lines::{Line, Lines};
use self::streams::{Input, Output};
use super::subscription::Subscribers;
use super::{Era, Message, Reply, Request, Server, Transport};
use crate::serve::Phase;

/// Serves the local operator until the input ends or the server is stopped.
pub async fn run(service: Service, phases: watch::Receiver<Phase>) -> io::Result<()> {
    let (input, output, _restore) = streams::open()?;
    let principal = Arc::new(service.local_principal());
    let mut session = Session {
        server: Arc::new(Server::new(service, Transport::Stdio)),
        principal,
        output,
        calls: Calls::default(),
        subscribers: Subscribers::default(),
    };
    let outcome = tokio::select! {
        biased;
        outcome = session.run(Lines::new(input), phases.clone()) => outcome,
        () = Phase::Aborting.reached(phases) => Ok(()),
    };
    session.calls.cancel_all().await;
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

struct Session {
    server: Arc<Server>,
    principal: Arc<Principal>,
    output: Output,
    calls: Calls,
    subscribers: Subscribers,
}

impl Session {
    async fn run(
        &mut self,
        mut lines: Lines<Input>,
        phases: watch::Receiver<Phase>,
    ) -> io::Result<()> {
        let mut draining = pin!(Phase::Draining.reached(phases));
        let mut changes = self.server.service.schema_changes();
        loop {
            tokio::select! {
                biased;
                reply = self.calls.finish_one(), if !self.calls.is_empty() => {
                    self.reply(reply).await?;
                }
                () = &mut draining => break,
                line = lines.next(), if self.calls.has_room() => {
                    let Some(line) = line? else { break };
                    let reply = self.receive(line);
                    self.reply(reply).await?;
                }
                Ok(()) = changes.changed() => {
                    self.send(self.subscribers.notifications()).await?;
                }
            }
        }
        while !self.calls.is_empty() {
            let reply = self.calls.finish_one().await;
            self.reply(reply).await?;
        }
        self.send(self.subscribers.farewells()).await
    }

    /// Takes in one line, and gives the reply if it is ready at once.
    fn receive(&mut self, line: Line) -> Option<Reply> {
        let text = match line {
            Line::TooLarge(outline) => return Some(Message::too_large(&outline)),
            Line::Whole(text) if text.trim_ascii().is_empty() => return None,
            Line::Whole(text) => text,
        };
        match Message::read(&text) {
            Ok(Message::Request(request)) => self.start(request, text.len()),
            Ok(Message::Cancellation(id)) => {
                self.calls.cancel(&id);
                self.subscribers.cancel(&id);
                None
            }
            Ok(Message::Ignored) => None,
            Err(reply) => Some(reply),
        }
    }

    fn start(&mut self, request: Box<Request>, bytes: usize) -> Option<Reply> {
        let era = match Era::of(&request, None) {
            Ok(era) => era,
            Err(error) => return Some(Reply::error(Some(&request.id), error)),
        };
        if let Some(reply) = self.subscribers.handle(&request, era) {
            return Some(reply);
        }
        let (server, principal) = (self.server.clone(), self.principal.clone());
        self.calls.start(request.id.clone(), bytes, async move {
            server.answer(&principal, &request, era).await
        });
        None
    }

    async fn reply(&mut self, reply: Option<Reply>) -> io::Result<()> {
        match reply {
            Some(reply) => self.send([reply.text]).await,
            None => Ok(()),
        }
    }

    async fn send(&mut self, messages: impl IntoIterator<Item = Vec<u8>>) -> io::Result<()> {
        for mut message in messages {
            message.push(b'\n');
            self.output.write_all(&message).await?;
        }
        self.output.flush().await
    }
}
