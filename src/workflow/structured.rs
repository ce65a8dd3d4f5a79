//! A call whose answer must be JSON of a known shape.

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::Run;
use super::step::Called;
use crate::call::CallRequest;
use crate::context;
use crate::finding::find_json;

impl Run {
    /// Calls, and hands the reply's JSON object to `check`. A reply that fails it gets one request
    /// to repair it, with the fault named; after that, the step has failed.
    pub async fn call_for_json<T>(
        &self,
        label: &str,
        request: CallRequest,
        check: impl Fn(Value) -> Result<T>,
    ) -> Result<(T, Called)> {
        self.call_for_json_under(&self.journal_key(label, &request), label, request, check).await
    }

    async fn call_for_json_under<T>(
        &self,
        key: &str,
        label: &str,
        request: CallRequest,
        check: impl Fn(Value) -> Result<T>,
    ) -> Result<(T, Called)> {
        let first = self.call_under(key.to_owned(), label, request.clone()).await?;
        let fault = match read(&first, &check) {
            Ok(value) => return Ok((value, first)),
            Err(fault) => fault,
        };
        let prompt = format!(
            "Your last reply could not be used: {fault:#}\n\n\
             Send it again, corrected and complete, as one JSON object in the shape that was asked for, and nothing else."
        );
        let repair = again(&request, &first, "repair", prompt);
        let second = self.call_under(format!("{key} repair"), &format!("{label} (repair)"), repair).await?;
        match read(&second, &check) {
            Ok(value) => Ok((value, second)),
            Err(fault) => {
                // Or every resume would fail on the same two replies.
                [&first.key, &second.key].into_iter().try_for_each(|key| self.journal.forget(key))?;
                Err(anyhow!("{}'s reply was invalid, also after one repair: {fault:#}", second.outcome.seat))
            }
        }
    }

    /// Like [`Run::call_for_json`], but a failure offers retry, another tool or stop.
    pub async fn call_for_needed_json<T>(
        &self,
        label: &str,
        mut request: CallRequest,
        check: impl Fn(Value) -> Result<T>,
    ) -> Result<(T, Called)> {
        let key = self.journal_key(label, &request);
        loop {
            let error = match self.call_for_json_under(&key, label, request.clone(), &check).await {
                Ok(read) => return Ok(read),
                Err(error) => error,
            };
            self.recover(label, error, &mut request).await?;
        }
    }
}

/// A read-only request that has the seat of `earlier` say the same thing better.
pub fn again(request: &CallRequest, earlier: &Called, step: &str, prompt: String) -> CallRequest {
    CallRequest {
        seat: Some(earlier.outcome.seat.clone()),
        step: step.to_owned(),
        prompt,
        schema: request.schema.clone(),
        resume: vec![earlier.outcome.id.clone()],
        context: context::Request::none(),
        no_fallback: true,
        ..CallRequest::default()
    }
}

fn read<T>(called: &Called, check: &impl Fn(Value) -> Result<T>) -> Result<T> {
    let passing = find_json(&called.outcome.answer, |value| check(value.clone()).is_ok());
    match passing.or_else(|| find_json(&called.outcome.answer, Value::is_object)) {
        Some(scanned) if !scanned.cut_off => check(scanned.value),
        Some(_) => Err(anyhow!("it was cut off before the JSON ended; be briefer")),
        None => Err(anyhow!("it held no valid JSON object")),
    }
}
