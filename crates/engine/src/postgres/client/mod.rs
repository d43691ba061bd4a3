//! The wire protocol: connecting, logging in, and running one read-only transaction at a time.

mod assertion;
mod channel_binding;
mod connect;
mod description;
mod failure;
mod fields;
mod login;
mod request;
mod session;
mod wire;

pub(super) use assertion::Assertion;
pub(super) use connect::Link;
pub(super) use description::{FieldDescription, describe_fields};
use failure::Failure;
pub(super) use fields::Fields;
pub(super) use session::{Session, Sink, Transaction};
