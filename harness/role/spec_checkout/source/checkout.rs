//! Reads the files of a spec checkout. Links are not followed, so nothing outside it is read.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use crate::catalogue::data;
use crate::record::Source;
use crate::rules::json;
use crate::rules::manifest::locate::{self, Cursor};

const SAMPLE: &str = "vectors/spec";
const FILE_MEBIBYTES: u64 = 4;
const TOTAL_MEBIBYTES: usize = 64;
const MAX_DEPTH: usize = 16;
/// How many files and folders are looked at.
const MAX_NAMES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Markdown,
    Json,
    Yaml,
    Cddl,
}

pub struct File {
    /// As the user would open it.
    pub name: String,
    /// The folders below the checkout, then the file's own name.
    pub path: Vec<String>,
    pub syntax: Syntax,
    /// Without a byte-order mark.
    pub text: String,
}

#[derive(Default)]
pub struct Checkout {
    pub name: String,
    pub files: Vec<File>,
    /// A sentence for each file that may matter and was not read.
    pub unread: Vec<String>,
    /// The links.
    pub ignored: Vec<String>,
    names: usize,
    bytes: usize,
}

impl Syntax {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "md" | "markdown" => Some(Self::Markdown),
            "json" | "jsonld" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "cddl" => Some(Self::Cddl),
            _ => None,
        }
    }
}

impl Checkout {
    pub fn files_in(&self, syntax: Syntax) -> impl Iterator<Item = &File> {
        self.files.iter().filter(move |it| it.syntax == syntax)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let mut checkout = Self {
            name: folder.display().to_string(),
            ..Self::default()
        };
        let walked = checkout.walk(folder, &[]);
        walked.with_context(|| format!("cannot read the folder {}", folder.display()))?;
        Ok(checkout)
    }

    /// The miniature checkout that is built in.
    pub fn sample() -> Self {
        let file = |file: data::File| {
            Some(File {
                path: file.path.split('/').skip(2).map(str::to_owned).collect(),
                syntax: Syntax::of(Path::new(&file.path))?,
                text: String::from_utf8_lossy(file.bytes).into_owned(),
                name: file.path,
            })
        };
        Self {
            name: SAMPLE.to_owned(),
            files: data::files(SAMPLE).into_iter().filter_map(file).collect(),
            ..Self::default()
        }
    }

    fn walk(&mut self, folder: &Path, above: &[String]) -> Result<()> {
        ensure!(
            above.len() <= MAX_DEPTH,
            "folders are nested more than {MAX_DEPTH} deep"
        );
        let children = folder.read_dir()?.take(MAX_NAMES + 1);
        let mut children = children.collect::<Result<Vec<_>, _>>()?;
        self.names += children.len();
        ensure!(self.names <= MAX_NAMES, "it holds over {MAX_NAMES} files");
        children.sort_by_key(fs::DirEntry::file_name);
        for child in children {
            let own = child.file_name().to_string_lossy().into_owned();
            if own.starts_with('.') || own == "node_modules" {
                continue;
            }
            let (path, kind) = ([above, &[own]].concat(), child.file_type()?);
            if kind.is_dir() {
                self.walk(&child.path(), &path)?;
            } else if kind.is_file() {
                self.add(&child.path(), path)?;
            } else {
                self.ignored.push(format!("{} (a link)", path.join("/")));
            }
        }
        Ok(())
    }

    fn add(&mut self, at: &Path, path: Vec<String>) -> Result<()> {
        let Some(syntax) = Syntax::of(at) else {
            return Ok(());
        };
        let name = at.display().to_string();
        match text(at, syntax) {
            Ok(text) => {
                self.bytes += text.len();
                self.files.push(File {
                    name,
                    path,
                    syntax,
                    text,
                });
            }
            Err(why) => self.unread.push(format!("{name} was not read: {why}")),
        }
        ensure!(
            self.bytes <= TOTAL_MEBIBYTES << 20,
            "it holds over {TOTAL_MEBIBYTES} MiB of Markdown, JSON, YAML and CDDL"
        );
        Ok(())
    }
}

fn text(path: &Path, syntax: Syntax) -> Result<String> {
    let size = path.metadata()?.len();
    ensure!(
        size <= FILE_MEBIBYTES << 20,
        "it is over {FILE_MEBIBYTES} MiB"
    );
    let text = fs::read_to_string(path)?;
    let text = text.trim_start_matches('\u{feff}');
    let is_too_deep = syntax == Syntax::Json
        && json::Size::of(text.as_bytes()).depth > json::MAX_DEPTH
        && json::parse(text.as_bytes()) == Err(json::JsonError::TooDeep);
    ensure!(!is_too_deep, "{}", json::JsonError::TooDeep);
    Ok(text.to_owned())
}

impl File {
    pub fn short_name(&self) -> String {
        self.path.join("/")
    }

    /// Whether its own name or a folder's has this word.
    pub fn is_filed_under(&self, word: &str) -> bool {
        let mut words = self.path.iter().flat_map(|it| it.split(['-', '_', '.']));
        words.any(|it| it.eq_ignore_ascii_case(word))
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(self.text.as_bytes(), &self.name)
    }

    /// The rest of the line from a position.
    pub fn source_from(&self, start: usize) -> Source {
        let start = self.text.floor_char_boundary(start);
        self.cursor().source(start..self.text.len())
    }

    /// Where the value at `pointer` is written.
    pub fn source(&self, pointer: &str) -> Source {
        let span = if self.syntax == Syntax::Json {
            let found = locate::texts(self.text.trim(), [pointer].into_iter());
            found.first().map_or(0..0, |it| span(&self.text, it.1))
        } else {
            // The YAML reader keeps no positions, so each key is sought after the one above it.
            locate::steps(pointer).fold(0..0, |span, key| {
                let rest = self.text.get(span.end..).unwrap_or_default();
                let forms = [
                    format!(" {key}:"),
                    format!("\n{key}:"),
                    format!("\"{key}\":"),
                    format!("'{key}':"),
                ];
                let found = forms.iter().filter_map(|it| rest.find(it)).min();
                found.map_or(span.clone(), |at| {
                    span.end + at + 1..span.end + at + 1 + key.len()
                })
            })
        };
        self.cursor().source(span)
    }

    pub fn not_yaml(&self, error: &anyhow::Error) -> (String, Source) {
        let place = error.downcast_ref().and_then(serde_saphyr::Error::location);
        let above = place.map_or(0, |place| place.line().saturating_sub(1) as usize);
        let lines = self.text.split_inclusive('\n');
        let at = lines.take(above).map(str::len).sum();
        (format!("it is not YAML: {error}"), self.source_from(at))
    }

    /// What is wrong with a file that is not JSON, and where.
    pub fn malformed(&self, error: &json::JsonError) -> (String, Source) {
        let (at, message) = match error {
            json::JsonError::Malformed { offset, message } => (*offset, message.clone()),
            error => (0, error.to_string()),
        };
        let message = format!("it is not JSON: {message}");
        (message, self.cursor().source(at..at + 1))
    }
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn span(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr());
    start..start + part.len()
}
