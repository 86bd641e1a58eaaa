//! Reads entries, with history, completion and colours.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::Engine;

const HELP: &str = ".break   Drop the entry that is being typed
.exit    Leave
.help    Print this

Ctrl-C drops the entry or stops the running code, and Ctrl-D leaves. _ is the last value, and _error the last error.";

const KEYWORDS: &str = "async await break case catch class const continue default delete do else export extends finally \
                        for function if import in instanceof let new of return static super switch this throw try typeof \
                        var void while yield";

struct Assistant(Engine);

impl Helper for Assistant {}
impl Validator for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..cursor];
        let chain = &before[before.trim_end_matches(|it| is_name_part(it) || it == '.').len()..];
        let (owner, prefix) = chain.rsplit_once('.').unwrap_or(("", chain));
        let mut names = if chain.starts_with('.') { Vec::new() } else { self.0.names_in(owner.into()) };
        names.extend(KEYWORDS.split(' ').filter(|_| !chain.contains('.')).map(String::from));
        names.retain(|name| name.starts_with(prefix) && name.chars().all(is_name_part));
        names.sort();
        names.dedup();
        Ok((cursor - prefix.len(), names))
    }
}

/// The length of the token that starts `text`, and its colour as a terminal's code.
fn token(text: &str) -> (usize, Option<u8>) {
    let word = &text[..text.len() - text.trim_start_matches(is_name_part).len()];
    match text.chars().next().unwrap_or_default() {
        '/' if text.starts_with("//") => (text.len(), Some(90)),
        quote @ ('"' | '\'' | '`') => {
            let mut is_escaped = false;
            let end = text[1..].find(|it| {
                let is_end = it == quote && !is_escaped;
                is_escaped = it == '\\' && !is_escaped;
                is_end
            });
            (end.map_or(text.len(), |end| end + 2), Some(32))
        }
        first if word.is_empty() => (first.len_utf8(), None),
        first if first.is_ascii_digit() || matches!(word, "true" | "false" | "null" | "undefined") => {
            (word.len(), Some(33))
        }
        _ => (word.len(), KEYWORDS.split(' ').any(|keyword| keyword == word).then_some(35)),
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, mut line: &'l str, _: usize) -> Cow<'l, str> {
        let mut shown = String::new();
        while !line.is_empty() {
            let (length, colour) = token(line);
            let (text, rest) = line.split_at(length);
            shown += &colour.map_or(text.into(), |colour| format!("\x1b[{colour}m{text}\x1b[39m"));
            line = rest;
        }
        shown.into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn history_file() -> Option<PathBuf> {
    let chosen = std::env::var_os("SMALLBLOCK_HISTORY").map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".smallblock_history"))).filter(|it| !it.as_os_str().is_empty())
}

/// Returns when the user leaves.
pub fn run(engine: &Engine) -> rustyline::Result<()> {
    let colours = match std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty()) {
        true => rustyline::ColorMode::Disabled,
        false => rustyline::ColorMode::Enabled,
    };
    let config = Config::builder().completion_type(CompletionType::List).color_mode(colours).max_history_size(1000)?;
    let mut editor = Editor::<_, FileHistory>::with_config(config.build())?;
    editor.set_helper(Some(Assistant(engine.clone())));
    // A session works as well without its history.
    let history = history_file().filter(|_| io::IsTerminal::is_terminal(&io::stdin()));
    history.as_ref().inspect(|file| drop(editor.load_history(file)));
    let (mut entry, mut was_interrupted) = (String::new(), false);
    loop {
        let line = match editor.readline(if entry.is_empty() { "> " } else { "| " }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) if !was_interrupted => {
                was_interrupted = std::mem::take(&mut entry).is_empty();
                if was_interrupted {
                    writeln!(io::stdout(), "(To leave, press Ctrl-C again or Ctrl-D, or type .exit)")?;
                }
                continue;
            }
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => return Ok(()),
            Err(other) => return Err(other),
        };
        was_interrupted = false;
        match line.trim() {
            ".exit" => return Ok(()),
            ".help" => writeln!(io::stdout(), "{HELP}")?,
            ".break" => entry.clear(),
            "" if entry.is_empty() => {}
            _ if engine.is_unfinished(entry.clone() + &line) => entry += &(line + "\n"),
            _ => {
                let whole = std::mem::take(&mut entry) + &line;
                editor.add_history_entry(&whole)?;
                history.as_ref().inspect(|file| drop(editor.append_history(file)));
                engine.run(whole);
            }
        }
    }
}
