//! What has been in service in one slot. This is a stored format: add fields, and change none.

use super::artifact::Id;
use super::report::{Event, EventKind};
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};

/// The component in service, and those that rollbacks can go back to.
const MAX_COMPONENTS: usize = 5;
const MAX_EVENTS: usize = 50;

/// Starts the name of a plugin's slot.
pub const PLUGIN_SLOT: &str = "plugin:";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// The last is in service.
    pub components: Vec<Entry>,
    /// The source counts again only once it gives something else. That is what makes a rollback
    /// or a swap by hand last.
    pub taken: Option<Taken>,
    /// When the one in service was swapped in, in Unix seconds. A rollback's target has none.
    pub swapped_at: Option<u64>,
    /// Set by a command that waits for a running server to follow this history, and to clear it.
    pub awaited: bool,
    /// The tools that the one in service has, and the one before it lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<String>,
    /// Those of the last one that failed its probation, until another is swapped in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<String>,
    /// Oldest first.
    pub events: Vec<Event>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    pub origin: String,
}

/// What the configured source last gave that went into service.
#[derive(Clone, Serialize, Deserialize)]
pub struct Taken {
    pub source: String,
    pub id: Id,
    /// Its key was retired, so the same component counts again once it is signed anew.
    #[serde(default)]
    pub is_untrusted: bool,
}

impl History {
    pub fn current(&self) -> Option<&Entry> {
        self.components.last()
    }

    pub fn previous(&self) -> Option<&Entry> {
        self.components.iter().nth_back(1)
    }

    pub fn is_current(&self, id: Id) -> bool {
        self.current().is_some_and(|entry| entry.id == id)
    }

    pub fn has_taken(&self, id: Id) -> bool {
        match &self.taken {
            Some(taken) => taken.id == id && !taken.is_untrusted,
            // A source that has never had a plugin does not remove one that was added by hand.
            None => id == Id::Absent,
        }
    }

    pub fn swap_time(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(self.swapped_at?))
    }

    /// Does nothing where another process has recorded the same already.
    pub fn push(&mut self, entry: Entry) {
        if self.is_current(entry.id) {
            return;
        }
        self.withdrawn.clear();
        let is_first = self.components.is_empty();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.swapped_at = (!is_first).then_some(now.as_secs());
        let kind = if is_first { EventKind::Started } else { EventKind::Swapped };
        self.note(kind, Some(entry.id), &entry.origin, None);
        self.components.retain(|older| older.id != entry.id);
        self.components.push(entry);
        keep_last(&mut self.components, MAX_COMPONENTS);
    }

    /// Takes `id` out of service, unless another process has.
    pub fn pop(&mut self, id: Id, kind: EventKind, reason: String) {
        let has_previous = self.previous().is_some();
        if let Some(entry) = self.components.pop_if(|entry| has_previous && entry.id == id) {
            self.swapped_at = None;
            self.added.clear();
            self.note(kind, Some(id), &entry.origin, Some(reason));
        }
    }

    /// As [`Self::pop`], but `to` serves next, wherever it stands. If nowhere, it is added.
    pub fn roll_back(&mut self, from: Id, to: Id, reason: String) {
        if self.is_current(from) {
            let listed = self.components.extract_if(.., |entry| entry.id == to).next();
            let unlisted = || Entry { id: to, origin: to.into() };
            let before_last = self.components.len().saturating_sub(1);
            self.components.insert(before_last, listed.unwrap_or_else(unlisted));
            self.pop(from, EventKind::RolledBack, reason);
        }
    }

    /// The same refusal again, as at each start, would only push other events out.
    pub fn note(&mut self, kind: EventKind, id: Option<Id>, origin: &str, reason: Option<String>) {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let (component, origin) = (id.map(|id| id.to_string()), origin.to_owned());
        let event = Event { time, kind, component, origin, reason, by: None };
        self.events.pop_if(|last| Event { time: event.time.clone(), ..last.clone() } == event);
        self.events.push(event);
        keep_last(&mut self.events, MAX_EVENTS);
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Digest;

    fn id(number: u8) -> Id {
        Id::Content(Digest([number; 32]))
    }

    fn after(numbers: impl IntoIterator<Item = u8>) -> History {
        let mut history = History::default();
        numbers.into_iter().for_each(|it| history.push(Entry { id: id(it), origin: "x".into() }));
        history
    }

    fn ids(history: &History) -> Vec<Id> {
        history.components.iter().map(|entry| entry.id).collect()
    }

    #[test]
    fn it_stays_small_however_many_swaps_there_are() {
        let history = after(0..200);
        assert_eq!(ids(&history), [195, 196, 197, 198, 199].map(id));
        assert_eq!(history.events.len(), MAX_EVENTS);
    }

    #[test]
    fn a_rollback_that_two_processes_record_goes_back_one_step() {
        let mut history = after([1, 2, 3]);
        history.pop(id(3), EventKind::RolledBack, "faults".into());
        history.pop(id(3), EventKind::RolledBack, "faults".into());
        assert_eq!(ids(&history), [1, 2].map(id));
        assert_eq!(history.swap_time(), None);
    }

    #[test]
    fn a_component_that_comes_back_is_listed_once() {
        assert_eq!(ids(&after([1, 2, 1, 1])), [2, 1].map(id));
    }
}
