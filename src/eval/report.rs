//! An evaluation in words, for the terminal and for Markdown.

use super::cases::Skipped;
use super::score::{Evaluation, Examination, Row};
use crate::text::figures::{describe_spending, duration, usage_cells};
use crate::text::{count, name_some, one_line};

pub const HEADINGS: [&str; 9] = [
    "Seat",
    "Found",
    "95% interval",
    "By chance",
    "Others per commit",
    "Calls",
    "Tokens",
    "Cost",
    "Time",
];

impl Evaluation {
    pub fn headline(&self) -> String {
        let mut parts = vec![match self.reviewed {
            0 => "Nothing was measured".to_owned(),
            commits => format!(
                "The panel found {} of {} in {}",
                self.found,
                count(self.bugs, "bug"),
                count(commits, "commit")
            ),
        }];
        for (cases, how) in [(&self.failed, "failed"), (&self.skipped, "skipped")] {
            parts.extend(
                (!cases.is_empty()).then(|| format!("{} {how}", count(cases.len(), "case"))),
            );
        }
        parts.join(" · ")
    }

    /// Under [`HEADINGS`]. There are none if nothing was measured.
    pub fn rows(&self) -> impl Iterator<Item = [String; 9]> {
        let rows = self.seats.iter().chain([&self.union, &self.panel]);
        rows.filter(|_| self.reviewed > 0).map(cells)
    }

    /// The paragraphs that go under the table.
    pub fn remarks(&self) -> Vec<String> {
        if self.reviewed == 0 {
            return Vec::new();
        }
        let matching = match &self.judge {
            None => "A bug counts as found if a finding lies at the lines that its fix changed. \"By chance\" is what a seat \
                     would find if it flagged the same number of lines at random."
                .to_owned(),
            Some(judge) => format!(
                "A bug counts as found if the judge, {}, says that a finding describes what the fix removed ({}).",
                judge.seat,
                describe_spending(judge.spent.calls as u32, judge.spent.usage)
            ),
        };
        let Examination {
            removed,
            right,
            wrong,
            bugs_lost,
        } = self.examination;
        let mut remarks = vec![format!(
            "{matching} Other findings are on no known bug, and may still be real."
        )];
        if self.less_sure > 0 {
            remarks.push(format!(
                "For {} of the {}, moot only guessed that it is one. Those cases have `\"sure\": false`.",
                self.less_sure,
                count(self.bugs, "bug")
            ));
        }
        if self.seats.len() > 1 {
            remarks.push(format!(
                "A seat's row is what it raised alone, the union is all of that together, and the panel is what stood after \
                 examination. That removed {}, of which {right} lay on no known bug and {wrong} on one. The panel lost {}.",
                count(removed, "finding"),
                count(bugs_lost, "bug")
            ));
        }
        remarks.push(self.advice.text.clone());
        remarks
    }

    /// A line for each case that is not in the figures.
    pub fn left_out(&self) -> impl Iterator<Item = String> {
        let failed = self.failed.iter().map(|it| it.describe("Failed"));
        failed.chain(self.skipped.iter().map(|it| it.describe("Skipped")))
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &[String]| {
            let cells = cells.iter().map(|it| match it.as_str() {
                "" => "-".to_owned(),
                text => one_line(text, 200).replace('|', "\\|"),
            });
            format!("| {} |\n", Vec::from_iter(cells).join(" | "))
        };
        let table = |headings: &[&str], rows: String| {
            let headings = Vec::from_iter(headings.iter().map(|&it| it.to_owned()));
            let rule = "|---".repeat(headings.len());
            (!rows.is_empty()).then(|| format!("{}{rule}|\n{}", line(&headings), rows.trim_end()))
        };
        let mut blocks = vec![
            "# Evaluation".to_owned(),
            format!("**{}**", self.headline()),
        ];
        blocks.extend(table(&HEADINGS, self.rows().map(|it| line(&it)).collect()));
        blocks.extend(self.remarks());
        let bugs = self.commits.iter().flat_map(|commit| {
            commit.bugs.iter().map(|it| {
                line(&[
                    format!("{:.12} {}", commit.culprit, commit.subject),
                    name_some(&it.bug.lines),
                    it.bug.about.clone().unwrap_or_default(),
                    it.raised_by.join(", "),
                    if it.found { "found" } else { "not found" }.to_owned(),
                ])
            })
        });
        let bugs = table(
            &["Culprit", "Lines", "Bug", "Raised by", "Panel"],
            bugs.collect(),
        );
        blocks.extend(bugs.map(|table| format!("## Bugs\n\n{table}")));
        let left_out: String = self.left_out().map(|it| format!("\n- {it}")).collect();
        blocks.extend((!left_out.is_empty()).then(|| format!("## Not measured\n{left_out}")));
        blocks.join("\n\n") + "\n"
    }
}

impl Skipped {
    fn describe(&self, how: &str) -> String {
        let culprit = self.culprit.as_deref().unwrap_or_default();
        one_line(&format!("{how} {culprit:.12}: {}", self.reason), 400)
    }
}

fn cells(row: &Row) -> [String; 9] {
    let ([low, high], [tokens, cost]) = (
        row.interval.map(|it| it * 100.0),
        usage_cells(row.spent.usage),
    );
    [
        row.name.clone(),
        format!("{} of {}", row.found, row.bugs),
        if row.bugs == 0 {
            String::new()
        } else {
            format!("{low:.0}% to {high:.0}%")
        },
        format!("{:.1}", row.by_chance),
        format!("{:.1}", row.others_per_commit),
        row.spent.calls.to_string(),
        tokens,
        cost,
        duration(row.spent.seconds),
    ]
}
