//! Reads table sizes, column values and sample rows, through the guard and under the caller's policy.

mod batch;
mod columns;
mod profiles;
mod samples;
mod sizes;
mod values;

pub(crate) use self::batch::{Priority, describe_probe_failure};
pub(crate) use self::columns::read_cell;
use crate::executor::Executor;
use crate::request::RequestContext;

/// The data statistics that one request may see.
#[derive(Clone, Copy)]
pub struct Profiler<'a> {
    context: &'a RequestContext,
    executor: Executor<'a>,
}

impl<'a> Profiler<'a> {
    pub fn new(context: &'a RequestContext) -> Self {
        Self { context, executor: Executor::new(context) }
    }
}
