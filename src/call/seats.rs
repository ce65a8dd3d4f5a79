//! Who is asked first, and who next.

use anyhow::Result;

use super::request::CallRequest;
use crate::config::{Config, Fallback, Tool};
use crate::model::{Permission, Seat};
use crate::usage;

/// The seats to try, in order. There is at least one.
pub fn in_order(
    config: &Config,
    request: &CallRequest,
    resumed_tool: Option<&str>,
) -> Result<Vec<Seat>> {
    let permission = request.permission;
    let able: Vec<&Tool> = config
        .usable()
        .filter(|tool| tool.can(permission))
        .collect();
    let resumed = able
        .iter()
        .find(|tool| Some(tool.name.as_str()) == resumed_tool);
    let asked = request.seat.clone().unwrap_or_else(|| "".into());
    let name = match resumed.or(able.first()) {
        _ if !asked.tool.is_empty() => asked.tool,
        Some(tool) => tool.name.clone(),
        None if config.usable().next().is_none() => return Err(config.no_tool_error()),
        None => {
            return Err(usage!(
                "no enabled tool can {}. {}",
                permission.as_str(),
                who_can(config, permission)
            ));
        }
    };
    let (tool, first) = resolve(
        config,
        &Seat {
            tool: name,
            model: asked.model,
        },
        permission,
    )?;

    let fallback = if request.no_fallback {
        Fallback::Off
    } else {
        config.fallback
    };
    let mut seats = vec![first];
    if fallback != Fallback::Off
        && tool.secondary_model.is_some()
        && tool.secondary_model != seats[0].model
    {
        seats.push(seat(tool, tool.secondary_model.as_ref()));
    }
    if fallback == Fallback::Tools {
        let others = able
            .iter()
            .cycle()
            .skip_while(|other| other.name != tool.name)
            .skip(1)
            .take(able.len() - 1);
        seats.extend(others.map(|other| {
            let seated = request.seated.iter().filter(|it| it.tool == other.name);
            let model = seated
                .map(|it| it.model.as_ref())
                .min_by_key(Option::is_some);
            seat(other, other.primary_model.as_ref().or(model.flatten()))
        }));
    }
    Ok(seats)
}

/// The seat's tool, and the seat with its model spelled out.
pub fn resolve<'a>(
    config: &'a Config,
    asked: &Seat,
    permission: Permission,
) -> Result<(&'a Tool, Seat)> {
    let tool = config.tool(&asked.tool)?;
    if !tool.can(permission) {
        let (name, kind, mode) = (&tool.name, tool.type_name(), permission.as_str());
        let cause = match (permission, tool.write) {
            (Permission::Write, Some(false)) => r#", since its config says "write": false"#,
            (Permission::Write, None) => r#" until its config says "write": true"#,
            (Permission::Write, Some(true)) => r#", since its config says "functions": false"#,
            _ => "",
        };
        return Err(usage!(
            "the {kind} `{name}` cannot {mode}{cause}. {}",
            who_can(config, permission)
        ));
    }
    let model = match &asked.model {
        None => tool.primary_model.as_ref(),
        Some(alias) if alias.eq_ignore_ascii_case("PRIMARY_MODEL") => tool.primary_model.as_ref(),
        Some(alias) if alias.eq_ignore_ascii_case("SECONDARY_MODEL") => {
            let missing = || {
                usage!(
                    "`{}` has no `secondaryModel`; set one, or name a model",
                    tool.name
                )
            };
            Some(tool.secondary_model.as_ref().ok_or_else(missing)?)
        }
        // It would reach the tool as a flag.
        Some(model) if model.starts_with('-') => {
            return Err(usage!("`{model}` is no model's name"));
        }
        Some(model) => Some(model),
    };
    Ok((tool, seat(tool, model)))
}

fn seat(tool: &Tool, model: Option<&String>) -> Seat {
    Seat {
        tool: tool.name.clone(),
        model: model.cloned(),
    }
}

fn who_can(config: &Config, permission: Permission) -> String {
    let names: Vec<&str> = config
        .usable()
        .filter(|tool| tool.can(permission))
        .map(|tool| &*tool.name)
        .collect();
    match permission {
        Permission::Review => {
            "Only codex has a review mode; `moot review` works with any tool".to_owned()
        }
        _ if names.is_empty() => {
            let others = r#"an agent CLI or a command tool that does not have "write": false"#;
            format!(r#"That takes {others}, or an endpoint with "write": true"#)
        }
        _ => format!("Choose from: {}", names.join(", ")),
    }
}
