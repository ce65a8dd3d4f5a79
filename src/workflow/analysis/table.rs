//! Plays a mode's script: gives each seat what it may see, and enters what it says in the ledger.

use anyhow::{Context, Result, anyhow};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::script::{Wave, script};
use super::turn::{self, Spoken};
use super::{Topic, prompts};
use crate::call::CallRequest;
use crate::finding::{Act, Analysis, Ledger, Reading, Turn, report};
use crate::model::{Fault, Finding, Mode, Seat, Stance, Status};
use crate::workflow::recover::WayOn;
use crate::workflow::{Run, Words, findings, seats};

pub struct Table<'a> {
    run: &'a Run,
    mode: Mode,
    topic: &'a Topic,
    seats: Vec<Seat>,
    names: Vec<String>,
    notes: Vec<String>,
    ledger: Ledger,
    turns: Vec<Turn>,
}

/// A seat's turn in a wave.
struct Invitation {
    seat: usize,
    /// The findings on which its verdicts count.
    docket: Vec<String>,
    request: CallRequest,
    /// One for all tries, so that a resume finds the answer whichever of them gave it.
    journal_key: String,
    outcome: Option<Result<Spoken>>,
}

impl<'a> Table<'a> {
    pub fn new(
        run: &'a Run,
        mode: Mode,
        topic: &'a Topic,
        seats: Vec<Seat>,
        notes: Vec<String>,
    ) -> Table<'a> {
        let mut ledger = Ledger::new(run.id.clone());
        topic.finding.clone().map(|finding| ledger.adopt(finding));
        Table { run, mode, topic, names: seats::names(&seats), seats, notes, ledger, turns: Vec::new() }
    }

    pub async fn play(mut self) -> Result<Analysis> {
        let waves = script(self.mode, self.seats.len(), self.topic.inputs.rounds);
        // A panel defends only what was refuted, which nobody can foresee.
        for wave in waves.iter().filter(|wave| wave.needed || wave.act != Act::Defend) {
            wave.seats.iter().for_each(|&seat| {
                self.run.checklist.expect(&wave.label(), Some(self.seats[seat].to_string()))
            });
        }
        let mut result = Ok(());
        for wave in &waves {
            result = self.play_wave(wave).await;
            if result.is_err() {
                break;
            }
        }
        self.run.checklist.drop_pending();
        let analysis = self.analysis(result.as_ref().err().map(|error| format!("{error:#}")));
        if result.as_ref().err().is_none_or(|error| Fault::of(error) == Fault::Failed)
            || analysis.has_readable_reply()
        {
            keep(self.run, &analysis)?;
        }
        result.map(|()| analysis)
    }

    async fn play_wave(&mut self, wave: &Wave) -> Result<()> {
        self.tie_the_journal_to_the_findings();
        let mut invitations: Vec<_> = wave.seats.iter().filter_map(|&seat| self.invite(wave, seat)).collect();
        let before = (self.ledger.clone(), self.turns.clone());
        loop {
            self.hear(wave, &mut invitations, &before).await?;
            let said: Vec<_> =
                self.turns[before.1.len()..].iter().filter_map(|turn| turn.call.clone()).collect();
            if !said.is_empty() && matches!(wave.act, Act::Analyze | Act::Propose) {
                self.run.results.lock().conversation = said.clone();
            }
            self.note_shared_models();
            let ends_the_run = |outcome: &mut Result<Spoken>| {
                outcome.as_ref().is_err_and(|error| Fault::of(error) != Fault::Failed)
            };
            invitations.iter_mut().rev().find_map(|it| it.outcome.take_if(ends_the_run)).transpose()?;
            if !wave.needed || !said.is_empty() {
                return Ok(());
            }
            self.recover(wave, &mut invitations)
                .await
                .with_context(|| format!("no answer for the {} step", wave.act.step()))?;
        }
    }

    /// Calls the seats that have no outcome yet, all at once, and publishes what stands after each reply.
    async fn hear(
        &mut self,
        wave: &Wave,
        invitations: &mut [Invitation],
        before: &(Ledger, Vec<Turn>),
    ) -> Result<()> {
        let (run, label) = (self.run, wave.label());
        let due = invitations.iter().enumerate().filter(|(_, invitation)| invitation.outcome.is_none());
        let speak = |(index, invitation): (usize, &Invitation)| {
            let spoken = turn::take(run, invitation.journal_key.clone(), &label, invitation.request.clone());
            async move { (index, spoken.await) }
        };
        let mut speaking: FuturesUnordered<_> = due.map(speak).collect();
        while let Some((index, outcome)) = speaking.next().await {
            invitations[index].outcome = Some(outcome);
            // Entering all replies again in seat order gives findings the same numbers whoever was quickest.
            (self.ledger, self.turns) = before.clone();
            invitations.iter().for_each(|invitation| self.enter(wave, invitation));
            findings::publish(run, &mut self.ledger.findings)?;
        }
        Ok(())
    }

    /// After every seat has failed: readies them all for a retry, or the first for another tool.
    async fn recover(&self, wave: &Wave, invitations: &mut [Invitation]) -> Result<()> {
        let errors = invitations.iter().filter_map(|invitation| invitation.outcome.as_ref()?.as_ref().err());
        let reasons = errors.map(|error| format!("{error:#}")).collect::<Vec<_>>().join("; ");
        let requests: Vec<_> = invitations.iter().map(|invitation| &invitation.request).collect();
        match self.run.ask_for_way_on(&wave.label(), anyhow!(reasons), &requests).await? {
            WayOn::Retry => invitations.iter_mut().for_each(|invitation| invitation.outcome = None),
            WayOn::HandOver(seat) => {
                (invitations[0].request.seat, invitations[0].outcome) = (Some(seat), None)
            }
        }
        Ok(())
    }

    /// A recorded verdict names its finding by number. After a resume that number may be another
    /// finding's, as when a seat that abstained answers now, and then the verdict must not be replayed.
    fn tie_the_journal_to_the_findings(&self) {
        if !self.ledger.findings.is_empty() {
            let numbered: String =
                self.ledger.findings.iter().map(|f| format!("{} {}\n", f.id, f.title)).collect();
            self.run.journal.begin_section(&format!("findings {}", sha1_smol::Sha1::from(numbered).digest()));
        }
    }

    /// `None` if the seat has nothing to do in this wave.
    fn invite(&self, wave: &Wave, seat: usize) -> Option<Invitation> {
        let name = &self.names[seat];
        let contested = |finding: &Finding| matches!(finding.status(), Status::Disputed | Status::Refuted);
        let on_docket = |finding: &&Finding| match (self.mode, wave.act) {
            (Mode::Panel, Act::Examine) => !finding.was_raised_by(name),
            (Mode::Panel, Act::Defend) => finding.was_raised_by(name) && contested(finding),
            _ => true,
        };
        let docket: Vec<_> =
            self.ledger.findings.iter().filter(on_docket).map(|finding| finding.id.clone()).collect();
        let abstained = self.turns.iter().any(|turn| turn.name == *name && turn.reading == Reading::Failed);
        let idle = !wave.needed && (abstained || (self.mode == Mode::Panel && docket.is_empty()));
        if idle {
            return None;
        }
        let request = self.request(wave, seat, &docket);
        let journal_key = self.run.journal_key(&wave.label(), &request);
        Some(Invitation { seat, docket, request, journal_key, outcome: None })
    }

    fn request(&self, wave: &Wave, seat: usize, docket: &[String]) -> CallRequest {
        let view = prompts::View {
            mode: self.mode,
            act: wave.act,
            name: &self.names[seat],
            docket,
            turns: &self.turns,
            findings: &self.ledger.findings,
        };
        CallRequest { seat: Some(self.seats[seat].clone()), ..prompts::request(self.topic, &view) }
    }

    fn enter(&mut self, wave: &Wave, invitation: &Invitation) {
        let Some(outcome) = &invitation.outcome else { return };
        let name = self.names[invitation.seat].clone();
        let (seat, call, reading, text) = match outcome {
            Err(error) if Fault::of(error) == Fault::Cancelled => return,
            Err(error) => (self.seats[invitation.seat].clone(), None, Reading::Failed, format!("{error:#}")),
            Ok(Spoken { seat, call, step, reading, reply }) => {
                for judgement in
                    reply.judgements.iter().filter(|judgement| invitation.docket.contains(&judgement.id))
                {
                    self.ledger.judge(&name, judgement);
                    if let Some(other) =
                        judgement.same_as.as_ref().filter(|_| judgement.stance != Stance::Refute)
                    {
                        self.ledger.unite(&judgement.id, other);
                    }
                }
                let ids = self.ledger.raise(&name, &reply.claims);
                self.run.host.show_words(
                    step,
                    Words::Instead(turn::retell(reply, &ids, &name, &self.ledger.findings)),
                );
                (seat.clone(), Some(call.clone()), *reading, reply.summary.clone())
            }
        };
        self.turns.push(Turn { name, seat, act: wave.act, round: wave.round, call, reading, text });
    }

    /// Agreement between two seats means less when one model sat in both.
    fn note_shared_models(&mut self) {
        let asked =
            |turn: &Turn| self.names.iter().position(|name| *name == turn.name).map(|seat| &self.seats[seat]);
        let answered: Vec<_> = self.turns.iter().filter(|turn| turn.call.is_some()).collect();
        for turn in &answered {
            let shared = answered.iter().any(|other| other.seat == turn.seat && asked(other) != asked(turn));
            let stood_in = asked(turn).is_some_and(|asked| asked.tool != turn.seat.tool);
            let note = match (shared, stood_in) {
                (true, _) => {
                    format!("{} answered for two seats, so their agreement is one model's", turn.seat)
                }
                (false, true) => format!("{} answered in place of {}", turn.seat, turn.name),
                (false, false) => continue,
            };
            if !self.notes.contains(&note) {
                self.run.note(&note);
                self.notes.push(note);
            }
        }
    }

    fn analysis(&self, failure: Option<String>) -> Analysis {
        let subject =
            self.topic.inputs.subject().unwrap_or_else(|| crate::text::one_line(&self.topic.task, 72));
        Analysis {
            run: self.run.id.clone(),
            mode: self.mode,
            subject: self.run.redactor.clean_shortened(&subject),
            turns: self.turns.clone(),
            findings: self.ledger.findings.clone(),
            notes: self.notes.clone(),
            failure,
        }
    }
}

/// Leaves the analysis with the run, as its result and its report.
pub fn keep(run: &Run, analysis: &Analysis) -> Result<()> {
    run.results.lock().analysis = Some(analysis.clone());
    run.report(&analysis.subject, &report::markdown(analysis)).map(drop)
}
