//! `moot context`: shows what patterns bring into a prompt.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::flags::Format;
use crate::config::Config;
use crate::context::{
    Match, Omission, Pattern, Piece, Query, Resolved, Resolver, Scope, pack, rank, tokens_in,
};
use crate::model::Root;
use crate::text::{plain, plain_name};
use crate::usage;

const OMISSIONS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as '@src/**/*.rs', '@README.md:1-20' or '@!**/*.test.ts' [default: '@**/*']
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Print the contents, as a model would get them
    #[arg(long)]
    pack: bool,
    /// Keep what fits this many tokens, such as 8000 or 32k [default with --pack: `contextTokens`]
    #[arg(long, value_name = "TOKENS|none", value_parser = parse_budget)]
    budget: Option<usize>,
    /// Put the files that best fit this text first
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,
    /// json adds sizes, and every omission with its reason
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The working folder
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    cd: PathBuf,
    /// Further readable folders
    #[arg(
        long = "includeDirs",
        alias = "include-dirs",
        value_name = "A,B",
        value_delimiter = ','
    )]
    include_dirs: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let cwd = Root::at(&arguments.cd)?;
    let root = Root::around(cwd.path())?;
    let config = Config::load(&root, None)?;
    let mut scope = Scope::new(&config, &root, cwd.path());
    for folder in &arguments.include_dirs {
        scope
            .include_dirs
            .push(Root::at(&cwd.path().join(folder))?.path().to_owned());
    }
    scope.check_other_configs()?;
    let (resolved, misses) = resolve(&scope, &arguments.patterns)?;
    let query = Query::new(arguments.query.as_deref().unwrap_or_default(), "");
    let budget = arguments
        .budget
        .or(arguments.pack.then_some(config.context_tokens));
    let files = if arguments.query.is_some() || budget.is_some_and(|tokens| tokens != usize::MAX) {
        rank(&scope, &resolved.files, &query, None, usize::MAX)
            .into_iter()
            .map(|(file, _)| file)
            .collect()
    } else {
        sorted(&scope, &resolved.files)
    };
    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut printer = Printer {
        scope: &scope,
        query,
        files,
        budget,
        out,
        printed: 0,
    };
    let omissions = resolved.omissions.clone();
    match arguments.format {
        Format::Json => printer.print_json(omissions, &misses, &arguments)?,
        Format::Text if arguments.pack => report(&[printer.print_contents()?, omissions].concat())?,
        Format::Text => report(&[printer.print_paths()?, omissions].concat())?,
    }
    Ok(if printer.printed == 0 {
        Exit::Failed
    } else {
        Exit::Done
    })
}

fn parse_budget(text: &str) -> Result<usize, String> {
    let digits = text.to_ascii_lowercase().replace([',', '_'], "");
    let (digits, unit) = digits
        .strip_suffix('k')
        .map_or((digits.as_str(), 1), |thousands| (thousands, 1000));
    match digits.parse::<usize>() {
        _ if digits == "none" => Ok(usize::MAX),
        Ok(count @ 1..) => Ok(count.saturating_mul(unit)),
        _ => Err("give a number of tokens, such as 8000 or 32k, or `none`".to_owned()),
    }
}

/// Also returns the patterns that bring nothing.
fn resolve(scope: &Scope, arguments: &[String]) -> Result<(Resolved, Vec<String>)> {
    let patterns_of = |argument: &String| match Pattern::in_field(argument) {
        several if several.len() > 1 || argument.contains('|') && !several.is_empty() => several,
        _ => vec![Pattern::from_argument(argument)],
    };
    let patterns: Vec<Pattern> = arguments.iter().flat_map(patterns_of).collect();
    let (mut resolver, mut misses) = (Resolver::new(scope), Vec::new());
    for pattern in &patterns {
        let Err(problem) = resolver.add(pattern) else {
            continue;
        };
        if problem.is_usage() {
            return Err(usage!("{}", problem.explain(pattern)));
        }
        writeln!(io::stderr(), "{}", plain(&problem.explain(pattern)))?;
        misses.push(pattern.to_string());
    }
    if patterns.iter().all(|pattern| pattern.excludes) {
        resolver.add_everything();
    }
    Ok((resolver.finish(), misses))
}

fn shown_path<'a>(scope: &Scope, file: &'a Match) -> Cow<'a, str> {
    if file.root.path().as_os_str() == scope.cwd.as_os_str() {
        return file.path.as_str().into();
    }
    scope.path_from_cwd(&file.absolute()).into()
}

fn sorted<'a>(scope: &Scope, files: &'a [Match]) -> Vec<&'a Match> {
    let mut files: Vec<&Match> = files.iter().collect();
    files.sort_by_cached_key(|file| shown_path(scope, file));
    files
}

/// What the user's own ignore rules and exclusions leave out is no news to them.
fn report(omissions: &[Omission]) -> io::Result<()> {
    let mut news = omissions
        .iter()
        .filter(|omission| !omission.reason.is_by_choice());
    for omission in news.by_ref().take(OMISSIONS_SHOWN) {
        writeln!(io::stderr(), "left out: {}", plain(&omission.to_string()))?;
    }
    match news.count() {
        0 => Ok(()),
        more => writeln!(
            io::stderr(),
            "left out: {more} more, which --format json lists"
        ),
    }
}

struct Printer<'a> {
    scope: &'a Scope,
    query: Query,
    files: Vec<&'a Match>,
    budget: Option<usize>,
    out: BufWriter<io::StdoutLock<'static>>,
    printed: usize,
}

impl Printer<'_> {
    /// With no budget this opens no file, and so cannot tell a binary one.
    fn print_paths(&mut self) -> io::Result<Vec<Omission>> {
        let mut omissions = Vec::new();
        let mut paths = Vec::new();
        let scope = self.scope;
        if self.budget.is_some() {
            omissions = self.pack(|_, file, _| {
                paths.push(Cow::Owned(shown_path(scope, file).into_owned()));
                Ok(())
            })?;
            paths.dedup();
        } else {
            paths.extend(self.files.iter().map(|file| shown_path(scope, file)));
        }
        for path in &paths {
            self.out.write_all(plain_name(path).as_bytes())?;
            self.out.write_all(b"\n")?;
        }
        self.printed = paths.len();
        self.out.flush().map(|()| omissions)
    }

    fn print_contents(&mut self) -> io::Result<Vec<Omission>> {
        let is_terminal = io::stdout().is_terminal();
        self.pack(|out, _, piece| {
            let mut parts = piece.parts().into_iter().map(|part| {
                if is_terminal {
                    plain(part)
                } else {
                    part.into()
                }
            });
            parts.try_for_each(|part| out.write_all(part.as_bytes()))
        })
    }

    /// Streams the files, so that their text is never in memory all at once.
    fn print_json(
        &mut self,
        omissions: Vec<Omission>,
        misses: &[String],
        arguments: &Arguments,
    ) -> io::Result<()> {
        let (scope, mut separator, mut total) = (self.scope, "", 0);
        write!(self.out, "{{\"files\":[")?;
        let unpacked = self.pack(|out, file, piece| {
            let (bytes, tokens) = (piece.text.len(), tokens_in(piece.bytes()));
            let mut entry =
                json!({ "path": shown_path(scope, file), "bytes": bytes, "tokens": tokens });
            if let Some(lines) = piece.lines {
                entry["lines"] = json!({ "start": lines.first, "end": lines.last });
            }
            if arguments.pack {
                entry["text"] = piece.text.into();
            }
            total += piece.bytes();
            write!(out, "{}\n{entry}", std::mem::replace(&mut separator, ","))
        })?;
        let mut omissions = [unpacked, omissions].concat();
        for omission in &mut omissions {
            omission.path = scope.path_from_cwd(&scope.root.path().join(&omission.path));
        }
        write!(
            self.out,
            "],\n\"tokens\":{},\n\"misses\":{},\n\"omissions\":",
            tokens_in(total),
            json!(misses)
        )?;
        serde_json::to_writer(&mut self.out, &omissions)?;
        writeln!(self.out, "}}")?;
        self.out.flush()
    }

    fn pack(
        &mut self,
        mut print: impl FnMut(&mut dyn Write, &Match, &Piece<'_>) -> io::Result<()>,
    ) -> io::Result<Vec<Omission>> {
        let omissions = pack(
            self.scope,
            &self.files,
            &self.query,
            self.budget.unwrap_or(usize::MAX),
            |file, piece| {
                self.printed += 1;
                print(&mut self.out, file, piece)
            },
        )?;
        self.out.flush().map(|()| omissions)
    }
}
