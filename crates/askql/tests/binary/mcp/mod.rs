//! MCP on the standard streams.

mod features;
mod messages;
mod sdk;
#[cfg(unix)]
mod subscriptions;
