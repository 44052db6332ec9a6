//! Finds and reads what a checkout states ARD in: schemas, OpenAPI, CDDL, context and prose.

pub mod api;
pub mod block;
pub mod cddl;
pub mod checkout;
pub mod compiled;
pub mod difference;
pub mod library;
pub mod outline;
pub mod prose;
pub mod schema_error;
pub mod schemas;
pub mod tables;
mod translation;
pub mod types;

use std::collections::BTreeMap;

use serde_json::Value;

use self::api::Api;
use self::cddl::Grammar;
use self::checkout::{Checkout, File, Syntax};
use self::outline::{Outline, Outliner};
use self::prose::Prose;
use self::schemas::Schemas;
use super::faults::{Faults, listed};
use crate::catalogue::req;
use crate::record::Breach;
use crate::rules::json;

pub struct Sources<'a> {
    pub checkout: &'a Checkout,
    pub schemas: Schemas<'a>,
    pub manifest: Option<Outline<'a>>,
    pub entry: Option<Outline<'a>>,
    /// Every named schema, such as `entry.schema.json#/$defs/Entry`.
    pub definitions: BTreeMap<String, Outline<'a>>,
    pub api: Option<Api<'a>>,
    pub grammar: Option<Grammar<'a>>,
    /// The JSON-LD context's file, and its terms.
    pub context: Option<(&'a File, Value)>,
    /// The specification proper comes first.
    pub prose: Vec<Prose<'a>>,
    /// What a limit of ours kept from being read.
    pub gaps: Vec<String>,
}

impl<'a> Sources<'a> {
    /// What cannot be read is written into `faults`, and left out.
    pub fn read(checkout: &'a Checkout, faults: &mut Faults) -> Self {
        let schemas = Schemas::load(checkout, faults);
        let (library, is_read) = (&schemas.library, schemas.excess.is_none());
        let mut outliner = Outliner::new(library, &schemas.files);
        let [manifest, entry] = [&schemas.manifest, &schemas.entry]
            .map(|it| it.as_ref().and_then(|it| outliner.outline(&it.node)));
        let api = schemas.api.filter(|it| schemas.sound.contains(it));
        let api = api.map(|it| Api::read(library, it, &mut outliner));
        let named = schemas.sound.iter().flat_map(|it| library.named(*it));
        let definitions = named.filter_map(|it| Some((schemas.cite(&it), outliner.outline(&it)?)));
        let definitions = definitions.collect();
        let excess = outliner.excess().filter(|_| is_read);
        let excess = excess.map(|why| format!("{} was not read whole: {why}", checkout.name));
        let gaps = checkout.unread.iter().chain(&schemas.excess).cloned();
        let grammar = checkout
            .files_in(Syntax::Cddl)
            .min_by_key(|it| it.path.len());
        Self {
            gaps: gaps.chain(excess).collect(),
            grammar: grammar.and_then(|file| Grammar::read(file, faults)),
            context: context(checkout, faults),
            prose: Prose::all_in(checkout),
            checkout,
            schemas,
            manifest,
            entry,
            definitions,
            api,
        }
    }

    /// The manifest, and each request and answer, by name.
    pub fn messages(&self) -> Vec<(String, &Outline<'a>)> {
        let published = [("manifest", &self.manifest), ("entry", &self.entry)].into_iter();
        let mut published = published.filter_map(|it| Some((it.0.to_owned(), it.1.as_ref()?)));
        let operations = self.api.iter().flat_map(|it| &it.operations);
        let sent = operations.flat_map(|(name, operation)| {
            let parts = operation.outlines.iter();
            parts.map(move |(part, outline)| (format!("{name} {part}"), outline))
        });
        published.next().into_iter().chain(sent).collect()
    }

    /// The schemas and the CDDL that do not parse or compile.
    pub fn unusable(&self) -> Vec<String> {
        let schemas = &self.schemas;
        let files = schemas.files.iter().enumerate();
        let unsound = files
            .filter(|it| !schemas.sound.contains(&it.0))
            .map(|it| *it.1);
        let grammars = self
            .checkout
            .files_in(Syntax::Cddl)
            .filter(|_| self.grammar.is_none());
        let all = unsound
            .chain(schemas.broken.iter().copied())
            .chain(grammars);
        all.map(File::short_name).collect()
    }

    /// Says which files were used for what, and which were not.
    pub fn describe(&self) -> Vec<String> {
        let schemas = &self.schemas;
        let mut lines = Vec::new();
        for (role, schema) in [("Entry", &schemas.entry), ("Manifest", &schemas.manifest)] {
            let cited = schema.as_ref().map(|it| schemas.cite(&it.node));
            lines.push(format!("{role} schema: {}.", listed(cited.as_slice())));
        }
        let grammar = self.grammar.as_ref().map(|it| it.file);
        let roles = [
            (
                "OpenAPI",
                schemas.api.and_then(|it| schemas.files.get(it).copied()),
            ),
            ("CDDL", grammar),
            ("context", self.context.as_ref().map(|it| it.0)),
            ("prose", self.prose.first().map(|it| it.file)),
        ];
        let roles = roles.map(|(role, file)| {
            format!("{role}: {}", listed(file.map(File::short_name).as_slice()))
        });
        lines.push(roles.join("; ") + ".");
        let in_use = schemas.in_use();
        let files = schemas.files.iter().enumerate();
        let unused = files.filter(|it| !in_use.contains(&it.0)).map(|it| *it.1);
        let grammars = self.checkout.files_in(Syntax::Cddl);
        let unused =
            unused.chain(grammars.filter(|it| grammar.is_none_or(|used| used.name != it.name)));
        let unused = unused
            .map(File::short_name)
            .chain(self.checkout.ignored.iter().cloned());
        let unused = Vec::from_iter(unused);
        lines.extend((!unused.is_empty()).then(|| format!("Not used: {}.", listed(&unused))));
        lines
    }
}

/// The file nearest the top that holds nothing but `@context`.
fn context<'a>(checkout: &'a Checkout, faults: &mut Faults) -> Option<(&'a File, Value)> {
    let mut found = Vec::new();
    for file in checkout.files_in(Syntax::Json) {
        let is_named = file.is_filed_under("context") || file.is_filed_under("jsonld");
        match is_named.then(|| json::parse(file.text.as_bytes())) {
            Some(Ok(mut value)) if json::keys(&value).eq(["@context"]) => {
                found.push((file, value["@context"].take()));
            }
            // Under such a name, it has been reported as a schema.
            Some(Err(error)) if !schemas::is_named(file) => {
                let (message, source) = file.malformed(&error);
                let message = format!("The context cannot be read: {message}");
                let breach = Breach::new(req!("spec.schemas-compile"), "", message);
                faults.report(breach.hint("mend it"), Some(source));
            }
            _ => {}
        }
    }
    found.into_iter().min_by_key(|it| it.0.path.len())
}
