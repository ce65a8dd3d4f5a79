//! Plays a mode's waves: gives each seat what it may see, and enters what it says in the ledger.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::material::ShownCode;
use super::prompts::{self, View};
use super::publisher::Publisher;
use super::seating::Seating;
use super::spec::{Judges, Wave};
use super::topic::Topic;
use super::turn::{self, SeatReply};
use crate::call::{CallContext, CallRequest};
use crate::context::{Given, Snapshot};
use crate::finding::{Analysis, Ledger, Reading, Turn};
use crate::model::{Fault, Finding, Stance};
use crate::process::blocking;
use crate::run::{CallStep, Failure, Recovery, Run, Words};
use crate::task::seats;

pub struct Player<'a> {
    run: &'a Run,
    topic: Topic,
    seating: Seating,
    snapshot: Arc<Snapshot>,
    publisher: &'a dyn Publisher,
    said: Said,
}

/// All that the seats have said so far.
#[derive(Clone)]
struct Said {
    ledger: Ledger,
    turns: Vec<Turn>,
    beyond: Vec<ShownCode>,
    /// Which seat raised which finding, whoever answered for it.
    raised: Vec<(usize, String)>,
    /// The context of each call that looked for findings, and whose reply was read.
    given: Vec<Arc<Given>>,
}

/// A seat's turn in a wave.
struct SeatCall<'a> {
    seat: usize,
    /// The findings on which its verdicts count.
    to_judge: Vec<String>,
    step: CallStep<'a>,
    outcome: Option<Result<SeatReply>>,
}

impl<'a> Player<'a> {
    pub fn new(
        run: &'a Run,
        mut topic: Topic,
        seating: Seating,
        snapshot: Arc<Snapshot>,
        publisher: &'a dyn Publisher,
    ) -> Player<'a> {
        let mut ledger = Ledger::new(run.id().clone(), run.root().clone());
        topic
            .findings
            .drain(..)
            .for_each(|finding| _ = ledger.adopt(finding));
        let said = Said {
            ledger,
            turns: Vec::new(),
            beyond: Vec::new(),
            raised: Vec::new(),
            given: Vec::new(),
        };
        Player {
            run,
            topic,
            seating,
            snapshot,
            publisher,
            said,
        }
    }

    pub async fn play(mut self) -> Result<Analysis, Failure<Analysis>> {
        let waves = self
            .topic
            .spec
            .waves(self.seating.seats.len(), self.topic.rounds);
        tracing::debug!(mode = %self.topic.spec.mode, seats = ?self.seating.names, "discussing");
        // Nobody can foresee what will be contested.
        for wave in waves
            .iter()
            .filter(|wave| wave.spec.judges != Judges::OwnContestedFindings)
        {
            wave.seats.iter().for_each(|&seat| {
                self.run.expect(
                    &wave.label(self.topic.part.as_deref()),
                    &self.seating.seats[seat],
                )
            });
        }
        let played = self.play_all(&waves).await;
        self.run.drop_expected();
        let Err(error) = played else {
            return Ok(self.into_analysis(None).await?);
        };
        let was_heard = self.said.turns.iter().any(Turn::is_readable);
        if Fault::of(&error) != Fault::Failed && !was_heard {
            return Err(error.into());
        }
        let analysis = self.into_analysis(Some(format!("{error:#}"))).await?;
        Err(Failure::with(error, analysis))
    }

    async fn play_all(&mut self, waves: &[Wave]) -> Result<()> {
        let run = self.run;
        for wave in waves {
            let numbering = self.numbering();
            let step = run.within(wave.spec.act.step(), async {
                match numbering {
                    Some(numbering) => run.given(&numbering, self.play_wave(wave)).await,
                    None => self.play_wave(wave).await,
                }
            });
            step.await?;
        }
        Ok(())
    }

    /// A recorded verdict names its finding by number. After a resume that number may be another
    /// finding's, as when a seat that abstained answers now, and then the verdict must not be replayed.
    fn numbering(&self) -> Option<String> {
        let list: String = self
            .said
            .ledger
            .findings
            .iter()
            .map(|f| format!("{} {}\n", f.id, f.title))
            .collect();
        (!list.is_empty()).then(|| format!("findings {}", sha1_smol::Sha1::from(list).digest()))
    }

    async fn play_wave(&mut self, wave: &Wave) -> Result<()> {
        let mut calls: Vec<_> = wave
            .seats
            .iter()
            .filter_map(|&seat| self.prepare(wave, seat))
            .collect();
        let before = self.said.clone();
        loop {
            self.call_seats(wave, &mut calls, &before).await?;
            let turns = &self.said.turns[before.turns.len()..];
            let answers: Vec<_> = turns.iter().filter_map(|turn| turn.call.clone()).collect();
            if !answers.is_empty() && before.turns.is_empty() {
                self.run.set_conversation(answers.clone());
            }
            for note in self.seating.notes(&self.said.turns) {
                if !self.topic.notes.contains(&note) {
                    self.run.note(&note);
                    self.topic.notes.push(note);
                }
            }
            let ends_the_run = |outcome: &mut Result<SeatReply>| {
                outcome
                    .as_ref()
                    .is_err_and(|error| Fault::of(error) != Fault::Failed)
            };
            let ending = (calls.iter_mut().rev())
                .find_map(|call| Some((call.seat, call.outcome.take_if(ends_the_run)?.err()?)));
            if let Some((seat, error)) = ending {
                let turns = self.said.turns[before.turns.len()..].iter_mut();
                let name = &self.seating.names[seat];
                turns.for_each(|it| it.stopped_the_run = it.name == *name);
                return Err(error);
            }
            if !wave.spec.needed || !answers.is_empty() {
                return Ok(());
            }
            if let Err(error) = self.recover(wave, &mut calls).await {
                // A cancel does not say why the seats failed.
                let tells_of_them = Fault::of(&error) == Fault::Failed;
                let turns = self.said.turns[before.turns.len()..].iter_mut();
                turns.for_each(|it| it.stopped_the_run = tells_of_them);
                let step = wave.spec.act.step();
                return Err(error.context(format!("no answer for the {step} step")));
            }
        }
    }

    /// Calls the seats that have no outcome yet, all at once, and publishes what stands after each reply.
    async fn call_seats(
        &mut self,
        wave: &Wave,
        calls: &mut [SeatCall<'a>],
        before: &Said,
    ) -> Result<()> {
        let (mut running, has_code) = (
            FuturesUnordered::new(),
            !self.topic.material.code.is_empty(),
        );
        for (index, call) in calls
            .iter()
            .enumerate()
            .filter(|(_, call)| call.outcome.is_none())
        {
            let reply = turn::take(self.run, call.step.clone(), self.snapshot.clone(), has_code);
            running.push(async move { (index, reply.await) });
        }
        while let Some((index, outcome)) = running.next().await {
            calls[index].outcome = Some(outcome);
            // Entering all replies again in seat order gives findings the same numbers whoever was quickest.
            self.said = before.clone();
            calls.iter().for_each(|call| self.enter(wave, call));
            let findings = &mut self.said.ledger.findings;
            self.publisher.publish(self.run, findings).await?;
        }
        Ok(())
    }

    /// After every seat has failed: readies them all for a retry, or the first for another tool.
    async fn recover(&self, wave: &Wave, calls: &mut [SeatCall<'a>]) -> Result<()> {
        let reason = |call: &SeatCall<'_>| {
            let error = call.outcome.as_ref()?.as_ref().err()?;
            Some(match calls.len() {
                1 => format!("{error:#}"),
                _ => format!("seat {}: {error:#}", self.seating.names[call.seat]),
            })
        };
        let reasons = Vec::from_iter(calls.iter().filter_map(reason)).join("\n");
        let requests: Vec<_> = calls.iter().map(|call| call.step.request()).collect();
        match self
            .run
            .ask_how_to_recover(
                &wave.label(self.topic.part.as_deref()),
                anyhow!(reasons),
                &requests,
            )
            .await?
        {
            Recovery::Retry => calls.iter_mut().for_each(|call| call.outcome = None),
            Recovery::HandOver(seat) => {
                calls[0].step.hand_over(seat);
                calls[0].outcome = None;
            }
        }
        Ok(())
    }

    /// What each seat of the first wave would be sent, with its name.
    pub fn first_requests(&self) -> Vec<(String, CallRequest)> {
        let wave = self
            .topic
            .spec
            .waves(self.seating.seats.len(), self.topic.rounds)
            .swap_remove(0);
        let request = |&seat: &usize| {
            Some((
                self.seating.names[seat].clone(),
                self.request(&wave, seat)?.1,
            ))
        };
        wave.seats.iter().filter_map(request).collect()
    }

    fn prepare(&self, wave: &Wave, seat: usize) -> Option<SeatCall<'a>> {
        let (to_judge, request) = self.request(wave, seat)?;
        let label = wave.label(self.topic.part.as_deref());
        let step = self
            .run
            .call(&format!("seat {}", seat + 1), &label, request);
        Some(SeatCall {
            seat,
            to_judge,
            step,
            outcome: None,
        })
    }

    /// With the findings that the seat is to judge. `None` if it has nothing to do in this wave.
    fn request(&self, wave: &Wave, seat: usize) -> Option<(Vec<String>, CallRequest)> {
        let Said {
            ledger: Ledger { findings, .. },
            turns,
            ..
        } = &self.said;
        let (name, own) = (
            &self.seating.names[seat],
            &self.seating.own_names(seat, turns),
        );
        let is_own = |finding: &Finding| own.iter().any(|name| finding.was_raised_by(name));
        let has_judged = |finding: &Finding| {
            finding
                .verdicts
                .iter()
                .any(|verdict| own.contains(&&*verdict.seat))
        };
        let is_judged = |finding: &&Finding| match wave.spec.judges {
            Judges::All => true,
            Judges::OthersFindings => !is_own(finding) && !has_judged(finding),
            Judges::OwnContestedFindings => {
                is_own(finding) && finding.is_contested() && !has_judged(finding)
            }
        };
        let to_judge: Vec<_> = findings
            .iter()
            .filter(is_judged)
            .map(|finding| finding.id.clone())
            .collect();
        let abstained = turns
            .iter()
            .any(|turn| turn.name == *name && turn.reading == Reading::Failed);
        let has_no_work = wave.spec.judges != Judges::All && to_judge.is_empty();
        if !wave.spec.needed && (abstained || has_no_work) {
            tracing::debug!(seat = name, abstained, "not called");
            return None;
        }
        let lens = wave
            .spec
            .lenses
            .iter()
            .cycle()
            .nth(seat)
            .copied()
            .filter(|_| wave.seats.len() > 1);
        let view = View {
            wave: wave.spec,
            name,
            lens,
            own,
            to_judge: &to_judge,
            turns,
            findings,
            beyond: &self.said.beyond,
        };
        let request = CallRequest {
            seat: Some(self.seating.seats[seat].clone()),
            seated: self.seating.seats.clone(),
            context: CallContext::Shared(self.snapshot.clone()),
            ..prompts::request(&self.topic, &view)
        };
        Some((to_judge, request))
    }

    fn enter(&mut self, wave: &Wave, call: &SeatCall<'_>) {
        let Some(outcome) = &call.outcome else { return };
        let (
            Seating { seats, names },
            Said {
                ledger,
                turns,
                beyond,
                raised,
                given,
            },
        ) = (&self.seating, &mut self.said);
        let abstention = |text| Turn {
            name: names[call.seat].clone(),
            speaker: names[call.seat].clone(),
            seat: seats[call.seat].clone(),
            act: wave.spec.act,
            round: wave.round,
            call: None,
            reading: Reading::Failed,
            text,
            flaw: None,
            claims: Vec::new(),
            stopped_the_run: false,
        };
        let answer = match outcome {
            Ok(answer) => answer,
            Err(error) if Fault::of(error) == Fault::Cancelled => return,
            Err(error) => return turns.push(abstention(format!("{error:#}"))),
        };
        let (speaker, reply) = (
            seats::speaker(self.run.workspace(), seats, call.seat, &answer.seat),
            &answer.reply,
        );
        for judgement in reply
            .judgements
            .iter()
            .filter(|judgement| call.to_judge.contains(&judgement.id))
        {
            // After a fallback a model may be set to attack what it raised from another seat. That
            // is neither a second opinion nor a withdrawal.
            let raisers = || {
                raised
                    .iter()
                    .filter(|(_, id)| *id == judgement.id)
                    .map(|(seat, _)| *seat)
            };
            let is_anothers = raisers().count() > 0 && raisers().all(|seat| seat != call.seat);
            let is_its_own = ledger
                .findings
                .iter()
                .any(|it| it.id == judgement.id && it.was_raised_by(&speaker));
            if !(is_anothers && is_its_own) || wave.spec.judges == Judges::OwnContestedFindings {
                ledger.judge(&speaker, judgement);
            }
            if let Some(other) = judgement
                .same_as
                .as_ref()
                .filter(|_| judgement.stance != Stance::Refute)
            {
                ledger.unite(&speaker, &judgement.id, other);
            }
        }
        let ids = ledger.raise(&speaker, &reply.claims);
        raised.extend(ids.iter().map(|id| (call.seat, id.clone())));
        beyond.extend(answer.surroundings.iter().cloned());
        let retold = turn::retell(reply, &ids, &speaker, &ledger.findings);
        self.run
            .host()
            .show_words(&answer.line, Words::Instead(retold));
        let turn = Turn {
            speaker,
            seat: answer.seat.clone(),
            call: Some(answer.call.clone()),
            reading: answer.reading,
            flaw: reply.flaw(),
            claims: Vec::from_iter(
                reply
                    .claims
                    .iter()
                    .filter(|_| self.run.is_a_trial())
                    .cloned(),
            ),
            ..abstention(reply.summary.clone())
        };
        given.extend(
            (turn.is_readable() && reply.unable.is_none() && wave.spec.judges == Judges::All)
                .then(|| answer.given.clone()),
        );
        turns.push(turn);
    }

    async fn into_analysis(self, failure: Option<String>) -> Result<Analysis> {
        let (snapshot, given) = (self.snapshot, self.said.given);
        let of_material = self.topic.material_coverage;
        let coverage = blocking(move || {
            let of_material = if given.is_empty() {
                of_material.unread()
            } else {
                of_material
            };
            Ok(of_material.or(snapshot.coverage(&Vec::from_iter(given.iter().map(Arc::as_ref)))))
        })
        .await?;
        tracing::debug!(
            findings = self.said.ledger.findings.len(),
            coverage = coverage.summary(),
            "discussed"
        );
        Ok(Analysis {
            in_reviewed_tree: None,
            run: self.run.id().clone(),
            mode: self.topic.spec.mode,
            layout: &self.topic.spec.layout,
            subject: self
                .run
                .workspace()
                .redactor
                .clean_shortened(&self.topic.subject),
            turns: self.said.turns,
            findings: self.said.ledger.findings,
            fixed: Vec::new(),
            coverage,
            notes: self.topic.notes,
            failure,
        })
    }
}
