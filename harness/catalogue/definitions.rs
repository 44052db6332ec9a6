//! The editions and requirements that a user defines in files. A record keeps them whole.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Edition, Requirement, catalogue, data};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definitions {
    /// An edition comes after any that it inherits from.
    #[serde(default)]
    pub editions: Vec<Definition>,
    #[serde(default)]
    pub requirements: Vec<Definition>,
}

/// One file, like those in `suites/editions/` or `suites/requirements/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub path: String,
    pub content: Value,
}

impl Definitions {
    pub fn is_empty(&self) -> bool {
        self.editions.is_empty() && self.requirements.is_empty()
    }

    /// Refuses a name that is taken. A stored record is not held to this, since a later release may
    /// have built in what was once the user's own.
    pub fn check_names(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for Definition { path, content } in &self.editions {
            let name = content["name"].as_str().unwrap_or_default();
            ensure!(
                !Edition::built_in().any(|it| it.name() == name),
                "{path}: the edition {name} is built in; give yours another name"
            );
            ensure!(seen.insert(name), "{path}: two editions are named {name}");
        }
        seen.clear();
        for (path, id) in self.ids() {
            ensure!(
                catalogue().find(id).is_none_or(|it| it.get().is_own),
                "{path}: the requirement {id} is built in; give yours another id, \
                 or change its severity in an edition of your own"
            );
            ensure!(seen.insert(id), "{path}: two requirements have the id {id}");
        }
        Ok(())
    }

    /// Makes them known to this process. They hide any earlier ones with the same names, so that
    /// records with different drafts of one edition can be opened in turn.
    pub fn install(&self) -> Result<()> {
        static LATEST: Mutex<Option<Definitions>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_empty() || latest.as_ref() == Some(self) {
            return Ok(());
        }
        *latest = None;
        let ids = Vec::from_iter(self.ids().map(|(_, id)| id));
        for Definition { path, content } in &self.editions {
            Edition::define(content.clone(), &ids).with_context(|| path.clone())?;
        }
        for Definition { path, content } in &self.requirements {
            let rows = requirements(content.clone()).with_context(|| path.clone())?;
            rows.into_iter().for_each(|row| catalogue().add(row));
        }
        *latest = Some(self.clone());
        Ok(())
    }

    /// Each requirement's id, after the path of its file.
    fn ids(&self) -> impl Iterator<Item = (&str, &str)> {
        self.requirements.iter().flat_map(|file| {
            let rows = file.content["requirements"].as_array().into_iter();
            let ids = rows.flatten().filter_map(|row| row["id"].as_str());
            ids.map(|id| (file.path.as_str(), id))
        })
    }
}

fn requirements(mut file: Value) -> Result<Vec<Requirement>> {
    fill_in(&mut file, "area", json!("Own requirements"));
    let rows = file.get_mut("requirements").and_then(Value::as_array_mut);
    for row in rows.into_iter().flatten() {
        let severity = match row["level"].as_str() {
            Some("SHOULD") => "warn",
            Some("MAY") => "note",
            _ => "fail",
        };
        let everywhere = json!({Edition::Launch.name(): {"severity": severity}});
        fill_in(row, "editions", everywhere);
        fill_in(row, "level", json!("MUST"));
        fill_in(row, "roles", json!(["registry"]));
        fill_in(row, "basis", json!("outside"));
    }
    data::conform(&file, "suites/formats/requirements.schema.json")?;
    let read = |written: &Value| {
        let id = &written["id"];
        let row = Requirement::deserialize(written);
        let mut row = row.with_context(|| format!("requirement {id}"))?;
        for ruling in &row.rulings {
            let exists = catalogue().ruling(ruling).is_some();
            ensure!(exists, "requirement {id}: there is no ruling {ruling}");
        }
        row.make_own(file["area"].as_str().unwrap_or_default());
        Ok(row)
    };
    let rows = file["requirements"].as_array().into_iter().flatten();
    rows.map(read).collect()
}

fn fill_in(object: &mut Value, member: &str, default: Value) {
    if let Some(members) = object.as_object_mut() {
        members.entry(member).or_insert(default);
    }
}
