//! The shrinker of both campaigns: it keeps the first candidate that still shows a find, and
//! looks for a smaller one from there.
//!
//! The effort is counted and not timed, so that the same seed gives the same result.

mod smaller;

pub use self::smaller::smaller;
use crate::generate::tree::Tree;
use crate::transport::interrupt;

pub type Trees<'a> = Box<dyn Iterator<Item = Tree> + 'a>;

/// One way to make candidates. It is repeated until none of them is kept.
pub enum Pass {
    /// After a success, it starts again from the first candidate.
    Restarting(fn(&Tree) -> Trees<'_>),
    /// After a success, it goes on from the same position, which saves tries on a large input.
    Resuming(fn(&Tree) -> Trees<'_>),
}

/// What came of one candidate.
#[derive(Default)]
pub struct Tried {
    pub cost: usize,
    /// The input as it was sent, if it still showed the find.
    pub kept: Option<Tree>,
}

/// Runs the passes in order, until the effort is spent or Ctrl-C arrives. `attempt` sends a
/// candidate, and has to remember the last one that it kept: that is the smallest.
pub async fn shrink<E>(
    mut tree: Tree,
    passes: &[Pass],
    effort: usize,
    mut attempt: impl AsyncFnMut(Tree) -> Result<Tried, E>,
) -> Result<(), E> {
    let mut spent = 0;
    for pass in passes {
        let (Pass::Restarting(candidates) | Pass::Resuming(candidates)) = pass;
        let resumes = matches!(pass, Pass::Resuming(_));
        let mut from = 0;
        loop {
            let mut next = None;
            for (at, candidate) in candidates(&tree).enumerate().skip(from) {
                if spent >= effort || interrupt::is_raised() {
                    return Ok(());
                }
                let Tried { cost, kept } = attempt(candidate).await?;
                spent += cost;
                if let Some(kept) = kept {
                    next = Some((if resumes { at } else { 0 }, kept));
                    break;
                }
            }
            match next {
                Some(step) => (from, tree) = step,
                None if from > 0 => from = 0,
                None => break,
            }
        }
    }
    Ok(())
}
