//! Cuts an array or an object into the texts of its parts, in one pass and without building them.
//!
//! serde_json checks each part, and only the punctuation between them is read here. Its own
//! `RawValue` would scan each part twice, and refuses one key.

use serde::de::IgnoredAny;

use super::extent::extent;

pub const WHITESPACE: [char; 4] = [' ', '\t', '\n', '\r'];

pub struct Splitter<'a> {
    /// `None` from the first thing on that was not as expected.
    rest: Option<&'a str>,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str) -> Self {
        let rest = Some(text.trim_start_matches(WHITESPACE));
        Self { rest }
    }

    /// Whether the whole text has been read, and was well-formed.
    pub fn is_done(&self) -> bool {
        self.rest == Some("")
    }

    /// The first byte of the next value.
    pub fn peek(&self) -> Option<u8> {
        self.rest?.bytes().next()
    }

    /// The text of the value that `take` takes.
    pub fn spanning(&mut self, take: impl FnOnce(&mut Self)) -> Option<&'a str> {
        let start = self.rest?;
        take(self);
        let value = start.get(..start.len() - self.rest?.len())?;
        Some(value.trim_end_matches(WHITESPACE))
    }

    /// Takes the next value whole.
    pub fn value(&mut self) -> Option<&'a str> {
        let rest = self.rest.take()?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (value, rest) = rest.split_at_checked(values.byte_offset())?;
        *self = Self::new(rest);
        Some(value)
    }

    /// Takes an array, as fast as the caller asks for its elements.
    pub fn elements(&mut self) -> impl Iterator<Item = &'a str> {
        self.items('[', ']', Self::value)
    }

    /// Like `elements`, but the caller has to check that each is well-formed.
    pub fn unchecked_elements(&mut self) -> impl Iterator<Item = &'a str> {
        self.items('[', ']', |this| {
            let Some(rest) = this.rest.filter(|it| it.starts_with('{')) else {
                return this.value();
            };
            let (object, rest) = rest.split_at_checked(extent(rest.as_bytes())?)?;
            *this = Self::new(rest);
            Some(object)
        })
    }

    /// Takes an object, and gives the text of each key and value.
    pub fn members(&mut self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.items('{', '}', |this| Some((this.key()?, this.value()?)))
    }

    /// Takes an array. `take` is given each index, and has to take its value.
    pub fn each_element<E>(
        &mut self,
        mut take: impl FnMut(usize, &mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut indices = 0..;
        let element = |this: &mut Self| Some(take(indices.next()?, this));
        self.items('[', ']', element).collect()
    }

    /// Takes an object. `take` is given the text of each key, and has to take its value.
    pub fn each_member<E>(
        &mut self,
        mut take: impl FnMut(&'a str, &mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.items('{', '}', |this| Some(take(this.key()?, this)))
            .collect()
    }

    fn key(&mut self) -> Option<&'a str> {
        self.value()
            .filter(|key| key.starts_with('"') && self.eat(':'))
    }

    fn items<T>(
        &mut self,
        open: char,
        close: char,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        if !self.eat(open) {
            self.rest = None;
        }
        let mut first = true;
        let next = move || {
            if self.eat(close) {
                return None;
            }
            let separated = self.rest.is_some() && (std::mem::take(&mut first) || self.eat(','));
            let found = separated.then(|| item(self)).flatten();
            if found.is_none() {
                self.rest = None;
            }
            found
        };
        std::iter::from_fn(next).fuse()
    }

    fn eat(&mut self, mark: char) -> bool {
        let rest = self.rest.and_then(|rest| rest.strip_prefix(mark));
        rest.map(|rest| *self = Self::new(rest)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text of up to five of these pieces, as the value of a member and as the whole.
    #[test]
    fn it_accepts_exactly_the_objects_that_serde_json_does() {
        const PIECES: [&str; 9] = ["{", "}", "[", "]", ",", ":", "\"a\"", "1", " "];
        let mut texts = vec![String::new()];
        let mut accepted = 0;
        for _ in 0..5 {
            let longer = |text: &String| PIECES.map(|piece| format!("{text}{piece}"));
            texts = texts.iter().flat_map(longer).collect();
            let placed = |text: &String| [text.clone(), format!("{{\"k\":{text}}}")];
            for text in texts.iter().flat_map(placed) {
                let mut splitter = Splitter::new(&text);
                let _ = splitter.each_member(|_, splitter| {
                    if splitter.peek() == Some(b'[') {
                        splitter.elements().for_each(drop);
                    } else {
                        splitter.value();
                    }
                    Ok::<_, ()>(())
                });
                let parsed = serde_json::from_str::<serde_json::Value>(&text);
                let is_object = parsed.is_ok_and(|value| value.is_object());
                assert_eq!(splitter.is_done(), is_object, "{text}");
                accepted += usize::from(is_object);
            }
        }
        assert!(accepted > 100);
    }
}
