//! What each seat is told, and what it is allowed to see of the others.

use std::collections::HashSet;
use std::fmt::Write;

use super::material::ShownCode;
use super::spec::{Sees, WaveSpec};
use super::topic::Topic;
use crate::call::CallRequest;
use crate::finding::{Reading, Turn, location, reply_schema};
use crate::model::{Finding, Stance, Verdict};
use crate::task::Prompt;
use crate::text::markdown::fenced;
use crate::text::one_line;

const FINDINGS_FORMAT: &str = include_str!("prompts/findings-format.md");
const VERDICTS_FORMAT: &str = include_str!("prompts/verdicts-format.md");
const CONSTRAINTS: &str = include_str!("prompts/constraints.md");
const MOST_OTHERS_LISTED: usize = 30;

/// The discussion so far, from one seat.
pub(super) struct View<'a> {
    pub wave: &'a WaveSpec,
    pub name: &'a str,
    pub lens: Option<&'a str>,
    /// The names whose findings and verdicts are this seat's.
    pub own: &'a [&'a str],
    pub to_judge: &'a [String],
    pub turns: &'a [Turn],
    pub findings: &'a [Finding],
    /// The code round each claim, which the material may lack.
    pub beyond: &'a [ShownCode],
}

/// It has no seat and no context yet.
pub(super) fn request(topic: &Topic, view: &View<'_>) -> CallRequest {
    let judged = view
        .findings
        .iter()
        .filter(|finding| view.to_judge.contains(&finding.id));
    let (material, earlier) = match view.wave.sees {
        Sees::Everything => (topic.material.text.clone(), transcript(view)),
        Sees::BareFindings => (
            topic.material.for_judging(judged, view.beyond),
            bare_findings(view),
        ),
        Sees::Objections => (
            topic.material.for_judging(judged, view.beyond),
            objections(view),
        ),
    };
    // It comes last, so that the seats' prompts start alike and a provider can cache them.
    let lens = view
        .lens
        .map(|lens| format!("## Your lens\n\nReview all of it, and start with {lens}."));
    let verdicts_format = if view.to_judge.is_empty() {
        ""
    } else {
        VERDICTS_FORMAT
    };
    let prompt = Prompt {
        purpose: topic.task.clone(),
        task: format!("{}\n\n{}", topic.role.trim(), instructions(view)),
        context: topic.assignment.context.patterns.to_string(),
        memory: if earlier.is_empty() {
            ""
        } else {
            "the discussion so far is under INPUT"
        }
        .to_owned(),
        expected: format!("{FINDINGS_FORMAT}\n{verdicts_format}"),
        constraints: CONSTRAINTS.to_owned(),
        input: format!(
            "{}\n\n{earlier}{}",
            material.trim(),
            lens.unwrap_or_default()
        ),
        ..Prompt::default()
    };
    CallRequest {
        prompt: prompt.to_string(),
        step: view.wave.act.step().to_owned(),
        rule: topic.assignment.rule.clone(),
        schema: Some(reply_schema(view.to_judge.len())),
        seeds: topic.seeds.clone(),
        head: topic.head.clone(),
        ..CallRequest::default()
    }
}

/// `flaw` is what was wrong with the reply, if it could be read at all.
pub fn restate(flaw: Option<String>) -> String {
    let flaw =
        flaw.unwrap_or_else(|| "could not be read by the program that receives it".to_owned());
    format!(
        "Your last reply {flaw}. Say the same again, with every finding and adding nothing, and with the verdicts if any \
         were asked for. Escape each quotation mark inside a string.\n\n{FINDINGS_FORMAT}"
    )
}

fn instructions(view: &View<'_>) -> &'static str {
    let is_first = view
        .turns
        .iter()
        .all(|turn| turn.reading == Reading::Failed);
    view.wave
        .if_first
        .filter(|_| is_first)
        .unwrap_or(view.wave.instructions)
}

/// Every earlier step and every finding. Others go unnamed, since models defer to names.
fn transcript(view: &View<'_>) -> String {
    let mut text = String::new();
    for (index, turn) in view
        .turns
        .iter()
        .filter(|turn| turn.reading != Reading::Failed)
        .enumerate()
    {
        _ = write!(
            text,
            "## Step {}: {}, by {}\n\n{}\n\n",
            index + 1,
            turn.act.step(),
            who(turn.name == view.name),
            turn.text
        );
    }
    if !view.findings.is_empty() {
        text.push_str("## Findings so far\n\n");
    }
    text + &view
        .findings
        .iter()
        .map(|finding| with_history(view, finding))
        .collect::<String>()
}

/// The others' findings, without authors and in an order of this seat's own.
fn bare_findings(view: &View<'_>) -> String {
    let (mut to_judge, mut others): (Vec<_>, Vec<_>) = view
        .findings
        .iter()
        .partition(|finding| view.to_judge.contains(&finding.id));
    let seed = view.name.bytes().fold(0u64, |hash, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    });
    fastrand::Rng::with_seed(seed).shuffle(&mut to_judge);
    let mut text = format!(
        "## Findings to examine\n\n{}",
        to_judge
            .iter()
            .map(|finding| describe(finding))
            .collect::<String>()
    );
    // A seat with very many findings is shown those that lie nearest to what it judges.
    let file = |finding: &Finding| finding.anchor.as_ref().map(|anchor| anchor.file.clone());
    let files: HashSet<_> = to_judge.iter().map(|finding| file(finding)).collect();
    others.sort_by_key(|other| !files.contains(&file(other)));
    let entry = |it: &&Finding| {
        let detail = one_line(&it.detail, 160);
        format!("- {}, at {}: {}. {detail}\n", it.id, location(it), it.title)
    };
    let others: String = others.iter().take(MOST_OTHERS_LISTED).map(entry).collect();
    if !others.is_empty() {
        _ = write!(
            text,
            "## Other findings, only for \"sameAs\". Give no verdict on these\n\n{others}"
        );
    }
    text
}

fn objections(view: &View<'_>) -> String {
    let to_judge = view
        .findings
        .iter()
        .filter(|finding| view.to_judge.contains(&finding.id));
    format!(
        "## Your findings that were contested\n\n{}",
        to_judge.map(|f| with_history(view, f)).collect::<String>()
    )
}

fn with_history(view: &View<'_>, finding: &Finding) -> String {
    let author = who(view.own.iter().any(|name| finding.was_raised_by(name)));
    let verdicts = finding.verdicts.iter().map(|v| {
        format!(
            "Verdict by {}: {}. {}\n",
            who(view.own.contains(&&*v.seat)),
            verdict_word(finding, v),
            v.reason
        )
    });
    format!(
        "{}Raised by {author}.\n{}\n",
        describe(finding),
        verdicts.collect::<String>()
    )
}

/// In the words that a model is asked to use.
pub fn verdict_word(finding: &Finding, verdict: &Verdict) -> String {
    let word = match verdict.stance {
        Stance::Refute if verdict.intended => "intended",
        Stance::Uphold if verdict.preexisting => "preexisting",
        stance => stance.as_str(),
    };
    match verdict
        .severity
        .filter(|it| *it != finding.severity_as_raised())
    {
        Some(severity) => format!("{word}, with severity {severity}"),
        None => word.to_owned(),
    }
}

fn who(is_own: bool) -> &'static str {
    if is_own { "you" } else { "another reviewer" }
}

/// A finding as a model reads it, with no word of who raised it.
pub fn describe(finding: &Finding) -> String {
    let Finding {
        id, title, detail, ..
    } = finding;
    let severity = finding.severity_as_raised();
    let place = match (&finding.anchor, &finding.quote) {
        (Some(anchor), _) => {
            format!(
                "In {}, line {}:\n{}",
                finding.path_of(&anchor.file),
                anchor.start.line,
                fenced("", &anchor.text)
            )
        }
        (None, Some(quote)) => format!(
            "Its quote could not be placed in the code:\n{}",
            fenced("", quote)
        ),
        (None, None) => String::new(),
    };
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("Proposed replacement:\n{}", fenced("", fix)))
        .unwrap_or_default();
    let further = finding.further_edits.iter().map(|edit| {
        let (old, new) = (fenced("", &edit.anchor.text), fenced("", &edit.text));
        format!("\nAnd in place of:\n{old}\nthis:\n{new}")
    });
    let fix = fix + &further.collect::<String>();
    let parts = [
        format!("### {id} ({severity}): {title}"),
        detail.trim().to_owned(),
        place,
        fix,
    ];
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}\n"))
        .collect::<String>()
        + "\n"
}
