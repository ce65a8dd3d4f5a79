//! Finds a discussion's topic, its active `.workflow` session and its task.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::{RelPath, Root};
use crate::text::markdown::fenced;
use crate::text::name_some;
use crate::usage;
use crate::workflow::planning::folder::Folder;
use crate::workflow::planning::format::parse;
use crate::workflow::{Choice, Inputs, Question, Run};

#[derive(Serialize, Deserialize)]
pub struct Setting {
    pub topic: String,
    pub task: Option<SessionTask>,
    session: Option<Folder>,
    scratchpad: Folder,
}

#[derive(Serialize, Deserialize)]
pub struct SessionTask {
    pub id: String,
    text: String,
}

impl Setting {
    pub async fn find(run: &Run, inputs: &Inputs) -> Result<Setting> {
        let mut topic = match &inputs.task_id {
            Some(_) => inputs.task.clone(),
            None => Some(run.task(inputs.task.as_deref(), "What should the tools discuss?").await?),
        };
        let mut sessions = active_sessions(run.root());
        let has_task = |session: &Folder, id: &str| task_ids(session).iter().any(|known| known == id);
        let id = match &inputs.task_id {
            Some(id) => Some(id.trim().to_owned()),
            None => topic.take_if(|topic| sessions.iter().any(|session| has_task(session, topic))),
        };
        if let Some(id) = &id {
            let known: Vec<_> = sessions.iter().flat_map(task_ids).collect();
            sessions.retain(|session| has_task(session, id));
            match (sessions.is_empty(), known.is_empty()) {
                (true, true) => {
                    return Err(usage!(
                        "there is no task `{id}`: no active session under .workflow has tasks"
                    ));
                }
                (true, false) => {
                    return Err(usage!("there is no task `{id}`; the tasks are {}", name_some(known)));
                }
                (false, _) => {}
            }
        }
        let session = choose(run, sessions).await?;
        let task = match id.zip(session.as_ref()) {
            Some((id, session)) => Some(SessionTask::read(run, session, id).await?),
            None => None,
        };
        let topic = topic.or_else(|| task.as_ref().map(SessionTask::title)).unwrap_or_default();
        Ok(Setting { topic, task, session, scratchpad: Folder::new(run.root(), ".workflow/.scratchpad") })
    }

    /// Where the log goes, and where the final plan.
    pub fn folders(&self) -> (Folder, Folder) {
        match &self.session {
            Some(session) => (session.child(".chat"), session.child(".summaries")),
            None => (self.scratchpad.clone(), self.scratchpad.clone()),
        }
    }

    pub fn background(&self) -> String {
        let section =
            |task: &SessionTask| format!("## Task {}\n\n{}\n\n", task.id, fenced("json", &task.text));
        self.task.iter().map(section).collect()
    }
}

impl SessionTask {
    async fn read(run: &Run, session: &Folder, id: String) -> Result<SessionTask> {
        let path =
            RelPath::try_from(session.label(&format!(".task/{id}.json"))).map_err(|why| usage!("{why}"))?;
        let text =
            run.scope().await.read(&run.root().file(path)).map_err(|why| usage!("cannot read {why}"))?;
        Ok(SessionTask { id, text: text.to_string() })
    }

    fn title(&self) -> String {
        let title = parse(&self.text).ok().and_then(|task| Some(task.get("title")?.as_str()?.to_owned()));
        title.map_or_else(|| self.id.clone(), |title| format!("{}: {title}", self.id))
    }
}

async fn choose(run: &Run, mut sessions: Vec<Folder>) -> Result<Option<Folder>> {
    if sessions.len() > 1 {
        let options =
            sessions.iter().map(|session| Choice::new(&session.path, session.name(), &session.path));
        let question =
            Question::one("Session", "Which session does this discussion belong to?", options.collect());
        let chosen = run.ask_afresh(question).await?.into_string();
        sessions.retain(|session| session.path == chosen);
    }
    Ok(sessions.pop())
}

/// The one that changed last comes first.
fn active_sessions(root: &Root) -> Vec<Folder> {
    let top = Folder::new(root, ".workflow");
    let sessions_in = |parent: &Folder| -> Vec<Folder> {
        let names = parent.names().into_iter();
        names
            .filter(|name| name.starts_with("WFS-") && parent.absolute(name).is_dir())
            .map(|name| parent.child(&name))
            .collect()
    };
    let is_marked = |session: &Folder| top.absolute(&format!(".active-{}", session.name())).exists();
    let mut sessions = sessions_in(&top.child("active"));
    sessions.extend(sessions_in(&top).into_iter().filter(is_marked));
    sessions.sort_by_cached_key(|session| {
        std::cmp::Reverse(session.absolute("").metadata().and_then(|folder| folder.modified()).ok())
    });
    sessions
}

fn task_ids(session: &Folder) -> Vec<String> {
    let names = session.child(".task").names();
    names.iter().filter_map(|name| name.strip_suffix(".json")).map(str::to_owned).collect()
}
