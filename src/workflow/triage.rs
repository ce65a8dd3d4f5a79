//! `moot.dismissWithReason`, and `moot.restore` without a finding.

use anyhow::Result;

use super::finding::{AboutFinding, as_choice, look_up};
use crate::finding::store;
use crate::model::Finding;
use crate::run::{FreeText, PickOne, Run};
use crate::text::name_some;
use crate::usage;

pub async fn dismiss(run: &Run, request: &AboutFinding) -> Result<Vec<Finding>> {
    let request = request
        .or_several(run, "Which findings should be dismissed?")
        .await?;
    let named = look_up(run, request.names().cloned().collect()).await?;
    let what = match &named[..] {
        [only] => format!("{} ({})", only.id, only.title),
        all => name_some(all.iter().map(|it| &it.id)),
    };
    let question = format!("Why dismiss {what}? Later reviews are told. It may be left empty.");
    let reason = run.ask_afresh(FreeText::new("Reason", question)).await?;
    let keys = Vec::from_iter(named.iter().map(Finding::key));
    let dismissed =
        run.blocking(move |it| store::dismiss(&it.config, &it.root, &keys, Some(&reason)));
    dismissed.await.inspect(|_| run.host().findings_changed())
}

pub async fn restore(run: &Run) -> Result<String> {
    let mut dismissed = run.blocking(|it| it.history.findings(&it.root)).await?;
    dismissed.retain(|finding| finding.dismissed);
    if dismissed.is_empty() {
        return Err(usage!("this workspace has no dismissed finding"));
    }
    let options = Vec::from_iter(dismissed.iter().rev().map(as_choice));
    let question = PickOne::new("Restore", "Which finding should come back?").options(options);
    let key = run.ask_afresh(question).await?;
    let restored = run
        .blocking(move |it| store::restore(&it.config, &it.root, &[key]))
        .await?;
    run.host().findings_changed();
    Ok(format!(
        "Restored {}.",
        name_some(restored.iter().map(|it| &it.id))
    ))
}
