//! `askql serve --http`.

mod api;
mod credentials;
#[cfg(unix)]
mod example;
mod identity_provider;
mod limits;
mod mcp;

/// Tenant acme has four orders in the shop, and globex two.
const COUNT: &str = "SELECT count(*) FROM orders";
