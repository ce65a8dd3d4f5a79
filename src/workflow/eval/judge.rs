//! Has a model say which findings describe the defect that a fix removed. It is not told who raised them.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::CallRequest;
use crate::eval::{Bug, Observed, Raised, Trial, fix_as_patch};
use crate::finding::shape;
use crate::model::Seat;
use crate::run::Run;
use crate::text::markdown::fenced;
use crate::text::{name_some, one_line};

pub const STEP: &str = "judge";
const MOST_IN_A_CALL: usize = 100;

#[derive(Deserialize)]
struct Reply {
    matches: Vec<usize>,
}

pub async fn decide(run: &Run, judge: &Seat, trial: &Trial, observed: &mut Observed) -> Result<()> {
    let claims: BTreeSet<_> = observed.all_raised().map(|it| describe(it)).collect();
    let claims = Vec::from_iter(claims);
    for (index, bug) in trial.bugs.iter().enumerate().filter(|_| !claims.is_empty()) {
        let (known, mut matching) = (the_bug(run, trial, bug).await?, HashSet::new());
        for claims in claims.chunks(MOST_IN_A_CALL) {
            let step = run.call(STEP, "Judge", request(judge, &known, claims));
            let judged = step.json(|reply| read(reply, claims.len())).await;
            let (numbers, _) = judged.context("the judge failed")?;
            matching.extend(numbers.into_iter().map(|number| &claims[number - 1]));
        }
        for raised in observed
            .all_raised()
            .filter(|it| matching.contains(&describe(it)))
        {
            raised.bugs.push(index);
        }
    }
    Ok(())
}

fn describe(
    Raised {
        title,
        place,
        detail,
        ..
    }: &Raised,
) -> String {
    let place = place
        .as_ref()
        .map_or("no place".to_owned(), ToString::to_string);
    one_line(&format!("[{place}] {title}: {detail}"), 600)
}

async fn the_bug(run: &Run, trial: &Trial, bug: &Bug) -> Result<String> {
    let mut known = format!("It lay at {}.", name_some(&bug.lines));
    known.extend(
        bug.about
            .iter()
            .map(|about| format!("\n\n{}", fenced("text", about))),
    );
    if let Some(fix) = bug.fix.clone() {
        let repository = trial.repository.clone();
        let patch = run.blocking(move |it| fix_as_patch(&repository, &fix, &it.config.secrets));
        known += &format!(
            "\n\nThis commit fixed it:\n\n{}",
            fenced("diff", &patch.await?)
        );
    }
    Ok(known)
}

fn request(judge: &Seat, known: &str, claims: &[String]) -> CallRequest {
    let numbered = claims
        .iter()
        .zip(1..)
        .map(|(claim, number)| format!("{number}. {claim}\n"));
    let findings = fenced("text", &String::from_iter(numbered));
    let matches = shape::list(json!({ "type": "integer" }), claims.len());
    CallRequest {
        seat: Some(judge.clone()),
        step: STEP.to_owned(),
        prompt: format!(
            "{}\n## The bug\n\n{known}\n\n## The findings\n\n{findings}\n",
            include_str!("judge.md")
        ),
        schema: Some(shape::object(
            json!({ "reasons": shape::text(), "matches": matches }),
        )),
        ..CallRequest::default()
    }
}

fn read(reply: Value, claims: usize) -> Result<Vec<usize>> {
    let Reply { matches } = serde_json::from_value(reply)?;
    ensure!(
        matches.iter().all(|number| (1..=claims).contains(number)),
        "`matches` may hold only the numbers 1 to {claims}"
    );
    Ok(matches)
}
