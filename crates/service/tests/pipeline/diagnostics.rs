//! The events and spans that an embedder's `tracing` subscriber receives.

use std::cell::RefCell;
use std::fmt::{Debug, Write};

use askql_service::AskRequest;
use askql_testbed::Database;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use crate::harness::{PLAIN, serve};

thread_local! {
    /// The fields of each event's span and of the event. Other tests run on other threads.
    static EVENTS: RefCell<Vec<(String, String)>> = const { RefCell::new(Vec::new()) };
}

struct Recorder;

fn write_fields(output: &mut String) -> impl FnMut(&Field, &dyn Debug) {
    |field, value| write!(output, "{field}={value:?};").unwrap()
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = String::new();
        attributes.record(&mut write_fields(&mut fields));
        context.span(id).unwrap().extensions_mut().insert(fields);
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let span = context.event_span(event);
        let span_fields = span.and_then(|span| span.extensions().get::<String>().cloned());
        let mut fields = String::new();
        event.record(&mut write_fields(&mut fields));
        EVENTS.with_borrow_mut(|events| events.push((span_fields.unwrap_or_default(), fields)));
    }
}

#[tokio::test]
async fn an_event_is_emitted_in_a_span_with_the_id_of_its_request() {
    // A thread's own subscriber can miss a callsite that another thread registers first.
    tracing_subscriber::registry().with(Recorder).init();
    tracing::callsite::rebuild_interest_cache();
    let database = Database::sqlite();
    database.execute("CREATE TABLE staff (id int, salary int); CREATE TABLE news (id int)");
    // Each service reports the misspelt rule when its first call loads the catalog.
    let config = format!("{PLAIN}hidden_columns = ['staff.salery']");
    let start_service = || serve(&database.url(), &config);
    let principal = start_service().local_principal();

    let context = start_service().open_request(&principal, None).await.unwrap();
    start_service().run("SELECT id FROM news").await;
    let request = AskRequest { question: "How many news?", ..AskRequest::default() };
    start_service().ask(&principal, request).await;

    let (mut spans, events): (Vec<_>, Vec<_>) = EVENTS.take().into_iter().unzip();
    for event in events {
        assert!(event.contains("staff.salery") && event.contains("source=\"shop\""), "{event}");
    }
    assert_eq!(spans[0], format!("request_id={};", context.id()));
    assert!(spans.iter().all(|span| span.starts_with("request_id=")), "{spans:?}");
    spans.dedup();
    assert_eq!(spans.len(), 3, "{spans:?}");
}
