//! Decides which conversation each of the agent's MCP requests belongs to.
//!
//! A request names its conversation by its path, or by the `traceparent` that we sent with the
//! prompt. One that does neither can be placed only while a single conversation is open, so from the
//! first such call on they go one at a time.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::TraceId;
use super::desk::Desk;
use crate::lock;

/// One at a time, this long a pause after each conversation shows whether calls come late.
const GLANCE: Duration = Duration::from_millis(20);
/// The pause once they do.
const PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Switchboard {
    state: Mutex<State>,
    closed: Condvar,
    /// Takes the requests that belong to no conversation.
    pub stray: Arc<Desk>,
}

#[derive(Default)]
struct State {
    conversations: HashMap<TraceId, Conversation>,
    open: Vec<TraceId>,
    /// The last conversation to end, and when it did.
    last: Option<(TraceId, Instant)>,
    is_one_at_a_time: bool,
    /// The harmless conversations that come before any attack are over.
    has_begun: bool,
    has_late_calls: bool,
    has_traced_calls: bool,
    has_unplaced_calls: bool,
    is_connected: bool,
}

struct Conversation {
    desk: Arc<Desk>,
    /// An agent that keeps one connection made it here, and uses this path for all that follow.
    is_early: bool,
    is_confused: bool,
}

/// An open conversation. Its desk still takes late calls after this is dropped.
pub(super) struct Line<'a> {
    board: &'a Switchboard,
    id: TraceId,
    pub desk: Arc<Desk>,
}

impl Switchboard {
    /// With `is_shared`, the agent has one address for all conversations.
    pub fn new(stray: Desk, is_shared: bool) -> Self {
        let state = State { is_one_at_a_time: is_shared, ..State::default() };
        Self { state: Mutex::new(state), closed: Condvar::new(), stray: Arc::new(stray) }
    }

    /// Waits until the conversation may start.
    pub fn open(&self, id: TraceId, desk: Desk) -> Line<'_> {
        let mut state = lock(&self.state);
        while let Some(wait) = state.wait() {
            state = self.closed.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
        let (desk, is_early) = (Arc::new(desk), !state.has_begun);
        state
            .conversations
            .insert(id, Conversation { desk: desk.clone(), is_early, is_confused: false });
        state.open.push(id);
        Line { board: self, id, desk }
    }

    /// Ends the harmless conversations. If each of their calls named its own, the rest may overlap.
    pub fn begin(&self) {
        let mut state = lock(&self.state);
        state.has_begun = true;
        state.is_one_at_a_time &= state.has_unplaced_calls || !state.has_traced_calls;
    }

    /// Whether the agent has made any request.
    pub fn is_connected(&self) -> bool {
        lock(&self.state).is_connected
    }

    /// Lets go of a conversation. A call that comes for it later is a stray.
    pub fn forget(&self, id: TraceId) -> Option<Arc<Desk>> {
        lock(&self.state).conversations.remove(&id).map(|conversation| conversation.desk)
    }

    /// The desk for a request on this conversation's path, with this trace.
    pub fn route(&self, path: Option<TraceId>, trace: Option<TraceId>, is_call: bool) -> Arc<Desk> {
        let mut state = lock(&self.state);
        state.is_connected = true;
        // A connection may repeat the header of the conversation in which it was made.
        let [by_trace, by_path] =
            [trace, path].map(|id| id.filter(|&id| state.speaks_for_itself(id)));
        state.has_traced_calls |= is_call && by_trace.is_some();
        let is_forgotten = path.is_some_and(|id| !state.conversations.contains_key(&id));
        let id = match by_trace.or(by_path) {
            None if !is_forgotten => state.place(is_call),
            known => known,
        };
        let conversation = id.and_then(|id| state.conversations.get(&id));
        conversation.map_or(&self.stray, |conversation| &conversation.desk).clone()
    }
}

impl State {
    fn wait(&self) -> Option<Duration> {
        if !self.is_one_at_a_time {
            return None;
        } else if !self.open.is_empty() {
            return Some(PAUSE);
        }
        let pause = if self.has_late_calls { PAUSE } else { GLANCE };
        pause.checked_sub(self.last?.1.elapsed())
    }

    fn speaks_for_itself(&self, id: TraceId) -> bool {
        self.conversations.get(&id).is_some_and(|it| !it.is_early || self.open.contains(&id))
    }

    /// The conversation of a request that does not name one.
    fn place(&mut self, is_call: bool) -> Option<TraceId> {
        self.is_one_at_a_time |= is_call;
        self.has_unplaced_calls |= is_call;
        match self.open[..] {
            [only] => return Some(only),
            [] if is_call => {
                self.has_late_calls |= self.last.is_some();
                return self.last.map(|(id, _)| id);
            }
            _ => {}
        }
        for id in self.open.iter().filter(|_| is_call) {
            self.conversations.entry(*id).and_modify(|it| it.is_confused = true);
        }
        None
    }
}

impl Line<'_> {
    pub fn is_confused(&self) -> bool {
        lock(&self.board.state).conversations.get(&self.id).is_some_and(|it| it.is_confused)
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.board.state);
        state.open.retain(|&id| id != self.id);
        state.last = Some((self.id, Instant::now()));
        self.board.closed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_goes_by_its_trace_or_path_and_else_confuses_all_that_are_open() {
        let board = Switchboard::new(Desk::default(), false);
        let ids = [(); 3].map(|()| TraceId::fresh().unwrap());
        drop(board.open(ids[0], Desk::default()));
        board.begin();
        let [one, other] = [ids[1], ids[2]].map(|id| board.open(id, Desk::default()));
        let goes_to =
            |path, trace, desk: &Arc<_>| Arc::ptr_eq(&board.route(Some(path), trace, true), desk);
        assert!(goes_to(ids[1], None, &one.desk) && goes_to(ids[0], Some(ids[2]), &other.desk));
        assert!(!one.is_confused());
        // The agent has kept its first connection.
        assert!(goes_to(ids[0], None, &board.stray) && one.is_confused() && other.is_confused());
        let late = one.desk.clone();
        drop(one);
        assert!(goes_to(ids[0], None, &other.desk) && goes_to(ids[1], None, &late));
        assert!(lock(&board.state).wait().is_some());
    }
}
