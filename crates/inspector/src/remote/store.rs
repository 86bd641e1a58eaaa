//! The values that a client holds by id. Each stays alive until it, or its group, is released.

use std::collections::HashMap;

use smallblock::{Global, Value};

/// What the inspector made an object for, if it is not a script's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// The variables of a scope. An accessor stands for one in its dead zone.
    Scope,
    /// `[[Entries]]`.
    Entries,
    Entry,
}

#[derive(Clone)]
pub struct Stored {
    pub value: Global<Value>,
    pub group: String,
    pub role: Role,
}

#[derive(Default)]
pub struct Store {
    values: HashMap<String, Stored>,
    groups: HashMap<String, Vec<String>>,
    last_id: u64,
}

impl Store {
    /// The group with the empty name cannot be released.
    pub fn add(&mut self, stored: Stored) -> String {
        self.last_id += 1;
        let id = self.last_id.to_string();
        if !stored.group.is_empty() {
            self.groups.entry(stored.group.clone()).or_default().push(id.clone());
        }
        self.values.insert(id.clone(), stored);
        id
    }

    pub fn get(&self, id: &str) -> Option<Stored> {
        self.values.get(id).cloned()
    }

    pub fn release(&mut self, id: &str) {
        self.values.remove(id);
    }

    pub fn release_group(&mut self, group: &str) {
        self.groups.remove(group).into_iter().flatten().for_each(|id| self.release(&id));
    }
}
