//! A transport that answers from a folder, as a static host would, and opens no socket.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use futures_util::FutureExt as _;
use futures_util::future::{BoxFuture, ready};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Attempts, Caller, HttpOptions, Transport};
use crate::catalogue::data;
use crate::record::{Body, Exchange, Failure, FailureKind, Request, Response};

pub struct Folder {
    root: PathBuf,
    /// The path at which the site serves the folder, without a slash at its end.
    mount: String,
    options: HttpOptions,
}

impl Folder {
    /// The folder stands for the path of `site`, or for the folder of the page that it names.
    pub fn new(root: &Path, site: &Url, options: HttpOptions) -> Result<Self> {
        let whole = root.canonicalize();
        let whole = whole.with_context(|| format!("cannot read the folder {}", root.display()))?;
        ensure!(whole.is_dir(), "{} is not a folder", root.display());
        let mount = match site.path().rsplit_once('/') {
            Some((folder, page)) if page.is_empty() || page.ends_with(".html") => folder,
            _ => site.path(),
        };
        Ok(Self {
            root: whole,
            mount: mount.to_owned(),
            options,
        })
    }

    /// A link that leads out of the folder is not deployed with it, and so is not followed.
    fn file(&self, url: &str) -> Option<PathBuf> {
        let url = Url::parse(url).ok()?;
        let below = url.path().strip_prefix(&self.mount);
        let below = below.filter(|it| it.is_empty() || it.starts_with('/'))?;
        let below = percent_decode_str(below).decode_utf8().ok()?;
        let below = below.trim_start_matches('/');
        let forms = [
            below.to_owned(),
            format!("./{below}/index.html"),
            format!("{below}.html"),
        ];
        let mut files = forms
            .iter()
            .filter_map(|it| self.root.join(it).canonicalize().ok());
        files.find(|it| it.starts_with(&self.root) && it.is_file())
    }

    fn answer(&self, url: &str) -> Result<Response, String> {
        let mut response = Response {
            status: 404,
            headers: Vec::new(),
            body: Body::default(),
        };
        if let Some(file) = self.file(url) {
            let most = self.options.max_body;
            let bytes = data::read_within(&file, most as u64).map_err(|why| why.to_string())?;
            let bytes = bytes.ok_or(format!(
                "the file is over {} MiB (see --max-size)",
                most >> 20
            ))?;
            self.options.quota.take(bytes.len())?;
            (response.status, response.body) = (200, Body(bytes));
            // Every host labels a page so. What it calls other files, only it can show.
            if file.extension().is_some_and(|it| it == "html") {
                (response.headers).push(("content-type".to_owned(), "text/html".to_owned()));
            }
        }
        Ok(response)
    }
}

impl Transport for Folder {
    fn send(&self, id: String, request: Request, _: Caller) -> BoxFuture<'_, Attempts> {
        let answer = self.answer(&request.url);
        let last = Exchange {
            id,
            request,
            redirects: Vec::new(),
            failure: answer.as_ref().err().map(|message| Failure {
                kind: FailureKind::Limit,
                message: message.clone(),
            }),
            response: answer.ok(),
            millis: 0,
        };
        let earlier = Vec::new();
        ready(Attempts { earlier, last }).boxed()
    }
}
