//! Which seats to use, as far as the cases can tell.

use serde::Serialize;

use super::odds;
use crate::text::count;

/// With fewer, a seat's interval is over half the scale wide.
const FEWEST_BUGS: usize = 10;
/// A further seat is worth its calls if it adds one bug in this many, and at least two.
const BUGS_FOR_ONE_MORE: usize = 10;

#[derive(Serialize)]
pub struct Advice {
    /// Empty if the cases do not tell.
    pub seats: Vec<String>,
    pub text: String,
}

/// A seat's result for each bug.
pub struct Contender<'a> {
    pub name: &'a str,
    pub hits: &'a [bool],
    pub chances: &'a [f64],
}

impl Advice {
    /// The best of `ranked` comes first.
    pub(super) fn on(ranked: &[Contender<'_>], bugs: usize) -> Advice {
        if bugs < FEWEST_BUGS {
            return Advice {
                seats: Vec::new(),
                text: format!(
                    "The cases are too few to tell which seats to use: that takes at least {FEWEST_BUGS} bugs, and these have {bugs}."
                ),
            };
        }
        let (mut seats, mut covered, mut remarks) = (Vec::new(), vec![false; bugs], Vec::new());
        for Contender {
            name,
            hits,
            chances,
        } in ranked
        {
            let found = hits.iter().filter(|&&hit| hit).count();
            let adds = hits
                .iter()
                .zip(&covered)
                .filter(|&(&hit, &had)| hit && !had)
                .count();
            if found == 0 {
                remarks.push(format!("{name} found none."));
            } else if odds::of_at_least(found, chances) > 0.05 {
                remarks.push(format!(
                    "{name} found {found}, which flagging as many lines blindly could do too."
                ));
            } else if seats.is_empty() || adds >= (bugs / BUGS_FOR_ONE_MORE).max(2) {
                covered
                    .iter_mut()
                    .zip(*hits)
                    .for_each(|(had, hit)| *had |= hit);
                seats.push((*name).to_owned());
            } else {
                remarks.push(format!("{name} adds {} to that.", count(adds, "bug")));
            }
        }
        let raised = covered.iter().filter(|&&had| had).count();
        let verdict = match &seats[..] {
            [] => "These cases cannot tell which seats to use, since none did clearly better than chance.".to_owned(),
            [one] => format!("Use `--tools {one}`, which raised {raised} of {bugs} bugs."),
            all => format!(
                "Use `--tools {}`, which together raised {raised} of {bugs} bugs.",
                all.join(",")
            ),
        };
        remarks.insert(0, verdict);
        Advice {
            seats,
            text: remarks.join(" "),
        }
    }
}
