//! What `moot eval run` prints as text.

use super::terminal::{self, Table, markdown};
use crate::eval::{Evaluation, HEADINGS};
use crate::text::plain;

pub fn text(evaluation: &Evaluation) -> String {
    let table = Table::new(HEADINGS).lay_out(evaluation.rows());
    let remarks = markdown::render(&evaluation.remarks().join("\n\n"), terminal::width());
    let left_out: String = evaluation.left_out().map(|it| it + "\n").collect();
    let ending = plain(&left_out).into_owned() + &evaluation.headline();
    let blocks = [table.trim_end(), remarks.trim_end(), &ending];
    let blocks = blocks.iter().filter(|it| !it.is_empty());
    blocks.map(|block| format!("\n{block}\n")).collect()
}
