//! Case conversion by a language's own rules.

use icu_casemap::CaseMapper;
use smallblock_builtins::text;
use smallblock_vm::{Call, Completion, Vm};

use super::locale::negotiation::Requested;

/// <https://tc39.es/ecma402/#sec-transform-case>
pub fn convert<const TO_UPPER: bool>(vm: &mut Vm, call: Call) -> Completion {
    let string = text::this_string(vm, call)?;
    let locales = Requested::from_value(vm, call.arg(0))?;
    let locale = locales.first_or_default();
    let has_own_rules = matches!(locale.language.as_str(), "az" | "el" | "hy" | "lt" | "tr");
    let Some(id) = has_own_rules.then(|| locale.to_icu()).flatten() else {
        return text::convert_case::<TO_UPPER>(vm, string);
    };
    let (mapper, string) = (CaseMapper::new(), string.flat(vm)?);
    let convert = |text: &str| {
        if TO_UPPER { mapper.uppercase_to_string(text, &id) } else { mapper.lowercase_to_string(text, &id) }.into()
    };
    text::map_well_formed(vm, string.chars(), convert)
}
