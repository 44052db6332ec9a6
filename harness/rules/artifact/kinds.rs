//! The kinds of artifact that `suites/artifacts.json` defines.

use std::sync::{LazyLock, OnceLock};

use jsonschema::Validator;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use wildmatch::WildMatch;

use crate::catalogue::data;
use crate::rules::schema::Schema;

#[derive(Deserialize)]
struct Kinds {
    kinds: Vec<Kind>,
}

static ALL: LazyLock<Kinds> = LazyLock::new(|| data::json("suites/artifacts.json"));

/// `suites/formats/artifacts.schema.json` describes each member.
#[derive(Deserialize)]
pub struct Kind {
    pub name: String,
    #[serde(deserialize_with = "globs")]
    types: Vec<WildMatch>,
    pub syntax: Syntax,
    pub main: Option<Main>,
    pub version: Option<String>,
    pub forms: Vec<Form>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Json,
    Yaml,
    FrontMatter,
    Archive,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Main {
    pub file: String,
    pub syntax: Syntax,
    pub at_root: bool,
}

#[derive(Deserialize)]
pub struct Form {
    sign: Option<Value>,
    schema: Option<String>,
    pub obsolete: Option<String>,
    #[serde(default)]
    pub hint: String,
    #[serde(skip)]
    compiled_sign: OnceLock<Option<Validator>>,
    #[serde(skip)]
    compiled_schema: OnceLock<Schema>,
}

fn globs<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<WildMatch>, D::Error> {
    let texts = Vec::<String>::deserialize(list)?;
    Ok(texts.iter().map(|it| WildMatch::new(it)).collect())
}

impl Kind {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ALL.kinds.iter()
    }

    pub fn of(media_type: &str) -> Option<&'static Self> {
        let whole = media_type.to_ascii_lowercase().replace(' ', "");
        let names = [whole.split(';').next()?, &whole];
        let lists = |glob: &WildMatch| names.iter().any(|it| glob.matches(it));
        Self::all().find(|kind| kind.types.iter().any(lists))
    }

    /// The form whose sign the value fits.
    pub fn recognise(&self, value: &Value) -> Option<&Form> {
        self.forms.iter().find(|form| {
            let compile = || jsonschema::draft202012::new(form.sign.as_ref()?).ok();
            let sign = form.compiled_sign.get_or_init(compile).as_ref();
            value.is_object() && sign.is_some_and(|it| it.is_valid(value))
        })
    }
}

impl Form {
    pub fn schema(&self) -> Option<&Schema> {
        let name = self.schema.as_ref()?;
        let load = || Schema::load(&format!("suites/schemas/artifacts.json#/$defs/{name}"));
        Some(self.compiled_schema.get_or_init(load))
    }
}
