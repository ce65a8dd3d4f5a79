//! `moot/findings` and `moot/nextFinding`.

use tower_lsp_server::gen_lsp_types::Range;

use crate::lsp::editor::Snapshot;
use crate::lsp::findings::Findings;
use crate::lsp::protocol::{ListedFinding, NextFindingParams};
use crate::lsp::uri;
use crate::model::{Finding, ReviewState};

const MOST_FIXED: usize = 20;

/// The gravest come first, and the fixed ones last.
pub fn list(findings: &Findings, snapshot: &Snapshot, with_fixed: bool) -> Vec<ListedFinding> {
    let mut listed = findings.listed(snapshot);
    listed.sort_by_key(|(finding, _)| (finding.severity, finding.status()));
    let fixed = findings
        .fixed(&listed)
        .take(if with_fixed { MOST_FIXED } else { 0 });
    let fixed = fixed.map(|finding| ListedFinding {
        state: Some(ReviewState::Fixed),
        ..entry(finding, None, snapshot)
    });
    let open = listed
        .iter()
        .map(|(finding, range)| entry(finding, *range, snapshot));
    open.chain(fixed).collect()
}

/// The squiggle after the cursor, through all files and round to the first.
pub fn next(
    findings: &Findings,
    snapshot: &Snapshot,
    from: &NextFindingParams,
) -> Option<ListedFinding> {
    let listed = findings.listed(snapshot);
    let standing = listed
        .iter()
        .filter(|(finding, range)| finding.stands() && range.is_some());
    let mut entries =
        Vec::from_iter(standing.map(|(finding, range)| entry(finding, *range, snapshot)));
    let path = |uri: &Option<String>| uri.as_deref().and_then(uri::to_path);
    let place = |it: &ListedFinding| {
        (
            path(&it.uri),
            it.range.map(|it| (it.start.line, it.start.character)),
        )
    };
    entries.sort_by_cached_key(place);
    let cursor = (
        path(&from.uri),
        from.position.map(|it| (it.line, it.character)),
    );
    let index = match from.backwards {
        true => entries
            .iter()
            .rposition(|it| place(it) < cursor)
            .or(entries.len().checked_sub(1)),
        false => entries.iter().position(|it| place(it) > cursor).or(Some(0)),
    };
    entries.into_iter().nth(index?)
}

fn entry(finding: &Finding, range: Option<Range>, snapshot: &Snapshot) -> ListedFinding {
    ListedFinding {
        key: finding.key(),
        id: finding.id.clone(),
        run_id: finding.run.clone(),
        severity: finding.severity,
        status: finding.status(),
        title: finding.title.clone(),
        raised_by: finding.raised_by.clone(),
        state: finding.state,
        uri: finding
            .anchor
            .as_ref()
            .map(|it| snapshot.uri_of(&it.file.absolute())),
        range,
    }
}
