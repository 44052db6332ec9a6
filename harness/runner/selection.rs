//! `--only` and `--skip`.

use anyhow::{Result, bail};
use wildmatch::WildMatch;

use super::Case;
use crate::transport::console;

/// Globs over case ids. `*` matches any text, slashes included, and a folder matches its cases.
#[derive(Clone, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Selection {
    pub fn has_globs(&self) -> bool {
        !(self.only.is_empty() && self.skip.is_empty())
    }

    pub fn includes(&self, id: &str) -> bool {
        (self.only.is_empty() || any_matches(&self.only, id)) && !self.skips(id)
    }

    pub fn skips(&self, id: &str) -> bool {
        any_matches(&self.skip, id)
    }

    /// The `--only` globs that ask for this case.
    pub fn asking_for<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a String> {
        let globs = self.only.iter();
        globs.filter(move |glob| matches(glob, id) && !self.skips(id))
    }

    /// The part of this selection that concerns these cases. `None` if it leaves them all out.
    pub fn within(&self, cases: &[Case]) -> Option<Self> {
        let mut part = self.clone();
        for globs in [&mut part.only, &mut part.skip] {
            globs.retain(|glob| cases.iter().any(|case| matches(glob, &case.id)));
        }
        cases
            .iter()
            .any(|case| self.includes(&case.id))
            .then_some(part)
    }

    /// Refuses a mistyped `--only`, which would otherwise test less without a word. A mistyped
    /// `--skip` only tests more, so it gets a warning.
    pub fn check<'a>(&self, cases: impl Iterator<Item = &'a Case> + Clone) -> Result<()> {
        for glob in &self.only {
            if !cases.clone().any(|case| matches(glob, &case.id)) {
                bail!("--only {glob:?} matches no case of this run; `list cases` shows the ids");
            }
        }
        for glob in &self.skip {
            if !cases.clone().any(|case| matches(glob, &case.id)) {
                console::warn(&format!(
                    "warning: --skip {glob:?} matches no case of this run; `list cases` shows the ids"
                ));
            }
        }
        if !cases.clone().any(|case| self.includes(&case.id)) {
            bail!("--skip leaves no case to run");
        }
        Ok(())
    }
}

fn any_matches(globs: &[String], id: &str) -> bool {
    globs.iter().any(|glob| matches(glob, id))
}

fn matches(glob: &str, id: &str) -> bool {
    let folder = format!("{}/*", glob.trim_end_matches('/'));
    WildMatch::new(glob).matches(id) || WildMatch::new(&folder).matches(id)
}
