//! A table on stdout that can be printed in parts.

use std::io::{self, Write};

use crate::text::plain;

pub struct Table<const N: usize> {
    /// Until the first row is printed.
    headings: Option<[String; N]>,
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub fn new(headings: [&str; N]) -> Table<N> {
        Table {
            headings: Some(headings.map(str::to_owned)),
            widths: [0; N],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.headings.is_some()
    }

    pub fn print(&mut self, rows: impl Iterator<Item = [String; N]>) -> io::Result<()> {
        io::stdout().write_all(self.lay_out(rows).as_bytes())
    }

    /// A column widens if these rows need it to, and stays so.
    pub fn lay_out(&mut self, rows: impl Iterator<Item = [String; N]>) -> String {
        let mut rows = rows.peekable();
        let headings = self.headings.take_if(|_| rows.peek().is_some());
        let rows: Vec<_> = headings.into_iter().chain(rows).collect();
        for (column, width) in self.widths.iter_mut().enumerate() {
            *width = rows
                .iter()
                .map(|row| row[column].chars().count())
                .fold(*width, usize::max);
        }
        let mut text = String::new();
        for row in &rows {
            let cells = row.iter().zip(self.widths).map(|(cell, width)| {
                format!(
                    "{:width$}",
                    if cell.is_empty() {
                        "-".into()
                    } else {
                        plain(cell)
                    }
                )
            });
            text += cells.collect::<Vec<_>>().join("  ").trim_end();
            text.push('\n');
        }
        text
    }
}
