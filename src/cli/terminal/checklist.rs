//! The live checklist: a line for each step that is running or to come, under those that have ended.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use parking_lot::Mutex;

use super::screen::width;
use super::transcript::Transcript;
use crate::run::{Step, StepState, Words};
use crate::text::figures::{describe_usage, duration};
use crate::text::{one_line, plain};

const DIM: Style = Style::new().dimmed();
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const FRAME: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 30;
const TAIL_BYTES: usize = 400;

/// How closely a run is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Steps,
    /// For `moot cli`: also the call's id, all that the tool does and, if it `streams`, all that it says.
    Call {
        streams: bool,
    },
}

pub struct Checklist {
    detail: Detail,
    /// Whether there are live lines. Otherwise each step is told as it starts.
    is_drawn: bool,
    /// Read by the thread that draws, so never held while calling `output`'s bar.
    live: Arc<Mutex<Live>>,
    output: Mutex<Output>,
}

#[derive(Default)]
struct Live {
    steps: Vec<Step>,
    /// The end of what each running step has said.
    tails: HashMap<String, String>,
    /// How many parts of the run are over, and how many it has.
    progress: Option<(usize, usize)>,
}

#[derive(Default)]
struct Output {
    bar: Option<ProgressBar>,
    /// The last thing that was told of each step.
    told: HashMap<String, Announcement>,
    /// Printed only if anything follows, since otherwise it is the command's error too.
    last_failure: Vec<String>,
    transcript: Transcript,
    pauses: usize,
    /// Lines that wait for a question to end.
    held: Vec<String>,
}

#[derive(Clone, PartialEq)]
enum Announcement {
    CallId,
    Progress(Option<String>),
    End,
}

/// While this lives, the checklist leaves the terminal alone.
pub struct Paused<'a>(&'a Checklist);

impl Checklist {
    pub fn new(detail: Detail) -> Checklist {
        // A dumb terminal is hidden too.
        let is_drawn =
            !ProgressDrawTarget::stderr().is_hidden() && detail != Detail::Call { streams: true };
        Checklist {
            detail,
            is_drawn,
            live: Arc::default(),
            output: Mutex::default(),
        }
    }

    pub fn show(&self, steps: &[Step]) {
        if let Detail::Call { .. } = self.detail {
            // Scripts read the id from the first line. A call that was refused has none, and only its error.
            let Some(id) = steps.first().and_then(|step| step.call.as_ref()) else {
                return;
            };
            if self.is_news("", Announcement::CallId) {
                self.print(format!("[CCW_EXEC_ID={id}]"));
            }
        }
        let is_live = |step: &&Step| matches!(step.state, StepState::Pending | StepState::Running);
        self.live.lock().steps = steps.iter().filter(is_live).cloned().collect();
        for (index, step) in steps.iter().enumerate() {
            match step.state {
                StepState::Pending => {}
                StepState::Running if self.is_drawn => {}
                StepState::Running => self.tell_progress(step, index == 0),
                _ if self.is_news(&step.id, Announcement::End) => self.tell_end(step),
                _ => {}
            }
        }
        self.draw(&mut self.output.lock());
    }

    /// In a log, a line for a step's start shows what a hang is waiting for.
    fn tell_progress(&self, step: &Step, is_first: bool) {
        let news = match (self.detail, &step.seat, &step.call) {
            (Detail::Steps, Some(_), _) => line(step, "", usize::MAX),
            (Detail::Call { .. }, Some(seat), Some(id)) => {
                // The first call's id has a line of its own.
                let which = if is_first {
                    String::new()
                } else {
                    format!(" ({}, {id})", step.label.to_lowercase())
                };
                remark(
                    &step
                        .activity
                        .clone()
                        .unwrap_or_else(|| format!("asking {seat}{which}")),
                )
            }
            (Detail::Call { .. }, None, None) => remark(&step.label),
            _ => return,
        };
        let told = Announcement::Progress((self.detail != Detail::Steps).then(|| news.clone()));
        if self.is_news(&step.id, told) {
            self.print(news);
        }
    }

    fn tell_end(&self, step: &Step) {
        let told = line(
            step,
            step.activity.as_deref().unwrap_or_default(),
            usize::MAX,
        );
        match (self.detail, step.state, &step.seat) {
            (Detail::Call { .. }, StepState::Done, Some(seat)) => {
                let usage = describe_usage(step.usage)
                    .map(|usage| format!(": {usage}"))
                    .unwrap_or_default();
                let time = duration(step.elapsed().as_secs_f64());
                self.print(remark(&format!("{seat} answered in {time}{usage}")));
            }
            // It has been told already, and has nothing to add.
            (Detail::Call { .. }, StepState::Done, None)
                if step.activity.is_none() && !step.elapsed().is_zero() => {}
            (Detail::Call { .. }, StepState::Failed, _) => {
                self.output.lock().last_failure.push(told)
            }
            _ => self.print(told),
        }
    }

    fn is_news(&self, step: &str, told: Announcement) -> bool {
        self.output
            .lock()
            .told
            .insert(step.to_owned(), told.clone())
            != Some(told)
    }

    pub fn show_words(&self, step: &str, words: &Words) {
        if let (Detail::Call { streams: true }, Words::More(words)) = (self.detail, words) {
            self.output.lock().transcript.words(words);
        }
        if !self.is_drawn {
            return;
        }
        let mut live = self.live.lock();
        let Words::More(words) = words else {
            return drop(live.tails.remove(step));
        };
        let tail = live.tails.entry(step.to_owned()).or_default();
        tail.push_str(words);
        tail.drain(..tail.ceil_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
    }

    pub fn show_progress(&self, done: usize, all: usize) {
        self.live.lock().progress = Some((done, all));
    }

    /// Prints a line above the live ones.
    pub fn print(&self, line: String) {
        let output = &mut *self.output.lock();
        output.transcript.end_line();
        let line = output
            .last_failure
            .drain(..)
            .chain([line])
            .collect::<Vec<_>>()
            .join("\n");
        let write = || _ = writeln!(anstream::stderr(), "{line}");
        match &output.bar {
            _ if output.pauses > 0 => output.held.push(line),
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn pause(&self) -> Paused<'_> {
        self.output.lock().pauses += 1;
        self.close();
        Paused(self)
    }

    /// Removes the live lines, and leaves the cursor at the start of a line.
    pub fn close(&self) {
        let mut output = self.output.lock();
        output.transcript.end_line();
        output.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    fn draw(&self, output: &mut Output) {
        if output.bar.is_some() || output.pauses > 0 || !self.is_drawn {
            return;
        }
        let live = self.live.clone();
        let lines = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
            _ = out.write_str(&live.lock().lines())
        };
        let Ok(style) = ProgressStyle::with_template("{lines}") else {
            return;
        };
        let bar = ProgressBar::new_spinner().with_style(style.with_key("lines", lines));
        bar.enable_steady_tick(FRAME);
        output.bar = Some(bar);
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        let mut output = self.0.output.lock();
        output.pauses -= 1;
        let held = std::mem::take(&mut output.held);
        drop(output);
        held.into_iter().for_each(|line| self.0.print(line));
    }
}

impl Live {
    fn lines(&self) -> String {
        let width = width();
        let line = |step: &Step| {
            let said = self.tails.get(&step.id).and_then(|tail| {
                tail.trim_end()
                    .rsplit(['\n', '.'])
                    .find(|part| part.len() > 1)
            });
            line(
                step,
                said.or(step.activity.as_deref()).unwrap_or_default(),
                width,
            )
        };
        let bar = self.progress.map(|(done, all)| {
            let filled = BAR_WIDTH * done / all.max(1);
            let (full, empty) = ("█".repeat(filled), "░".repeat(BAR_WIDTH - filled));
            format!("{full}{DIM}{empty}{DIM:#} {done}/{all}")
        });
        let lines = Vec::from_iter(self.steps.iter().map(line).chain(bar)).join("\n");
        let colours =
            anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
        if colours {
            lines
        } else {
            anstream::adapter::strip_str(&lines).to_string()
        }
    }
}

fn remark(text: &str) -> String {
    format!("{DIM}· {}{DIM:#}", plain(text))
}

fn line(step: &Step, doing: &str, width: usize) -> String {
    let frame = SPINNER[(step.elapsed().as_millis() / FRAME.as_millis()) as usize % SPINNER.len()];
    let (mark, style) = match step.state {
        StepState::Pending => ('○', DIM),
        StepState::Running if width == usize::MAX => ('…', DIM),
        StepState::Running => (frame, AnsiColor::Cyan.on_default()),
        StepState::Done if step.seat.is_none() && step.elapsed() < FRAME => ('·', DIM),
        StepState::Done => ('✓', AnsiColor::Green.on_default()),
        StepState::Failed => ('✗', AnsiColor::Red.on_default()),
        StepState::Cancelled => ('–', DIM),
    };
    let heading = one_line(&step.heading(), width.saturating_sub(4));
    let facts = [
        (step.elapsed() >= FRAME).then(|| format!("{:.1}s", step.elapsed().as_secs_f32())),
        (step.usage.tokens() > 0).then(|| format!("{} tokens", step.usage.tokens())),
        step.usage
            .cost_usd
            .filter(|cost| *cost >= 0.005)
            .map(|cost| format!("${cost:.2}")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let facts = one_line(
        &format!("{facts} {doing}"),
        width.saturating_sub(heading.chars().count() + 6),
    );
    format!(
        "{style}{mark}{style:#} {heading}{}",
        if facts.is_empty() {
            facts
        } else {
            format!("  {DIM}{facts}{DIM:#}")
        }
    )
}
