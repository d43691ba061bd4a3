//! Help for the operator: writing a first configuration, and checking one.

mod doctor;
mod draft;
mod hosts;
mod inheritance;
mod init;
mod keys;
mod membership;
mod names;
mod ownership;
mod paths;
mod role;
mod secrets;
mod tenant_column;
mod trial;

pub use self::doctor::{Finding, Level, run_doctor};
pub use self::hosts::HostSnippet;
pub use self::init::{InitError, Started, init};
use self::secrets::secret_columns;
