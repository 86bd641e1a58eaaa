//! The names of the slots in a closure's environments, for tools. An environment does not know them itself.

use crate::FunctionInfo;
use crate::function::Recipe;
use crate::generator::chain;

impl FunctionInfo {
    /// The names of the slots in the environment that is `depth` parents out from a closure's own. They are known if the
    /// function is debuggable, or was left to be compiled from its source.
    pub fn captured_names(&self, depth: usize) -> Option<Vec<String>> {
        let outer = match &self.recipe {
            Recipe::Deferred(deferred) => deferred.outer.as_ref(),
            _ => self.compiled()?.debug.as_ref()?.outer.as_ref(),
        };
        let layout = chain(outer).map(|seen| seen.layout).filter(|layout| layout.size > 0).nth(depth)?;
        let mut names = vec![String::new(); layout.size as usize];
        layout.slots.iter().for_each(|(&name, slot)| names[slot.index as usize] = layout.names.display(name).into());
        Some(names)
    }
}
