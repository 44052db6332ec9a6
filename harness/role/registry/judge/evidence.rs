//! What a rule looks at: a request, its answer and the model.

use serde_json::Value;

use super::asked::Asked;
use crate::role::registry::answer::{Answer, Item, Page};
use crate::role::registry::matches::{Matches, Scope};
use crate::role::registry::model::Model;
use crate::rules::response::Endpoint;

pub struct Evidence<'a> {
    pub answer: &'a Answer,
    pub asked: Asked<'a>,
    pub model: &'a Model,
    /// What the same request finds without its filter, if that is known.
    pub matches: Option<&'a Matches>,
}

impl<'a> Evidence<'a> {
    pub fn of(answer: &'a Answer, model: &'a Model) -> Self {
        let asked = Asked::of(&answer.call);
        let listed = || model.matches.get(&Scope::List);
        let matches = match (asked.endpoint, asked.text) {
            (Endpoint::List, _) | (Endpoint::Explore, None) => listed(),
            (_, Some(text)) => {
                let merged = model.matches.get(&Scope::Merged(text.to_owned()));
                let merged = merged.filter(|_| asked.is_merged());
                merged.or_else(|| model.matches_of(text))
            }
            _ => None,
        };
        Self {
            answer,
            asked,
            model,
            matches,
        }
    }

    /// Whether the request, sent again, would surely find this entry again.
    pub fn is_sure_of(&self, item: Item<'_>) -> bool {
        let identifier = item.identifier().unwrap_or_default();
        let is_steady = match self.asked.endpoint {
            Endpoint::List => true,
            _ => self.model.steady && !self.asked.is_merged(),
        };
        is_steady || self.matches.is_some_and(|it| it.sure.contains(identifier))
    }

    /// The entries that the request would surely find without its filter: each as the registry
    /// showed it, and in its fullest form.
    pub fn candidates(&self) -> impl Iterator<Item = (Item<'a>, &'a Value)> + use<'a> {
        let index = &self.model.index;
        self.matches.into_iter().flat_map(move |matches| {
            let is_sure =
                |it: &Item<'_>| it.identifier().is_some_and(|it| matches.sure.contains(it));
            let items = matches.answer.items().filter(is_sure);
            items.map(move |item| (item, index.look_up(item)))
        })
    }

    pub fn count_on(&self, page: &Page) -> u64 {
        page.items(self.asked.endpoint).count() as u64
    }
}
