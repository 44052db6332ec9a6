//! Does jobs on several threads, and hands on their results in order with few of them waiting.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// How many jobs each thread may be ahead of the oldest one that is not done.
const LEAD: usize = 8;

/// `keep` returns whether to go on. A job for which `is_alone` holds runs with no other beside it.
pub fn in_order<J: Send, R: Send>(
    jobs: impl Iterator<Item = J>,
    most_threads: usize,
    is_alone: impl Fn(&J) -> bool,
    work: impl Fn(J) -> R + Sync,
    mut keep: impl FnMut(R) -> bool,
) {
    let (offers, queue) = mpsc::channel::<(J, Sender<R>)>();
    let queue = Mutex::new(queue);
    let draw = || (queue.lock().unwrap_or_else(PoisonError::into_inner).recv()).ok();
    let serve = || {
        while let Some((job, reply)) = draw() {
            // Sending fails once `keep` has asked to stop, and the result is then not needed.
            let _ = reply.send(work(job));
        }
    };
    thread::scope(|scope| {
        // The threads end when this is dropped.
        let offers = offers;
        let start = || {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            // A thread that the system refuses leaves its share to the others.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, serve).ok();
            let wanted = if cores > 1 { most_threads } else { 0 };
            (0..wanted.min(cores)).filter_map(spawn).count()
        };
        let (mut jobs, mut threads) = (jobs.fuse().peekable(), None);
        let mut waiting: VecDeque<Receiver<R>> = VecDeque::new();
        while let Some(job) = jobs.next() {
            let lead = match jobs.peek().is_none() && waiting.is_empty() || is_alone(&job) {
                true => 0,
                false => LEAD * *threads.get_or_insert_with(start),
            };
            while waiting.len() >= lead
                && let Some(oldest) = waiting.pop_front()
            {
                // There is no result if its thread panicked, which the scope then repeats.
                if !oldest.recv().is_ok_and(&mut keep) {
                    return;
                }
            }
            if lead > 0 {
                let (reply, result) = mpsc::channel();
                waiting.push_back(result);
                let _ = offers.send((job, reply));
            } else if !keep(work(job)) {
                return;
            }
        }
        while waiting
            .pop_front()
            .is_some_and(|it| it.recv().is_ok_and(&mut keep))
        {}
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_their_order_and_end_when_asked() {
        let mut kept = Vec::new();
        let keep = |square| {
            kept.push(square);
            kept.len() < 700
        };
        super::in_order(0..1000, 4, |job| job % 100 == 50, |job| job * job, keep);
        assert_eq!(kept, Vec::from_iter((0..700).map(|job| job * job)));
    }
}
