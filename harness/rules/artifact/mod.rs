//! Judges what an entry leads to, by the artifact's own specification.
//!
//! ARD 0.91 §3.3 leaves an artifact's insides alone, so all of this is advice.

mod archive;
mod kinds;

use std::borrow::Cow;
use std::io::ErrorKind;

use serde_json::Value;

pub use self::archive::Format;
use self::kinds::{Kind, Main, Syntax};
use super::trust::signature::{Digest, Document};
use super::{entry, json};
use crate::catalogue::{Req, data, req};
use crate::record::{Judgement, cut, quote};

const SYNTAX: Req = req!("artifact.syntax");
const KIND: Req = req!("artifact.kind");
const REQUIRED: Req = req!("artifact.required");
const CONSTRAINTS: Req = req!("artifact.constraints");
const LEGACY: Req = req!("artifact.legacy-shape");
const LABEL: Req = req!("artifact.content-type");
const DIGEST: Req = req!("artifact.digest");
const VERSION: Req = req!("artifact.version");
pub const REQUIREMENTS: [Req; 8] = [
    SYNTAX,
    KIND,
    REQUIRED,
    CONSTRAINTS,
    LEGACY,
    LABEL,
    DIGEST,
    VERSION,
];

/// What servers call a file of any kind, or of any kind of one syntax.
const GENERAL_LABELS: &str = "application/json application/octet-stream binary/octet-stream \
    application/zip application/x-zip-compressed application/gzip application/x-gzip \
    application/yaml application/x-yaml text/yaml text/plain text/markdown";
/// How many faults of one artifact a message names.
const NAMED: usize = 5;
const NAME_CHARS: usize = 200;
/// A parsed document takes up to this much memory.
const MAX_WEIGHT: usize = 256 << 20;
const MAX_YAML: usize = 4 << 20;

/// One entry's artifact, and where the findings about it go.
pub struct Artifact<'a> {
    pub entry: &'a Value,
    /// Of the entry's `url` or `data`.
    pub pointer: String,
    pub j: &'a mut Judgement,
}

/// Why an artifact is past a limit of ours.
pub type Unread = String;

/// Judges an entry's `data`, or that of each entry in its inline catalog.
pub fn judge_data(entry: &Value, pointer: &str, is_whole: bool, j: &mut Judgement) {
    let pointer = json::child(pointer, "data");
    if entry::is_catalog(entry) {
        for (index, inner) in json::items(&entry["data"]["entries"]).enumerate() {
            judge_data(inner, &format!("{pointer}/entries/{index}"), true, j);
        }
    } else if entry["data"].is_object() {
        let mut artifact = Artifact { entry, pointer, j };
        if is_whole {
            artifact.inline();
        } else if artifact.is_of_known_kind() || entry["digest"].is_string() {
            let reason = format!(
                "{} is too large to check (serve it at a `url`)",
                artifact.pointer
            );
            artifact.j.cut_short(REQUIRED, reason);
        }
    }
}

impl Artifact<'_> {
    pub fn report(&mut self, rule: Req, fault: &str, hint: impl Into<Cow<'static, str>>) {
        let name = entry::name(self.entry);
        self.j.set_subject(name);
        let message = format!("{}: {fault}", cut(name, NAME_CHARS));
        self.j.report(rule, &self.pointer, message, hint);
    }

    fn inline(&mut self) {
        let data = &self.entry["data"];
        self.digest(|| serde_json_canonicalizer::to_vec(data).unwrap_or_default());
        match self.kind() {
            Some(kind) if matches!(kind.syntax, Syntax::Json | Syntax::Yaml) => {
                self.value(kind, data)
            }
            Some(kind) => {
                let fault = format!("its `data` is JSON, but its type is that of {}", kind.name);
                self.report(
                    SYNTAX,
                    &fault,
                    "Serve the file, and point to it with `url`.",
                );
            }
            None => {}
        }
    }

    /// Judges the bytes at the entry's `url`. `label` is their content type, if a server gave one.
    pub fn fetched(&mut self, bytes: &[u8], label: Option<&str>) -> Result<(), Unread> {
        let label = label.map(|it| it.split(';').next().unwrap_or_default().trim());
        let is = |wanted| label.is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        if is("text/event-stream") {
            self.is_endpoint("opens an event stream");
            return Ok(());
        }
        self.digest(|| bytes.to_vec());
        let Some(kind) = self.kind() else {
            return Ok(());
        };
        self.j.saw(KIND);
        let archive = Format::of(bytes);
        if json::looks_like_html(bytes) {
            let hint =
                "Point `url` at the file itself. On a repository's site, that is its raw address.";
            self.report(
                KIND,
                &format!("its `url` gives a web page, not {}", kind.name),
                hint,
            );
            return Ok(());
        } else if let Some(archive) = archive.filter(|_| kind.syntax != Syntax::Archive) {
            self.is_other(archive.name(), kind);
            return Ok(());
        }
        if let Some(label) = label {
            self.j.saw(LABEL);
            if !entry::is_type(self.media_type(), label)
                && !GENERAL_LABELS.split_whitespace().any(is)
            {
                let fault = format!("its artifact is served as {}", quote(label));
                self.report(LABEL, &fault, "Serve it with the entry's type.");
            }
        }
        match &kind.main {
            Some(main) => self.archive(kind, main, archive, bytes),
            None => self.text(kind, kind.syntax, bytes),
        }
    }

    /// Says that the `url` answers as a live service does, where the entry promises a document.
    pub fn is_endpoint(&mut self, sign: &str) {
        if let Some(kind) = self.kind().filter(|it| !it.forms.is_empty()) {
            let fault = format!(
                "its `url` {sign}, so it is a live endpoint and not {}",
                kind.name
            );
            let hint = "Point `url` at the document that describes the endpoint. An MCP server's card is usually at the endpoint plus `/server-card`.";
            self.report(KIND, &fault, hint);
        }
    }

    pub fn is_of_known_kind(&self) -> bool {
        self.kind().is_some_and(|it| !it.forms.is_empty())
    }

    fn media_type(&self) -> &str {
        self.entry["type"].as_str().unwrap_or_default()
    }

    fn kind(&self) -> Option<&'static Kind> {
        Kind::of(self.media_type())
    }

    fn is_other(&mut self, found: &str, kind: &Kind) {
        let fault = format!("its artifact is {found}, not {}", kind.name);
        self.report(
            KIND,
            &fault,
            "Change the entry's `type`, or point to the right file.",
        );
    }

    fn unreadable(&mut self, why: &str, kind: &Kind) {
        let fault = format!("its artifact cannot be read as {}: {why}", kind.name);
        self.report(SYNTAX, &fault, "Correct the file, or the entry's `type`.");
    }

    /// A digest by an algorithm that we do not know is left alone.
    fn digest(&mut self, bytes: impl FnOnce() -> Vec<u8>) {
        let Some(stated) = self.entry["digest"].as_str().map(str::to_ascii_lowercase) else {
            return;
        };
        if !["sha256:", "sha384:", "sha512:"]
            .iter()
            .any(|it| stated.starts_with(it))
        {
            return;
        }
        self.j.saw(DIGEST);
        let (stated, document) = (Value::from(stated), Document::from(bytes()));
        if !Digest::read(&stated).is_some_and(|it| it.matches(&document)) {
            let fault = format!("its artifact does not have the digest {}", quote(&stated));
            let hint = "Give the digest of the file as it is served, or of `data` in the form of RFC 8785, in hex.";
            self.report(DIGEST, &fault, hint);
        }
    }

    fn archive(
        &mut self,
        kind: &Kind,
        main: &Main,
        found: Option<Format>,
        bytes: &[u8],
    ) -> Result<(), Unread> {
        self.j.saw(SYNTAX);
        let is_zip = self.media_type().to_ascii_lowercase().contains("+zip");
        let due = if is_zip { Format::Zip } else { Format::Gzip };
        let listed = match found {
            Some(format) if format == due => format.list(bytes, &main.file),
            _ => Err(std::io::Error::other(format!("it is not {}", due.name()))),
        };
        let listing = match listed {
            Ok(listing) => listing,
            Err(error) if error.kind() == ErrorKind::FileTooLarge => return Err(error.to_string()),
            Err(error) => {
                self.unreadable(&error.to_string(), kind);
                return Ok(());
            }
        };
        if let Some(name) = &listing.escape {
            let fault = format!("the member {} leads out of its archive", quote(name));
            self.report(
                REQUIRED,
                &fault,
                "Keep every path and link inside the archive.",
            );
        }
        let hint = kind
            .forms
            .last()
            .map(|it| it.hint.clone())
            .unwrap_or_default();
        let Some((path, bytes)) = &listing.main else {
            let mut others = Kind::all().filter(|it| {
                it.main
                    .as_ref()
                    .is_some_and(|it| listing.names.contains(&it.file))
            });
            match others.next() {
                Some(other) => self.is_other(&other.name, kind),
                None => self.report(REQUIRED, &format!("its archive has no {}", main.file), hint),
            }
            return Ok(());
        };
        if main.at_root && *path != main.file {
            let fault = format!("its archive has {} inside a folder", main.file);
            self.report(CONSTRAINTS, &fault, hint);
        }
        self.text(kind, main.syntax, bytes)
    }

    fn text(&mut self, kind: &Kind, syntax: Syntax, bytes: &[u8]) -> Result<(), Unread> {
        self.j.saw(SYNTAX);
        let bytes = json::without_bom(bytes);
        if json::Size::of(bytes).weight > MAX_WEIGHT {
            return Err(format!("reading it takes over {} MiB", MAX_WEIGHT >> 20));
        }
        let as_json = json::parse(bytes);
        let yaml = |bytes: &[u8]| data::yaml(bytes).map_err(|why| format!("it is not YAML: {why}"));
        let read = match (syntax, as_json) {
            (_, Err(error @ json::JsonError::TooDeep)) => return Err(error.to_string()),
            (Syntax::FrontMatter, Ok(value)) if value.is_object() => {
                let other = Kind::all().find(|it| it.recognise(&value).is_some());
                self.is_other(other.map_or("a JSON document", |it| &it.name), kind);
                return Ok(());
            }
            (Syntax::FrontMatter, _) => front_matter(bytes).and_then(|it| yaml(it.as_bytes())),
            (_, Ok(value)) => Ok(value),
            (Syntax::Yaml, _) if bytes.len() > MAX_YAML => {
                return Err(format!("it is YAML of over {} MiB", MAX_YAML >> 20));
            }
            (Syntax::Yaml, _) => yaml(bytes),
            (_, Err(error)) => Err(format!("it is not JSON: {error}")),
        };
        match read {
            Ok(value) => self.value(kind, &value),
            Err(why) => self.unreadable(why.lines().next().unwrap_or_default(), kind),
        }
        Ok(())
    }

    fn value(&mut self, kind: &Kind, value: &Value) {
        let Some(usual) = kind.forms.last() else {
            return;
        };
        self.j.saw(KIND);
        let own = kind.recognise(value);
        if own.is_none() && kind.main.is_none() && kind.syntax != Syntax::FrontMatter {
            if value.get("jsonrpc").is_some() {
                return self.is_endpoint("answers in JSON-RPC");
            } else if let Some(other) = Kind::all().find(|it| it.recognise(value).is_some()) {
                return self.is_other(&other.name, kind);
            }
        }
        let form = own.unwrap_or(usual);
        self.j.saw(LEGACY);
        if let Some(shape) = &form.obsolete {
            let fault = format!(
                "its artifact is {} in {shape}, which is obsolete here",
                kind.name
            );
            return self.report(LEGACY, &fault, form.hint.clone());
        }
        let breaches = form.schema().map(|it| it.breaches(value, "", self.j));
        for (rule, fault) in [(REQUIRED, "is not whole"), (CONSTRAINTS, "is not right")] {
            let of_rule = breaches
                .iter()
                .flatten()
                .filter(|it| it.requirement == rule);
            let mut faults = Vec::from_iter(of_rule.take(NAMED + 1).map(|it| {
                let place = match it.message.starts_with('`') {
                    true => it.pointer.rsplit_once('/').map_or("", |it| it.0),
                    false => &it.pointer,
                };
                format!(
                    "{place}{}{}",
                    if place.is_empty() { "" } else { ": " },
                    it.message
                )
            }));
            faults
                .iter_mut()
                .skip(NAMED)
                .for_each(|it| *it = "and more".to_owned());
            if !faults.is_empty() {
                let fault = format!(
                    "as {}, its artifact {fault}: {}",
                    kind.name,
                    faults.join("; ")
                );
                self.report(rule, &fault, form.hint.clone());
            }
        }
        let theirs = kind
            .version
            .as_ref()
            .and_then(|it| value.pointer(it)?.as_str());
        if let Some((ours, theirs)) = self.entry["version"].as_str().zip(theirs) {
            self.j.saw(VERSION);
            if ours != theirs {
                let fault = format!(
                    "its `version` is {}, and its artifact's {}",
                    quote(ours),
                    quote(theirs)
                );
                self.report(VERSION, &fault, "Give both the same version.");
            }
        }
    }
}

/// The YAML between the two lines of `---` with which a file begins.
fn front_matter(bytes: &[u8]) -> Result<String, String> {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_YAML)]);
    let mut parts = Vec::from_iter(text.lines()).into_iter();
    let is_fence = |line: &str| line.trim_end() == "---";
    let end = parts
        .next()
        .filter(|it| is_fence(it))
        .and_then(|_| parts.clone().position(is_fence));
    let end = end.ok_or("it does not begin with front matter between two lines of `---`")?;
    Ok(parts.as_slice()[..end].join("\n"))
}

#[cfg(test)]
mod tests;
