//! Learns what a registry holds and offers, so that cases can ask about things that exist.

use std::collections::HashSet;

use serde_json::json;

use super::answer::{Answer, Item};
use super::call::{Call, Validity};
use super::index::{Index, buckets};
use super::known::Known;
use super::matches::Scope;
use super::model::Model;
use super::queries::{self, BROAD};
use super::terms::{TERMS, Term};
use super::topics;
use super::traffic::Traffic;
use crate::record::Stop;

/// The facets that we try.
const FACETS: [&str; 3] = ["type", "publisher", "tags"];
/// With this many results for one text, every case has enough to work with.
const ENOUGH: usize = 25;
/// How far an answer is followed where the content is known: enough for the fixtures at five a page.
pub const KNOWN_PAGES: usize = 30;

/// The texts that a survey tries, beside those that it finds itself.
#[derive(Default)]
pub struct Texts<'a> {
    /// Those that the user knows to find something.
    pub own: &'a [String],
    /// Those that the search vectors ask for.
    pub of_vectors: Vec<String>,
}

pub async fn survey(traffic: &mut Traffic<'_>, texts: Texts<'_>, known: Option<&Known>) -> Model {
    let mut model = Model::new(Index::of(known), queries::made_up(traffic.seed()));
    let text = texts.own.first().map_or(BROAD[0], String::as_str);
    let first = vec![Call::text(text, model.large)];
    for answer in traffic.ask("survey/first", first, 1).await {
        match answer {
            Ok(answer) if matches!(answer.first.status, 400 | 422) => model.large = 10,
            Ok(answer) => model.obstacle = answer.first.obstacle(),
            Err(stop) => model.obstacle = Some(stop),
        }
    }
    if model.obstacle.is_some() {
        return model;
    }
    let mut survey = Survey { traffic, model };
    let list_pages = if known.is_some() { KNOWN_PAGES } else { 2 };
    survey.optional_endpoints(text, list_pages).await;
    let deep = texts.of_vectors;
    survey.try_texts("survey/vectors", deep, KNOWN_PAGES).await;

    let mut texts = texts.own.to_vec();
    texts.extend(queries::suggest(&survey.model.index));
    texts.extend(
        BROAD
            .iter()
            .take(if known.is_some() { BROAD.len() } else { 1 })
            .map(|it| (*it).to_owned()),
    );
    survey.try_texts("survey/queries", texts, 2).await;
    if !survey.has_enough() {
        let texts = BROAD.map(str::to_owned).to_vec();
        survey.try_texts("survey/broad-queries", texts, 2).await;
    }
    if !survey.has_enough() {
        let texts = queries::suggest(&survey.model.index);
        survey.try_texts("survey/more-queries", texts, 2).await;
    }
    survey.topics(if known.is_some() { 3 } else { 1 }).await;
    survey.basics().await;
    survey.terms().await;
    survey.model
}

struct Survey<'a, 'r> {
    traffic: &'a mut Traffic<'r>,
    model: Model,
}

impl Survey<'_, '_> {
    fn has_enough(&self) -> bool {
        let broadest = self.model.index.broadest();
        broadest.is_some_and(|(_, answer)| answer.count() >= ENOUGH)
    }

    async fn optional_endpoints(&mut self, text: &str, pages: usize) {
        let facet = |field: &str| json!({"facets": [{"field": field, "limit": 100}]});
        let mut calls = vec![
            Call::whole_list(),
            Call::explore(json!({"query": {"text": text}, "resultType": facet("type")})),
        ];
        calls.extend(FACETS.map(|field| Call::explore(json!({"resultType": facet(field)}))));
        let answers = self.traffic.ask("survey/offers", calls, pages).await;
        let (mut answers, model) = (answers.into_iter(), &mut self.model);
        if let (Some(list), Some(explore)) = (answers.next(), answers.next()) {
            model.list = offered("List", &list);
            model.explore = offered("Explore", &explore);
            model.index.set_list(list.ok());
        }
        for (field, answer) in FACETS.into_iter().zip(answers) {
            if let Ok(answer) = answer {
                let found = buckets(&answer.first.body["facets"][field]);
                model.index.facets.insert(field, found);
            }
        }
    }

    async fn try_texts(&mut self, name: &str, texts: Vec<String>, pages: usize) {
        let answers = self.search(name, texts, pages, Validity::Unknown).await;
        self.note_setback(answers.into_iter().flatten());
    }

    /// Returns the obstacle that each new text met, if any.
    async fn search(
        &mut self,
        name: &str,
        mut texts: Vec<String>,
        pages: usize,
        validity: Validity,
    ) -> Vec<Option<Stop>> {
        let model = &mut self.model;
        let searches = model.index.searches();
        let mut tried: HashSet<String> = searches.map(|(text, _)| text.to_owned()).collect();
        texts.retain(|text| tried.insert(text.clone()));
        let calls = texts.iter().map(|text| Call {
            validity,
            ..Call::text(text, model.large)
        });
        let answers = self.traffic.ask(name, calls.collect(), pages).await;
        let obstacles = answers.iter().map(obstacle).collect();
        for (text, answer) in texts.into_iter().zip(answers) {
            if let Some(answer) = answer.ok().filter(|answer| answer.first.status == 200) {
                model.search = Ok(());
                model.index.add_search(text, answer);
            }
        }
        obstacles
    }

    /// A text that is refused is the judge's business, and no reason to doubt the survey.
    async fn topics(&mut self, pages: usize) {
        if self.model.search.is_ok() {
            self.model.topics = topics::of(&self.model.index);
            let texts = self.model.topics.iter().map(|it| it.text.clone()).collect();
            self.search("survey/topics", texts, pages, Validity::Valid)
                .await;
        }
    }

    /// Tries steadiness, paging and a refusal, and then settles what each text can be relied on for.
    async fn basics(&mut self) {
        let Some((text, before)) = self.model.index.broadest() else {
            return;
        };
        let nonsense = Call {
            raw: Some(br#"{"federation":"none","query":"#.to_vec()),
            validity: Validity::Malformed,
            ..Call::text(text, 1)
        };
        // Another page size, so that no cache gives the first answer again.
        let calls = vec![
            Call::text(text, self.model.large - 1),
            Call::text(text, 1),
            nonsense,
        ];
        let answers = self.traffic.ask("survey/basics", calls, 1).await;
        let (has_more, mut steady) = (before.count() > 1, false);
        if let Some(Ok(again)) = answers.first() {
            let ranking =
                |it: Item<'_>| (it.value["identifier"].clone(), it.value["score"].clone());
            let mut pairs = before.items().zip(again.items()).peekable();
            steady = pairs.peek().is_some() && pairs.all(|(a, b)| ranking(a) == ranking(b));
        }
        self.note_setback(answers.iter().take(2).filter_map(obstacle));
        let model = &mut self.model;
        model.steady = steady;
        if let Some(Ok(paged)) = answers.get(1) {
            model.cuts_pages = has_more && paged.count() == 1;
            model.search_pages = paged.first.token().is_some();
        }
        let status = answers
            .get(2)
            .and_then(|it| Some(it.as_ref().ok()?.first.status));
        model.refuses_nonsense = status.is_some_and(|it| (400..500).contains(&it) && it != 429);

        let searches = model.index.searches();
        let searches = searches.map(|(text, it)| (Scope::Text(text.to_owned()), it));
        let list = model.index.list().filter(|it| it.count() > 0);
        let all = searches.chain(list.map(|it| (Scope::List, it)));
        let matches = all.map(|(scope, it)| (scope, model.matches_in(it.clone())));
        model.matches = matches.collect();
    }

    /// Tries each filter key with a value that exists and one that does not.
    async fn terms(&mut self) {
        let model = &self.model;
        let Some((text, _)) = model.main_text() else {
            return;
        };
        let (large, index) = (model.large, &model.index);
        let is_reliable = |text: &str, item: Item<'_>| {
            let sure = model.matches_of(text).map(|it| &it.sure);
            let is_sure = sure
                .zip(item.identifier())
                .is_some_and(|(all, it)| all.contains(it));
            is_sure || model.matches.values().all(|it| it.sure.len() < 2)
        };
        let sample = |name| Term::sample(name, text, index, &model.made_up, &is_reliable);
        let terms = TERMS.map(|name| (name, sample(name)));
        let calls = terms.iter().flat_map(|(_, term)| term.probes(large));
        let answers = self
            .traffic
            .ask("survey/features", calls.collect(), 1)
            .await;
        self.note_setback(answers.iter().filter_map(obstacle));
        let mut answers = answers.into_iter();
        for (name, mut term) in terms {
            let count = term.probes(large).len();
            let probed: Result<Vec<Answer>, _> = Vec::from_iter(answers.by_ref().take(count))
                .into_iter()
                .collect();
            term.learn(&probed.unwrap_or_default());
            self.model.terms.insert(name, term);
        }
    }

    fn note_setback(&mut self, mut stops: impl Iterator<Item = Stop>) {
        if let Some(stop) = stops.next() {
            let setback = &mut self.model.setback;
            setback.get_or_insert_with(|| stop.reason().to_owned());
        }
    }
}

fn obstacle(answer: &Result<Answer, Stop>) -> Option<Stop> {
    match answer {
        Ok(answer) => answer.first.obstacle(),
        Err(stop) => Some(stop.clone()),
    }
}

/// A registry may leave an optional endpoint out, or lock it, so neither makes the run incomplete.
fn offered(name: &str, answer: &Result<Answer, Stop>) -> Result<(), Stop> {
    let page = &answer.as_ref().map_err(Stop::clone)?.first;
    if page.absent {
        return Err(Stop::Skipped(format!("{name} is not offered")));
    }
    match page.obstacle() {
        Some(stop) if matches!(page.status, 401 | 403) => {
            Err(Stop::Inconclusive(format!("{name} got {}", stop.reason())))
        }
        Some(stop) => Err(stop),
        None => Ok(()),
    }
}
