//! Gets one reply from a server: waits while it is busy, and leaves out what it refuses.

use std::time::Duration;

use reqwest::Response;
use tokio::time::{sleep, timeout};
use tracing::debug;

use super::dialect::{Ask, dialect};
use super::functions::Function;
use super::http::Client;
use super::quirks::{QuirkFile, Quirks};
use super::refusal::Refusal;
use super::stream::EventStream;
use super::transcript::{Round, Turn, as_one_prompt};
use super::written_calls::written_calls;
use crate::config::{Api, EndpointSettings};
use crate::model::Permission;
use crate::process::{Ending, blocking};
use crate::tool::event::Event;
use crate::tool::{Invocation, Reply, ToolError, ToolOutput, local};

const MOST_RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// Ollama, LM Studio, llama.cpp and vLLM take a schema beside functions, but then hold the model to
/// the schema from its first word, so that it can never call one. These tell them from other servers.
const GRAMMAR_PORTS: [u16; 2] = [11434, 1234];
const GRAMMAR_SERVERS: [&str; 2] = ["llama.cpp", "uvicorn"];

/// What the model may do in a reply.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Allowed,
    Forbidden,
    /// The request has no functions, and tells of the earlier rounds in plain text.
    Undeclared,
}

pub enum RequestError {
    /// The request does not fit the model's window. Holds the server's words.
    TooLong(String),
    Other(ToolError),
}

impl<E: Into<ToolError>> From<E> for RequestError {
    fn from(error: E) -> RequestError {
        RequestError::Other(error.into())
    }
}

pub struct Server<'a> {
    settings: &'a EndpointSettings,
    invocation: &'a Invocation<'a>,
    functions: &'static [Function],
    client: Client,
    key: Option<String>,
    file: QuirkFile,
    remembered: Quirks,
    quirks: Quirks,
    /// How often the server has refused without naming a part. Such guesses are not remembered.
    guesses: u8,
    received_bytes: u64,
}

impl<'a> Server<'a> {
    pub async fn new(
        settings: &'a EndpointSettings,
        invocation: &'a Invocation<'a>,
        functions: &'static [Function],
    ) -> Result<Server<'a>, ToolError> {
        let (key, headers) = super::credentials::read(invocation.tool, settings)?;
        let name = format!(
            "{:?} {} {:?}",
            settings.api, settings.base_url, invocation.model
        );
        let file = QuirkFile::new(invocation.state, &name);
        let to_load = file.clone();
        let mut remembered = blocking(move || Ok(to_load.load())).await?;
        // A write has no other way, and the user may have changed the server to allow it.
        remembered.no_functions &= invocation.permission != Permission::Write;
        Ok(Server {
            settings,
            invocation,
            functions,
            client: Client::new(&settings.base_url, headers)?,
            key,
            file,
            quirks: remembered.clone(),
            remembered,
            guesses: 0,
            received_bytes: 0,
        })
    }

    /// What becomes of `wanted` on this server.
    pub fn calls(&self, wanted: Calls) -> Calls {
        let is_off = self.functions.is_empty() || self.quirks.no_functions || self.guesses >= 2;
        let cannot_forbid = self.quirks.no_tool_choice || self.holds_schema_back();
        match wanted {
            _ if is_off => Calls::Undeclared,
            Calls::Forbidden if cannot_forbid => Calls::Undeclared,
            wanted => wanted,
        }
    }

    /// Whether a request with these calls has the reply's schema.
    pub fn sends_schema(&self, wanted: Calls) -> bool {
        self.has_schema() && (self.calls(wanted) == Calls::Undeclared || !self.holds_schema_back())
    }

    pub fn give_up_schema(&mut self) {
        self.quirks.no_schema = true;
    }

    fn has_schema(&self) -> bool {
        self.invocation.schema.is_some() && !self.quirks.no_schema && self.guesses.is_multiple_of(2)
    }

    fn holds_schema_back(&self) -> bool {
        let port = reqwest::Url::parse(&self.settings.base_url).ok();
        let is_known = port
            .and_then(|url| url.port())
            .is_some_and(|it| GRAMMAR_PORTS.contains(&it));
        let takes_both = self.settings.schema_with_functions.unwrap_or(!is_known);
        self.has_schema() && (self.quirks.no_schema_with_functions || !takes_both)
    }

    pub async fn ask(
        &mut self,
        rounds: &[Round],
        wanted: Calls,
        reply: &mut Reply<'_>,
    ) -> Result<Turn, RequestError> {
        let mut retries = 0;
        loop {
            let (api, request) = self.request(rounds, wanted)?;
            let outcome = match self.unless_silent(self.client.send(&request)).await?? {
                Ok(response) if self.would_never_call(&response, wanted) => {
                    self.quirks.no_schema_with_functions = true;
                    continue;
                }
                Ok(response) => self.receive(response, api, reply).await?,
                Err(refusal) => Err(refusal),
            };
            let has_functions = self.calls(wanted) != Calls::Undeclared;
            let refusal = match outcome {
                Ok(mut turn) => {
                    let may_hide_calls =
                        api == Api::OpenAi && has_functions && turn.calls.is_empty();
                    if may_hide_calls && let Some(calls) = written_calls(&turn.text, self.functions)
                    {
                        (turn.calls, turn.text) = (calls, String::new());
                    }
                    self.remember(rounds, reply).await?;
                    return Ok(turn);
                }
                Err(refusal) => refusal,
            };
            if has_functions && refusal.is_malformed_call() {
                return Ok(Turn {
                    has_malformed_call: true,
                    ..Turn::default()
                });
            }
            // With no round to lose, a server that is down is better told of at once.
            if refusal.is_lost_connection && rounds.is_empty() {
                return Err(refusal.error().into());
            }
            if refusal.is_overflow() {
                return Err(RequestError::TooLong(refusal.to_string()));
            }
            if let Some(quirks) = refusal.adapt(&request.body, &self.quirks) {
                debug!("asking again without a part that the server named");
                if quirks.no_functions && self.must_write() {
                    let cause = format!("cannot write, since it refuses functions: {refusal}");
                    return Err(ToolError::Failed(cause).into());
                }
                self.quirks = quirks;
            } else if !(refusal.blames_the_request() && self.guess()) {
                self.wait_to_retry(&refusal, retries, reply).await?;
                retries += 1;
            }
        }
    }

    fn must_write(&self) -> bool {
        self.invocation.permission == Permission::Write
    }

    /// Goes without the schema, then without the functions, then without both. `false` after that.
    fn guess(&mut self) -> bool {
        let has_schema = self.invocation.schema.is_some() && !self.quirks.no_schema;
        let has_functions =
            !self.functions.is_empty() && !self.quirks.no_functions && !self.must_write();
        let helps = [has_schema, has_functions, has_schema && has_functions];
        let next = (self.guesses + 1..=3).find(|guess| helps[usize::from(guess - 1)]);
        debug!(next, "refused for no named reason");
        next.map(|next| self.guesses = next).is_some()
    }

    fn request(
        &self,
        rounds: &[Round],
        wanted: Calls,
    ) -> anyhow::Result<(Api, super::dialect::Request)> {
        let (calls, invocation) = (self.calls(wanted), self.invocation);
        let api = match self.settings.api {
            Api::OpenAi if self.quirks.needs_responses => Api::Responses,
            api => api,
        };
        let told = (calls == Calls::Undeclared).then(|| as_one_prompt(invocation.prompt, rounds));
        let request = (dialect(api).request)(&Ask {
            api,
            base_url: &self.settings.base_url,
            key: self.key.as_deref(),
            model: invocation.model,
            max_output_tokens: self.settings.max_output_tokens,
            effort: invocation.effort.filter(|_| !self.refuses_effort()),
            schema: invocation.schema.filter(|_| self.sends_schema(wanted)),
            prompt: told.as_deref().unwrap_or(invocation.prompt),
            rounds: if told.is_some() { &[] } else { rounds },
            functions: if told.is_some() { &[] } else { self.functions },
            forbids_calls: calls == Calls::Forbidden,
            quirks: &self.quirks,
        })?;
        Ok((api, request))
    }

    fn refuses_effort(&self) -> bool {
        let efforts = &self.quirks.refused_efforts;
        efforts
            .iter()
            .any(|it| Some(&**it) == self.invocation.effort)
    }

    fn would_never_call(&self, response: &Response, wanted: Calls) -> bool {
        let name = response.headers().get("server");
        self.calls(wanted) == Calls::Allowed
            && self.sends_schema(wanted)
            && self.settings.schema_with_functions.is_none()
            && name.is_some_and(|name| GRAMMAR_SERVERS.iter().any(|it| name == it))
    }

    async fn receive(
        &mut self,
        mut response: Response,
        api: Api,
        reply: &mut Reply<'_>,
    ) -> Result<Result<Turn, Refusal>, ToolError> {
        let bounds = self.invocation.bounds;
        reply.take_answer();
        (reply.finished, reply.cut_off) = (false, false);
        let mut stream = EventStream::new(dialect(api), reply.usage);
        let mut is_broken = false;
        while let Some(chunk) = self.unless_silent(response.chunk()).await?.transpose() {
            // That is no fault if the whole reply had arrived.
            let Ok(chunk) = chunk else {
                is_broken = true;
                break;
            };
            self.received_bytes += chunk.len() as u64;
            if self.received_bytes > bounds.output_bytes {
                return Err(local::failure(Ending::TooMuchOutput, bounds, ""));
            }
            if stream.push(&chunk, reply).is_break() {
                break;
            }
        }
        let turn = stream.finish(reply);
        match (&turn.error, reply.failure.take()) {
            (Some(error), _) => Ok(Err(Refusal::in_json(None, error))),
            (None, Some(error)) => Err(error),
            _ if !turn.has_events && !is_broken => Err(ToolError::failed(
                "did not reply in its API's format; check its `baseUrl` and `api`",
            )),
            _ if !reply.finished => Ok(Err(Refusal::lost_connection(
                "lost the connection before the end of its answer".to_owned(),
            ))),
            _ => Ok(Ok(turn)),
        }
    }

    /// Only a request that worked shows that leaving a part out was the cure.
    async fn remember(&mut self, rounds: &[Round], reply: &mut Reply<'_>) -> anyhow::Result<()> {
        let mut quirks = self.quirks.clone();
        // A server that has made calls takes functions, whatever it disliked about this conversation.
        quirks.no_functions &= rounds.is_empty();
        if (quirks.no_functions && !self.remembered.no_functions)
            || (self.guesses >= 2 && rounds.is_empty())
        {
            reply.report(ToolOutput::Warning(
                "refuses functions, so it sees only the files in its prompt",
            ));
        }
        if let Some(effort) = self.invocation.effort
            && self.refuses_effort()
            && rounds.is_empty()
        {
            let warning = format!("refuses the effort `{effort}`, and was asked without it");
            reply.report(ToolOutput::Warning(&warning));
        }
        if quirks == self.remembered {
            return Ok(());
        }
        self.remembered = quirks.clone();
        let file = self.file.clone();
        blocking(move || {
            file.save(&quirks);
            Ok(())
        })
        .await
    }

    /// Fails with the refusal unless a retry is worth the wait.
    async fn wait_to_retry(
        &self,
        refusal: &Refusal,
        retries: u32,
        reply: &mut Reply<'_>,
    ) -> Result<(), ToolError> {
        let (error, invocation) = (refusal.error(), self.invocation);
        let ToolError::Busy { retry_after, .. } = &error else {
            return Err(error);
        };
        let pause = retry_after.unwrap_or(FIRST_PAUSE * 2u32.pow(retries));
        if retries == MOST_RETRIES || pause > LONGEST_PAUSE.min(invocation.bounds.whole) {
            debug!(
                retries,
                ?pause,
                "not retrying: too many retries, or too long a pause"
            );
            return Err(error);
        }
        let cause = refusal.status.map(|status| format!("HTTP {status}"));
        let cause = ToolError::Busy {
            message: cause.unwrap_or_else(|| "a lost connection".to_owned()),
            retry_after: None,
        };
        reply.apply(Event::Retrying {
            cause,
            delay: Some(pause),
        });
        // Once tokens have been paid for, starting anew elsewhere is the dearer way.
        let is_at_start = reply.usage.output_tokens == 0;
        if invocation.has_fallback && ((retries > 0 && is_at_start) || reply.has_retried_enough()) {
            debug!(retries, ?pause, "not retrying: another seat can take over");
            return Err(error);
        }
        sleep(pause).await;
        Ok(())
    }

    async fn unless_silent<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        let bounds = self.invocation.bounds;
        timeout(bounds.silence, work)
            .await
            .map_err(|_| local::failure(Ending::Silent, bounds, ""))
    }
}
