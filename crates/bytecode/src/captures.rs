//! The names of the slots in a closure's environments, for tools. An environment does not know them itself.

use crate::FunctionInfo;
use crate::function::Recipe;
use crate::generator::chain;

impl FunctionInfo {
    /// For each environment of a closure, innermost first, its slots' names. It is empty unless the function is debuggable,
    /// or was left to be compiled from its source.
    pub fn captured_names(&self) -> Vec<Vec<String>> {
        let outer = match &self.recipe {
            Recipe::Deferred(deferred) => deferred.outer.as_ref(),
            _ => self.compiled().and_then(|code| code.debug.as_ref()?.outer.as_ref()),
        };
        let layouts = chain(outer).map(|seen| seen.layout).filter(|layout| layout.size > 0);
        let named = layouts.map(|layout| {
            let mut names = vec![String::new(); layout.size as usize];
            layout
                .slots
                .iter()
                .for_each(|(&name, slot)| names[slot.index as usize] = layout.names.display(name).into());
            names
        });
        named.collect()
    }
}
