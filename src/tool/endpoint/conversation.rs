//! Asks, carries out the model's calls and asks again, until there is an answer or a bound is reached.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Deserializer, Value};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::functions;
use super::server::{Calls, RequestError, Server};
use super::transcript::{Call, Outcome, Round, Turn, files_read_whole};
use super::window::{Count, Size};
use crate::config::EndpointSettings;
use crate::context::bytes_in;
use crate::model::Permission;
use crate::process::{Ending, blocking};
use crate::tool::event::Event;
use crate::tool::{Invocation, Reply, ToolError, ToolOutput, Workbench, local};

const LONGEST_RESULT: usize = 48 * 1024;
/// With less room than this, a result would be of no use.
const SHORTEST_RESULT: usize = 200;
const MOST_CALLS_IN_A_ROUND: usize = 64;
const MOST_MALFORMED_REPLIES: u32 = 2;
/// What the declarations of the functions take of a window.
const DECLARATION_TOKENS: usize = 600;

const ANSWER_NOW: &str = "\n\n[From moot: this was your last round of calls. Give your answer now, \
    and say in it what you could not check or finish.]";
const EDIT_NOW: &str = "\n\n[From moot: there is no room to read more. You can still write, edit and \
    delete files, so make your change now.]";
const RAISE_THE_WINDOW: &str = "Raise the server's window (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: \
    --ctx-size), or state it as the tool's `contextWindow`, and moot will send less";

pub struct Conversation<'a> {
    server: Server<'a>,
    settings: &'a EndpointSettings,
    invocation: &'a Invocation<'a>,
    watch: Watch<'a>,
    rounds: Vec<Round>,
    calls: Calls,
    result_bytes: usize,
    /// Of the last request, with the reply to it.
    counted: Count,
    has_dropped_results: bool,
    malformed_replies: u32,
}

/// Ends a wait at a cancel, or when the call's time is up.
#[derive(Clone, Copy)]
struct Watch<'a> {
    invocation: &'a Invocation<'a>,
    deadline: Instant,
    cancel: &'a CancellationToken,
}

impl Watch<'_> {
    async fn over<T>(self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(ToolError::Cancelled),
            () = sleep_until(self.deadline) => Err(local::failure(Ending::TimedOut, self.invocation.bounds, "")),
            outcome = work => Ok(outcome),
        }
    }
}

impl<'a> Conversation<'a> {
    pub async fn open(
        settings: &'a EndpointSettings,
        invocation: &'a Invocation<'a>,
        cancel: &'a CancellationToken,
    ) -> Result<Conversation<'a>, ToolError> {
        let functions = match invocation.workbench {
            Some(_) => functions::offered(invocation.permission == Permission::Write),
            None => &[],
        };
        let deadline = Instant::now() + invocation.bounds.whole;
        Ok(Conversation {
            server: Server::new(settings, invocation, functions).await?,
            settings,
            invocation,
            watch: Watch {
                invocation,
                deadline,
                cancel,
            },
            rounds: Vec::new(),
            calls: Calls::Allowed,
            result_bytes: 0,
            counted: Count::default(),
            has_dropped_results: false,
            malformed_replies: 0,
        })
    }

    pub async fn carry_out(mut self, reply: &mut Reply<'_>) -> Result<(), ToolError> {
        let least = Size::of([self.invocation.prompt]).least_tokens;
        if let Some(window) = self.settings.context_window.filter(|&it| least > it) {
            return Err(ToolError::Failed(format!(
                "has a `contextWindow` of {window} tokens, and the prompt has over {least}. \
                 Shorten the request, or raise the window"
            )));
        }
        loop {
            let turn = match self.ask(reply).await {
                Ok(turn) => turn,
                Err(RequestError::TooLong(cause)) => {
                    self.drop_last_results(&cause, reply)?;
                    continue;
                }
                Err(RequestError::Other(error)) => return Err(error),
            };
            if turn.has_malformed_call || !turn.calls.is_empty() {
                self.serve(turn, reply).await?;
            } else if self.accept(&turn, reply) {
                if self.rounds.iter().any(has_written) {
                    reply.stand_by_the_change("");
                }
                reply.opened = files_read_whole(&self.rounds);
                return Ok(());
            }
        }
    }

    async fn ask(&mut self, reply: &mut Reply<'_>) -> Result<Turn, RequestError> {
        let asking = self.server.ask(&self.rounds, self.calls, reply);
        let turn = self.watch.over(asking).await??;
        let (size, counted) = (self.size(), turn.usage.input_tokens);
        let is_as_before = self.server.calls(self.calls) == Calls::Allowed;
        let before = Some(self.counted).filter(|_| is_as_before);
        if size.was_cut_to(counted) || before.is_some_and(|it| it.lost_its_start(size, counted)) {
            return Err(RequestError::TooLong(format!(
                "the server cut a prompt of {} KB to {counted} tokens, so the model saw only a part",
                size.bytes.div_ceil(1024)
            )));
        }
        self.counted = Count {
            size,
            input: counted,
            output: turn.usage.output_tokens,
        };
        Ok(turn)
    }

    fn size(&self) -> Size {
        let results = self.rounds.iter().flat_map(Round::results);
        let texts = results.flat_map(|(call, outcome)| [&*call.name, &*outcome.text]);
        Size::of(texts.chain([self.invocation.prompt]))
    }

    /// The conversation fitted before its last round, so the model can still answer from that.
    fn drop_last_results(&mut self, cause: &str, reply: &mut Reply<'_>) -> Result<(), ToolError> {
        let Some(round) = self.rounds.last_mut().filter(|_| !self.has_dropped_results) else {
            return Err(ToolError::Failed(format!("{cause}. {RAISE_THE_WINDOW}")));
        };
        for (call, outcome) in round.turn.calls.iter().zip(&mut round.outcomes) {
            if !functions::writes(&call.name) {
                *outcome = Outcome::refusal("the result does not fit your window".to_owned());
            }
        }
        self.has_dropped_results = true;
        self.close("its context window", reply);
        Ok(())
    }

    /// Whether `turn` is the answer. If not, the next request will differ from the last.
    fn accept(&mut self, turn: &Turn, reply: &mut Reply<'_>) -> bool {
        if !self.accept_form(turn, reply) {
            return false;
        }
        // Models often end their turn without a word after a function's result.
        let can_ask_anew =
            !self.rounds.is_empty() && self.server.calls(self.calls) != Calls::Undeclared;
        if can_ask_anew && !reply.has_answer() && !reply.cut_off {
            reply.apply(Event::Action("asking for its answer".to_owned()));
            self.calls = Calls::Undeclared;
            return false;
        }
        true
    }

    fn accept_form(&mut self, turn: &Turn, reply: &mut Reply<'_>) -> bool {
        let Some(schema) = self.invocation.schema else {
            return true;
        };
        if !self.server.sends_schema(self.calls) {
            let was_held_back = self.server.sends_schema(Calls::Undeclared);
            if was_held_back && !holds_answer(&turn.text, schema) {
                reply.apply(Event::Action("asking again, with the schema".to_owned()));
                self.calls = Calls::Undeclared;
                return false;
            }
        } else if turn.text.trim().is_empty() && !turn.thinking.is_empty() && !reply.cut_off {
            // The schema kept the model from ending its thinking. Anything but bare JSON may be a draft.
            if !serde_json::from_str(&turn.thinking).is_ok_and(|it| has_a_field_of(&it, schema)) {
                self.server.give_up_schema();
                return false;
            }
            reply.apply(Event::Message(turn.thinking.clone()));
        }
        true
    }

    async fn serve(&mut self, mut turn: Turn, reply: &mut Reply<'_>) -> Result<(), ToolError> {
        let bench = match (self.server.calls(self.calls), self.invocation.workbench) {
            (Calls::Allowed, Some(bench)) => bench,
            // Some servers pay no heed to `tool_choice`.
            (Calls::Forbidden, _) => {
                self.calls = Calls::Undeclared;
                return Ok(());
            }
            _ if self.rounds.is_empty() => {
                return Err(ToolError::failed(
                    "called a function, though it was given none",
                ));
            }
            _ => {
                return Err(ToolError::failed(
                    "kept calling functions when it was asked for its answer; \
                     `limits.functionRounds` and `limits.functionBytes` set when that is",
                ));
            }
        };
        if turn.calls.is_empty() {
            self.malformed_replies += 1;
            if self.malformed_replies > MOST_MALFORMED_REPLIES {
                return Err(ToolError::failed("kept making malformed function calls"));
            }
            return Ok(());
        }
        let (mut outcomes, mut room) = (Vec::new(), self.room_to_read(&turn));
        let had_room = room.0 >= SHORTEST_RESULT;
        let mut window = self.room_in_window(&turn);
        for (number, call) in turn.calls.iter_mut().enumerate() {
            if call.id.is_empty() {
                call.id = format!("call_{}_{number}", self.rounds.len());
            }
            let outcome = if number >= MOST_CALLS_IN_A_ROUND {
                Outcome::refusal(format!("a round has at most {MOST_CALLS_IN_A_ROUND} calls"))
            } else if room.0 < SHORTEST_RESULT && !functions::writes(&call.name) {
                Outcome::refusal("there is no room for more results".to_owned())
            } else {
                reply.apply(Event::action(&call.name, &call.input()));
                self.run(bench, call, room.0.min(LONGEST_RESULT)).await?
            };
            if outcome.is_refusal {
                reply.report(ToolOutput::Activity(&outcome.text));
            }
            room.0 = room.0.saturating_sub(outcome.text.len());
            window = window.saturating_sub(outcome.text.len());
            self.result_bytes += outcome.text.len();
            outcomes.push(outcome);
        }
        // A writer that has read its fill goes on for as long as it writes.
        let is_writing = turn.calls.iter().any(|call| functions::writes(&call.name));
        let goes_on = self.may_write() && window >= SHORTEST_RESULT && (had_room || is_writing);
        self.rounds.push(Round { turn, outcomes });
        if self.rounds.len() >= self.invocation.limits.function_rounds {
            self.close("`limits.functionRounds`", reply);
        } else if room.0 < SHORTEST_RESULT && !goes_on {
            self.close(room.1, reply);
        } else if room.0 < SHORTEST_RESULT && had_room {
            self.tell(EDIT_NOW);
            let warning = format!("reached {}, so it can read no more", room.1);
            reply.report(ToolOutput::Warning(&warning));
        }
        Ok(())
    }

    fn may_write(&self) -> bool {
        self.invocation.permission == Permission::Write
    }

    /// The bytes left for results after `turn`, and the name of the bound that leaves no more.
    fn room_to_read(&self, turn: &Turn) -> (usize, &'static str) {
        let limit = self.invocation.limits.function_bytes;
        let by_limit = (
            limit.saturating_sub(self.result_bytes),
            "`limits.functionBytes`",
        );
        let window = self.settings.tokens_for_prompt();
        let for_edits = window.filter(|_| self.may_write()).map_or(0, bytes_in) / 6;
        let by_window = self.room_in_window(turn).saturating_sub(for_edits);
        by_limit.min((by_window, "its `contextWindow`"))
    }

    fn room_in_window(&self, turn: &Turn) -> usize {
        let Some(window) = self.settings.tokens_for_prompt() else {
            return usize::MAX;
        };
        let turns = self.rounds.iter().map(|round| &round.turn).chain([turn]);
        let said = |turn: &Turn| {
            let arguments = turn.calls.iter().map(|call| call.arguments.len());
            turn.text.len() + turn.thinking.len() + arguments.sum::<usize>()
        };
        let estimate =
            self.size().bytes + turns.map(said).sum::<usize>() + bytes_in(DECLARATION_TOKENS);
        let counted = self.counted.input.saturating_add(self.counted.output);
        let used = estimate.max(bytes_in(usize::try_from(counted).unwrap_or(usize::MAX)));
        bytes_in(window).saturating_sub(used)
    }

    async fn run(
        &self,
        bench: &Arc<Mutex<Workbench>>,
        call: &Call,
        room: usize,
    ) -> Result<Outcome, ToolError> {
        let (bench, call, writes) = (bench.clone(), call.clone(), functions::writes(&call.name));
        let running = blocking(move || Ok(bench.lock().run(&call, room)));
        // A write that is left to go on after a cancel would outlive its stage.
        Ok(match writes {
            true => running.await?,
            false => self.watch.over(running).await??,
        })
    }

    /// Every API takes words after the last result, and not all take a message of the user's there.
    fn tell(&mut self, words: &str) {
        let last = self.rounds.last_mut().and_then(|it| it.outcomes.last_mut());
        if let Some(outcome) = last.filter(|it| !it.text.ends_with(words)) {
            outcome.text += words;
        }
    }

    fn close(&mut self, bound: &str, reply: &mut Reply<'_>) {
        self.tell(ANSWER_NOW);
        if self.calls == Calls::Allowed {
            self.calls = Calls::Forbidden;
        }
        let effect = match self.invocation.permission {
            Permission::Write => "so its change may be unfinished",
            _ => "and was asked to answer from what it had read",
        };
        reply.report(ToolOutput::Warning(&format!("reached {bound}, {effect}")));
    }
}

fn has_written(round: &Round) -> bool {
    let mut results = round.results();
    results.any(|(call, outcome)| functions::writes(&call.name) && !outcome.is_refusal)
}

/// Whether `text` has a JSON object of about the schema's form in it.
fn holds_answer(text: &str, schema: &Value) -> bool {
    const MOST_TRIED: usize = 200;
    text.match_indices('{').take(MOST_TRIED).any(|(start, _)| {
        let first = Deserializer::from_str(&text[start..]).into_iter().next();
        first.is_some_and(|value| value.is_ok_and(|it| has_a_field_of(&it, schema)))
    })
}

fn has_a_field_of(value: &Value, schema: &Value) -> bool {
    let mut names = value.as_object().into_iter().flat_map(|it| it.keys());
    names.any(|name| schema["properties"].get(name).is_some())
}
