//! Tokens, money and time, in few characters.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::Usage;
use crate::text::count;

/// As `1.2k tokens in, 340 out, $0.012`, or nothing if the tool reported nothing.
pub fn describe_usage(usage: Usage) -> Option<String> {
    let cost = usage
        .cost_usd
        .map(|cost| format!(", {}", dollars(cost)))
        .unwrap_or_default();
    let (input, output) = (
        thousands(usage.input_tokens),
        thousands(usage.output_tokens),
    );
    (usage != Usage::default()).then(|| format!("{input} tokens in, {output} out{cost}"))
}

fn thousands(tokens: u64) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..1_000_000 => format!("{:.1}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}

fn dollars(cost: f64) -> String {
    if cost < 1.0 {
        format!("${cost:.4}")
    } else {
        format!("${cost:.2}")
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..10 => format!("{:.1}s", seconds.max(0.0)),
        whole @ 10..60 => format!("{whole}s"),
        whole => format!("{}m{:02}s", whole / 60, whole % 60),
    }
}

/// For the TOKENS and COST columns of a table.
pub fn usage_cells(usage: Usage) -> [String; 2] {
    let tokens = Some(usage.tokens())
        .filter(|&tokens| tokens > 0)
        .map(thousands);
    [tokens, usage.cost_usd.map(dollars)].map(Option::unwrap_or_default)
}

/// "3 calls · 12.4k tokens · $0.0310". What no tool reported must not pass for free.
pub fn describe_spending(calls: u32, usage: Usage) -> String {
    let calls = count(calls as usize, "call");
    match (usage.tokens(), usage.cost_usd.map(dollars)) {
        (0, None) => format!("{calls} · tokens and cost not reported"),
        (0, Some(cost)) => format!("{calls} · tokens not reported · {cost}"),
        (tokens, None) => format!("{calls} · {} tokens · cost not reported", thousands(tokens)),
        (tokens, Some(cost)) => format!("{calls} · {} tokens · {cost}", thousands(tokens)),
    }
}

pub fn local_time(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime(format)
        .to_string()
}
