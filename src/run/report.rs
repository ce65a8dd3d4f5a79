//! A run's report: one Markdown file outside the project.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::host::Document;
use super::state::{Record, Run};
use crate::config::create_private_dir;
use crate::model::RunId;
use crate::text::markdown::inert;

/// Markdown as a workflow wrote it, with a model's words still live in it.
#[derive(Debug, Clone)]
pub struct Report {
    pub title: String,
    pub markdown: String,
}

impl Report {
    pub fn new(title: impl Into<String>, markdown: impl Into<String>) -> Report {
        Report {
            title: title.into(),
            markdown: markdown.into(),
        }
    }
}

pub fn report_path(state_dir: &Path, run: &RunId) -> PathBuf {
    state_dir.join("reports").join(format!("{run}.md"))
}

impl Run {
    /// Makes the report safe to render, and saves it in place of this run's earlier one.
    pub async fn save_report(&self, report: Report) -> Result<Document> {
        // Nothing would prune the report of a run that is not on record, so all such share one file.
        let name = if self.record == Record::Whole {
            self.id.clone()
        } else {
            RunId("unlisted".to_owned())
        };
        let path = report_path(&self.config().dirs.state, &name);
        *self.last_report.lock() = Some(report.markdown.clone());
        let kept = self.kept_reports.lock().clone();
        self.blocking(move |workspace| {
            let kept = inert(&workspace.redactor.clean_shortened(&kept));
            let title = workspace.redactor.clean_shortened(&report.title);
            let markdown = inert(&workspace.redactor.clean_shortened(&report.markdown));
            create_private_dir(path.parent().unwrap_or(&path))
                .and_then(|()| std::fs::write(&path, format!("{markdown}{kept}")))
                .with_context(|| format!("cannot save the report to {}", path.display()))?;
            Ok(Document {
                title,
                path,
                markdown,
            })
        })
        .await
    }

    /// Has the file of each later report end with this one, which would otherwise be overwritten.
    pub fn keep_report(&self, markdown: &str) {
        let kept = format!("\n\n---\n\n{markdown}");
        self.kept_reports.lock().insert_str(0, &kept);
    }

    /// [`Run::show`] for a failed check, under which the run's report so far stays.
    pub async fn show_on_top(&self, report: Report) -> Result<()> {
        let earlier = self.last_report.lock().take();
        earlier.inspect(|earlier| self.keep_report(earlier));
        self.show(report).await?;
        self.last_report.lock().take();
        Ok(())
    }

    /// Saves the report and shows it now, usually before a question about it.
    pub async fn show(&self, report: Report) -> Result<()> {
        let document = self.save_report(report).await?;
        self.host.show(&document).await;
        Ok(())
    }
}
