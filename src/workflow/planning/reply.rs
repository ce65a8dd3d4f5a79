//! Calls whose outcome the journal keeps whole, so that a resumed run goes the same way whatever
//! retries, repairs and failures lay behind it.

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::CallRequest;
use crate::model::{CallId, Fault, Seat};
use crate::text::markdown::inert;
use crate::workflow::step::Called;
use crate::workflow::{Run, Words};

#[derive(Clone, Serialize, Deserialize)]
pub struct Replied<T> {
    pub value: T,
    pub seat: Seat,
    pub call: CallId,
}

/// A reply that the user can read as Markdown.
pub trait Readable {
    fn markdown(&self) -> String;
}

impl<T: Readable> Replied<T> {
    /// Also replaces the step's raw words in the live view.
    pub fn new(run: &Run, value: T, called: Called) -> Replied<T> {
        run.host.show_words(&called.step, Words::Instead(inert(value.markdown().trim())));
        Replied { value, seat: called.outcome.seat, call: called.outcome.id }
    }
}

/// A reply that the run cannot do without.
pub async fn needed<T: Readable>(
    run: &Run,
    label: &str,
    request: CallRequest,
    check: impl Fn(Value) -> Result<T>,
) -> Result<Replied<T>> {
    let (value, called) = Box::pin(run.call_for_needed_json(label, request, check)).await?;
    Ok(Replied::new(run, value, called))
}

/// Makes the calls at once. A reply that does not come is `None`, with a warning.
pub async fn from_each<T: Readable>(
    run: &Run,
    requests: Vec<(String, CallRequest)>,
    check: impl Fn(Value) -> Result<T>,
) -> Result<Vec<Option<Replied<T>>>> {
    let one = async |(label, request): (String, CallRequest)| match run
        .call_for_json(&label, request, &check)
        .await
    {
        Ok((value, called)) => Ok(Some(Replied::new(run, value, called))),
        Err(error) if Fault::of(&error) == Fault::Failed => {
            run.warn(&format!("{label} failed: {error:#}"));
            Ok(None)
        }
        Err(error) => Err(error),
    };
    let mut calls = Vec::new();
    for request in requests {
        calls.push(one(request));
    }
    futures_util::future::join_all(calls).await.into_iter().collect()
}

/// [`Run::once`] for work that makes calls. What was done before the resume is one line of the checklist.
pub fn phase<'a, T: Serialize + DeserializeOwned + Send + 'a>(
    run: &'a Run,
    name: &'a str,
    work: impl Future<Output = Result<T>> + Send + 'a,
) -> BoxFuture<'a, Result<T>> {
    // Each future that wraps another holds it twice, and unboxed these outgrow a thread's stack.
    let work = work.boxed();
    let recorded = async move {
        let mut is_new = false;
        let noting = async {
            is_new = true;
            let value = work.await?;
            Ok((value, run.results.lock().conversation.clone()))
        };
        let (value, conversation) = run.once(name, noting).await?;
        if !is_new {
            run.note(&format!("{name} (done earlier)"));
            run.results.lock().conversation = conversation;
        }
        Ok(value)
    };
    recorded.boxed()
}
