//! A model that plays a script, and remembers what it was sent.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use askql_service::Service;
use askql_service::model::{Completing, Completion, Ending, Model, ModelError, Prompt, Tokens};

/// A step at which the provider fails.
pub const FAULT: &str = "<fault>";
/// A step at which the model never replies.
pub const SILENCE: &str = "<silence>";
/// Ends a step whose reply is cut off.
pub const CUT: &str = "<cut>";

pub struct Scripted {
    replies: Vec<String>,
    prompts: Mutex<Vec<Prompt>>,
}

/// `service` with a model that gives these replies in turn, and then repeats the last.
pub fn scripted(service: &Service, replies: &[&str]) -> (Service, Arc<Scripted>) {
    let replies = replies.iter().map(ToString::to_string).collect();
    let model = Arc::new(Scripted { replies, prompts: Mutex::default() });
    (service.clone().with_model(model.clone()), model)
}

impl Scripted {
    pub fn calls(&self) -> usize {
        self.prompts.lock().unwrap().len()
    }

    /// All the text of the latest prompt, which holds that of its conversation's earlier ones.
    pub fn was_sent(&self) -> String {
        let prompt = self.prompts.lock().unwrap().last().unwrap().clone();
        prompt.messages.into_iter().fold(prompt.system, |text, turn| text + "\n" + &turn.content)
    }

    /// The end of the latest prompt.
    pub fn was_last_told(&self) -> String {
        self.prompts.lock().unwrap().last().unwrap().messages.last().unwrap().content.clone()
    }
}

impl Model for Scripted {
    fn backend(&self) -> &str {
        "scripted"
    }

    fn complete<'a>(&'a self, prompt: &'a Prompt, _: Instant) -> Completing<'a> {
        let reply = &self.replies[self.calls().min(self.replies.len() - 1)];
        self.prompts.lock().unwrap().push(prompt.clone());
        Box::pin(async move {
            let (text, ending) = match reply.strip_suffix(CUT) {
                Some(start) => (start, Ending::CutOff),
                None => (reply.as_str(), Ending::Finished),
            };
            match text {
                FAULT => Err(ModelError::new("the provider is down")),
                SILENCE => std::future::pending().await,
                _ => Ok(Completion {
                    text: text.into(),
                    ending,
                    tokens: Tokens { input: 100, output: 10 },
                }),
            }
        })
    }
}
