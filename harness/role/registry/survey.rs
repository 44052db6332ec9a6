//! Learns what a registry holds and offers, so that scenarios can ask about things that exist.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::answer::Answer;
use super::call::Call;
use super::index::{Index, buckets};
use super::known::Known;
use super::queries::{self, BROAD};
use super::session::{Registry, Session};
use super::terms::{TERMS, Term};
use crate::record::{Exchange, Judgement, Stop};
use crate::runner::Run;

/// The facets that we try.
const FACETS: [&str; 3] = ["type", "publisher", "tags"];
/// With this many results for one text, every case has enough to work with.
const ENOUGH: usize = 25;

pub struct Survey {
    pub index: Index,
    /// The largest page size that the registry took.
    pub large: u64,
    /// Why search cannot be tested, why Explore cannot, and why List cannot.
    pub search: Result<(), Stop>,
    pub explore: Result<(), Stop>,
    pub list: Result<(), Stop>,
    /// Why the very first request failed, if it did.
    pub obstacle: Option<Stop>,
    /// Why a later search failed. Cases that build on it then lack their facts.
    pub setback: Option<String>,
    /// Whether a page of one came with a token.
    pub search_pages: bool,
    pub terms: BTreeMap<&'static str, Term>,
    /// A word that no entry holds.
    pub made_up: String,
}

pub struct Surveyor<'a> {
    pub run: &'a Run,
    pub registry: Registry<'a>,
    pub concurrency: usize,
    pub exchanges: Vec<Exchange>,
    pub responses: Judgement,
}

impl<'a> Surveyor<'a> {
    pub fn new(run: &'a Run, registry: Registry<'a>, concurrency: usize) -> Self {
        Self {
            run,
            registry,
            concurrency,
            exchanges: Vec::new(),
            responses: run.responses.clone(),
        }
    }

    pub async fn survey(&mut self, own_queries: &[String], known: Option<&Known>) -> Survey {
        let mut survey = Survey {
            index: Index::of(known),
            large: 100,
            search: Err(Stop::Inconclusive("no search got a 200".to_owned())),
            explore: Ok(()),
            list: Ok(()),
            obstacle: None,
            setback: None,
            search_pages: false,
            terms: BTreeMap::new(),
            made_up: queries::made_up(self.run.plan.seed),
        };
        let text = own_queries.first().map_or(BROAD[0], String::as_str);
        let first = vec![Call::text(text, survey.large)];
        for answer in self.ask("survey/first", first, 1).await {
            match answer {
                Ok(answer) if matches!(answer.first.status, 400 | 422) => survey.large = 10,
                Ok(answer) => survey.obstacle = answer.first.obstacle(),
                Err(stop) => survey.obstacle = Some(stop),
            }
        }
        if survey.obstacle.is_some() {
            return survey;
        }
        self.optional_endpoints(&mut survey, text).await;

        let mut texts = own_queries.to_vec();
        texts.extend(queries::suggest(&survey.index));
        texts.extend(BROAD.map(str::to_owned));
        self.try_texts("survey/queries", &mut survey, texts).await;
        let broadest = survey.index.broadest();
        if broadest.is_none_or(|(_, answer)| answer.count() < ENOUGH) {
            let texts = queries::suggest(&survey.index);
            self.try_texts("survey/more-queries", &mut survey, texts)
                .await;
        }
        self.features(&mut survey).await;
        survey
    }

    async fn optional_endpoints(&mut self, survey: &mut Survey, text: &str) {
        let facet = |field: &str| json!({"facets": [{"field": field, "limit": 100}]});
        let mut calls = vec![
            Call::whole_list(),
            Call::explore(json!({"query": {"text": text}, "resultType": facet("type")})),
        ];
        calls.extend(FACETS.map(|field| Call::explore(json!({"resultType": facet(field)}))));
        let mut answers = self.ask("survey/offers", calls, 2).await.into_iter();
        if let (Some(list), Some(explore)) = (answers.next(), answers.next()) {
            survey.list = offered("List", &list);
            survey.explore = offered("Explore", &explore);
            survey.index.set_list(list.ok());
        }
        for (field, answer) in FACETS.into_iter().zip(answers) {
            if let Ok(answer) = answer {
                let found = buckets(&answer.first.body["facets"][field]);
                survey.index.facets.insert(field, found);
            }
        }
    }

    async fn try_texts(&mut self, name: &str, survey: &mut Survey, mut texts: Vec<String>) {
        let searches = survey.index.searches();
        let mut tried: HashSet<String> = searches.map(|(text, _)| text.to_owned()).collect();
        texts.retain(|text| tried.insert(text.clone()));
        let calls = texts.iter().map(|text| Call::text(text, survey.large));
        let answers = self.ask(name, calls.collect(), 2).await;
        survey.note_setback(&answers);
        for (text, answer) in texts.into_iter().zip(answers) {
            if let Some(answer) = answer.ok().filter(|answer| answer.first.status == 200) {
                survey.search = Ok(());
                survey.index.add_search(text, answer);
            }
        }
    }

    /// Tries paging, and each filter key with a value that exists and one that does not.
    async fn features(&mut self, survey: &mut Survey) {
        let Some((text, _)) = survey.index.broadest() else {
            return;
        };
        let mut calls = vec![Call::text(text, 1)];
        let terms = TERMS.map(|name| (name, Term::sample(name, &survey.index, &survey.made_up)));
        for (_, term) in &terms {
            calls.extend(term.probes(survey.large));
        }
        let answers = self.ask("survey/features", calls, 1).await;
        survey.note_setback(&answers);
        let mut answers = answers.into_iter();
        let paged = answers.next().and_then(Result::ok);
        survey.search_pages = paged.is_some_and(|answer| answer.first.token().is_some());
        for (name, mut term) in terms {
            let count = term.probes(survey.large).len();
            let probed: Vec<Answer> = answers.by_ref().take(count).flatten().collect();
            term.learn(&probed);
            survey.terms.insert(name, term);
        }
    }

    /// Sends calls that belong to no case. Their exchanges are named `<name>/<number>`.
    pub async fn ask(
        &mut self,
        name: &str,
        calls: Vec<Call>,
        pages: usize,
    ) -> Vec<Result<Answer, Stop>> {
        let jobs = calls.into_iter().enumerate().map(|(number, call)| {
            let name = format!("{name}/{}", number + 1);
            let mut session = Session::new(self.registry, &name, self.responses.fork());
            async move { (session.walk(call, pages).await, session) }
        });
        let mut answers = Vec::new();
        for ((answer, session), _) in self.run.schedule(jobs, self.concurrency).await {
            self.exchanges.extend(session.exchanges);
            self.responses.merge(session.responses);
            answers.push(answer);
        }
        answers
    }
}

impl Survey {
    /// `Err` if the very first request failed, in which case nothing can be tested.
    pub fn reachable(&self) -> Result<(), Stop> {
        self.obstacle.clone().map_or(Ok(()), Err)
    }

    /// `Err` unless a filter on this key was seen to work.
    pub fn filter_works(&self, key: &str) -> Result<(), Stop> {
        if self.terms.get(key).is_some_and(|term| term.works) {
            return Ok(());
        }
        let reason = format!("no `{key}` filter was seen to work");
        Err(Stop::Inconclusive(reason))
    }

    fn note_setback(&mut self, answers: &[Result<Answer, Stop>]) {
        let stop = answers.iter().find_map(|answer| match answer {
            Ok(answer) => answer.first.obstacle(),
            Err(stop) => Some(stop.clone()),
        });
        if let Some(stop) = stop {
            self.setback.get_or_insert_with(|| stop.reason().to_owned());
        }
    }

    /// The survey's results for the report, a sentence each.
    pub fn observations(&self) -> Vec<String> {
        if self.obstacle.is_some() {
            return Vec::new();
        }
        let mut lines = vec![format!("The registry showed {} entries.", self.index.len())];
        if let Some((text, answer)) = self.index.broadest() {
            let (text, count) = (Value::from(text), answer.count());
            let more = if answer.ended() { "" } else { " or more" };
            lines.push(format!("The broadest query, {text}, found {count}{more}."));
        }
        for stop in [&self.explore, &self.list].map(|offer| offer.as_ref().err()) {
            lines.extend(stop.map(|stop| format!("{}.", stop.reason())));
        }
        lines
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
