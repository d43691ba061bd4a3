//! Tells the clients that asked when a schema changes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::Error;
use super::message::{Id, Request};
use super::reply::{Reply, Responder};
use super::resources::Location;
use super::revision::Era;
use crate::serve::json;

const MAX_SUBSCRIPTIONS: usize = 64;
const MAX_URIS: usize = 256;
const MAX_URI_BYTES: usize = 1024;

/// What a client wants to hear of. The tools and the prompt never change, so they are not offered.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    resource_subscriptions: BTreeSet<String>,
}

impl Filter {
    /// Whether `uri` is now watched. It need not exist: a schema may be created later.
    fn watch(&mut self, uri: &str) -> bool {
        let uris = &mut self.resource_subscriptions;
        if uris.len() < MAX_URIS && uri.len() <= MAX_URI_BYTES && Location::of(uri).is_some() {
            uris.insert(uri.to_owned());
        }
        uris.contains(uri)
    }

    fn notifications(&self, subscription: Option<&Id>) -> Vec<Vec<u8>> {
        let listed = self.resources_list_changed.then(|| ("resources/list_changed", json!({})));
        let updated = |uri| ("resources/updated", json!({"uri": uri}));
        let changes = listed.into_iter().chain(self.resource_subscriptions.iter().map(updated));
        changes.map(|(topic, params)| notification(topic, params, subscription)).collect()
    }
}

fn notification(topic: &str, mut params: Value, subscription: Option<&Id>) -> Vec<u8> {
    if let Some(id) = subscription {
        params["_meta"] = json!({"io.modelcontextprotocol/subscriptionId": id});
    }
    let method = format!("notifications/{topic}");
    json::write(&json!({"jsonrpc": "2.0", "method": method, "params": params}), 256)
}

/// An open `subscriptions/listen` request.
pub struct Subscription {
    id: Id,
    filter: Filter,
}

impl Subscription {
    /// The subscription that `request` opens, if it is a request of that kind.
    pub fn opened_by(request: &Request) -> Option<Self> {
        if request.method != "subscriptions/listen" {
            return None;
        }
        let mut filter = Filter::default();
        if let Some(wanted) = &request.params.notifications {
            filter.resources_list_changed = wanted.resources_list_changed;
            for uri in &wanted.resource_subscriptions {
                filter.watch(uri);
            }
        }
        Some(Self { id: request.id.clone(), filter })
    }

    /// The first message, which says how much of the filter is honoured.
    pub fn acknowledgement(&self) -> Vec<u8> {
        let params = json!({"notifications": self.filter});
        notification("subscriptions/acknowledged", params, Some(&self.id))
    }

    /// What to send when a schema has changed.
    pub fn notifications(&self) -> Vec<Vec<u8>> {
        self.filter.notifications(Some(&self.id))
    }

    /// The last message, when it is the server that ends the subscription.
    pub fn farewell(&self) -> Vec<u8> {
        Responder { id: &self.id, era: Era::Stateless }.end_of_subscription().text
    }
}

/// Everything that the one client on the standard streams has subscribed to, in either era.
#[derive(Default)]
pub struct Subscribers {
    listening: Vec<Subscription>,
    after_handshake: Filter,
}

impl Subscribers {
    /// Takes note of `request`, and gives the message to send if nothing more is to be done.
    pub fn handle(&mut self, request: &Request, era: Era) -> Option<Reply> {
        let outcome = match (request.method.as_str(), era) {
            ("resources/subscribe", Era::Handshake) => self.subscribe(request),
            ("resources/unsubscribe", Era::Handshake) => self.unsubscribe(request),
            // That era has no way to ask for list changes, so they go to whoever holds a list.
            ("resources/list", Era::Handshake) => {
                self.after_handshake.resources_list_changed = true;
                return None;
            }
            _ => self.listen(Subscription::opened_by(request)?),
        };
        Some(outcome.unwrap_or_else(|error| Reply::error(Some(&request.id), error)))
    }

    pub fn cancel(&mut self, id: &Id) {
        self.listening.retain(|subscription| subscription.id != *id);
    }

    pub fn notifications(&self) -> Vec<Vec<u8>> {
        let mut messages = self.after_handshake.notifications(None);
        messages.extend(self.listening.iter().flat_map(Subscription::notifications));
        messages
    }

    pub fn farewells(&self) -> Vec<Vec<u8>> {
        self.listening.iter().map(Subscription::farewell).collect()
    }

    fn subscribe(&mut self, request: &Request) -> Result<Reply, Error> {
        let uri = request.params.uri()?;
        if !self.after_handshake.watch(uri) {
            return Err(Error::resource_not_found(Era::Handshake, uri));
        }
        Ok(Responder { id: &request.id, era: Era::Handshake }.result(()))
    }

    fn unsubscribe(&mut self, request: &Request) -> Result<Reply, Error> {
        self.after_handshake.resource_subscriptions.remove(request.params.uri()?);
        Ok(Responder { id: &request.id, era: Era::Handshake }.result(()))
    }

    fn listen(&mut self, subscription: Subscription) -> Result<Reply, Error> {
        if self.listening.len() >= MAX_SUBSCRIPTIONS {
            return Err(Error::too_many_subscriptions());
        }
        let text = subscription.acknowledgement();
        self.listening.push(subscription);
        Ok(Reply { text, error: None, answer: None })
    }
}
