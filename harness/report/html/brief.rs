//! A list that is cut to a length, and counts what it leaves out.

pub struct Brief<T> {
    pub shown: Vec<T>,
    /// How many things the rest stands for.
    pub more: usize,
}

impl<T> Brief<T> {
    pub fn total(&self) -> usize {
        self.shown.len() + self.more
    }
}

pub fn brief<T>(mut items: Vec<T>, limit: usize, weight: impl Fn(&T) -> usize) -> Brief<T> {
    let rest = items.split_off(limit.min(items.len()));
    Brief {
        shown: items,
        more: rest.iter().map(weight).sum(),
    }
}
