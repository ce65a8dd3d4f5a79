//! Spreads file work over a few threads.
//!
//! A small job stays on the calling thread. A large one gets a pool of its own, which ends with it:
//! an idle server then holds no threads, and a completion never waits behind the copy of a tree.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: usize = 8;
const JOBS_WORTH_A_POOL: usize = 64;
/// Bounds the results that wait in memory.
const ITEMS_AHEAD_PER_THREAD: usize = 32;

/// Does two things at once, the first on the calling thread.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|threads| {
        let second = threads.spawn(second);
        (
            first(),
            second.join().unwrap_or_else(|it| resume_unwind(it)),
        )
    })
}

/// Stops at the first error.
pub fn try_for_each<T: Sync>(
    items: &[T],
    work: impl Fn(&T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    match pool_for(items.len()) {
        // One item may be a whole tree, so any of them can go to a thread that is free.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).try_for_each(&work)),
        None => items.iter().try_for_each(work),
    }
}

/// `work` gets some scratch state, which serves many items.
pub fn for_each_with<T: Sync, S>(
    items: &[T],
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) + Sync,
) {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut state = new_state();
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(&mut state, item);
        }
    };
    match pool_for(items.len()) {
        Some(pool) => _ = pool.broadcast(|_| take_turns()),
        None => take_turns(),
    }
}

/// For items that each take so long that two are worth a pool. The results are in order.
pub fn map_slow<'a, I: Sync, T: Send>(items: &'a [I], work: impl Fn(&'a I) -> T + Sync) -> Vec<T> {
    match (items.len() > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// Like [`map_slow`], but no large item is left to run alone at the end.
pub fn map_largest_first<I: Sync, T: Send>(
    items: &[I],
    size: impl Fn(&I) -> usize,
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let Some(pool) = (items.len() > 1).then(pool).flatten() else {
        return items.iter().map(work).collect();
    };
    let mut queue = Vec::from_iter(items.iter().enumerate());
    queue.sort_by_key(|(_, item)| Reverse(size(item)));
    let work = |(place, item)| (place, work(item));
    let mut results: Vec<_> = pool.install(|| queue.into_iter().par_bridge().map(work).collect());
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Hands `consume` the result for each item in order, working only a little ahead of it.
pub fn map_in_order<'a, I: Sync, T: Send, B>(
    items: &'a [I],
    work: impl Fn(&'a I) -> T + Sync,
    mut consume: impl FnMut(&'a I, T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let Some(pool) = pool_for(items.len()) else {
        return items.iter().try_for_each(|item| consume(item, work(item)));
    };
    items
        .chunks(pool.current_num_threads() * ITEMS_AHEAD_PER_THREAD)
        .try_for_each(|batch| {
            let results: Vec<T> = pool.install(|| batch.par_iter().map(&work).collect());
            batch
                .iter()
                .zip(results)
                .try_for_each(|(item, result)| consume(item, result))
        })
}

/// Does `first`, and every job that `work` adds to its second argument. The results come in no order.
pub fn map_tree<J: Send, T: Send>(first: J, work: impl Fn(J, &mut Vec<J>) -> T + Sync) -> Vec<T> {
    let (mut jobs, mut results) = (vec![first], Vec::new());
    while let Some(job) = jobs.pop() {
        results.push(work(job, &mut jobs));
        if !jobs.is_empty()
            && let Some(pool) = pool_for(results.len() + jobs.len())
        {
            let results = Mutex::new(results);
            let work_and_keep = |job, more: &mut Vec<J>| {
                let result = work(job, more);
                results.lock().push(result);
            };
            pool.scope(|scope| spawn_each(scope, jobs, &work_and_keep));
            return results.into_inner();
        }
    }
    results
}

fn spawn_each<'a, J: Send + 'a>(
    scope: &Scope<'a>,
    jobs: Vec<J>,
    work: &'a (impl Fn(J, &mut Vec<J>) + Sync),
) {
    for job in jobs {
        scope.spawn(move |scope| {
            let mut more = Vec::new();
            work(job, &mut more);
            spawn_each(scope, more, work);
        });
    }
}

fn pool_for(jobs: usize) -> Option<ThreadPool> {
    (jobs >= JOBS_WORTH_A_POOL).then(pool)?
}

/// `None` if the system gives no more threads.
fn pool() -> Option<ThreadPool> {
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    ThreadPoolBuilder::new().num_threads(threads).build().ok()
}
