//! What there is to go by in guessing which functions will have to be compiled.

use crate::function::Recipe;
use crate::{Constant, FunctionInfo, Text};

impl FunctionInfo {
    /// Whether it came from a code cache, which holds the code of whatever has run before.
    pub fn is_stored(&self) -> bool {
        matches!(self.recipe, Recipe::Stored(_))
    }

    /// Visits the outer variables that it uses and, once it is compiled, its strings, among which are its property keys.
    pub fn for_each_mention(&self, mut visit: impl FnMut(&[u8])) {
        if let Recipe::Deferred(deferred) = &self.recipe {
            deferred.record.free_variables.iter().for_each(|variable| visit(deferred.names.text(variable.name)));
        }
        for constant in self.compiled().into_iter().flat_map(|code| &code.constants) {
            if let Constant::String(Text::Latin1(text)) = constant {
                visit(text);
            }
        }
    }
}
