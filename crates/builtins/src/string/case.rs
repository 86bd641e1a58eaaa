//! Case conversion.

use smallblock_vm::{Call, Chars, Completion, JsString, StringBuilder, Value, Vm, gc};

use super::this_string;

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
pub fn convert<const TO_UPPER: bool>(vm: &mut Vm, call: Call) -> Completion {
    this_string(vm, call).and_then(|text| convert_case::<TO_UPPER>(vm, text))
}

pub extern "C" fn convert_quickly<const TO_UPPER: bool>(vm: &mut Vm, this: Value, _: Value, _: Value) -> Option<Value> {
    // A character becomes at most three, so the result cannot be too long.
    let text = this.as_string().filter(|text| text.len() <= JsString::MAX_LENGTH / 3)?;
    convert_case::<TO_UPPER>(vm, text).ok()
}

#[inline]
pub fn convert_case<const TO_UPPER: bool>(vm: &mut Vm, text: JsString) -> Completion {
    let text = text.flat(vm)?;
    match text.chars() {
        Chars::Latin1(bytes) if bytes.is_ascii() => {
            gc::afford(vm, bytes.len())?;
            let convert = |byte: &u8| if TO_UPPER { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
            Ok(Value::from(match bytes {
                _ if bytes.iter().all(|byte| convert(byte) == *byte) => text.string(),
                [byte] => JsString::from_unit(vm, convert(byte).into()),
                _ => JsString::build(vm, bytes.len(), |out| {
                    out.iter_mut().zip(bytes).for_each(|(to, from)| *to = convert(from));
                }),
            }))
        }
        chars => {
            let convert = if TO_UPPER { str::to_uppercase } else { str::to_lowercase };
            map_well_formed(vm, chars, convert)
        }
    }
}

/// Maps each stretch between lone surrogates, and keeps those as they are.
pub fn map_well_formed(vm: &mut Vm, chars: Chars, map: impl Fn(&str) -> String) -> Completion {
    afford_mapping(vm, chars, &map)?;
    let (mut out, mut stretch) = (StringBuilder::with_capacity(chars.len()), String::new());
    for decoded in char::decode_utf16(chars.iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(error) => {
                out.push_str(&map(&std::mem::take(&mut stretch)));
                out.push_unit(error.unpaired_surrogate());
            }
        }
    }
    out.push_str(&map(&stretch));
    out.finish(vm).map(Value::from)
}

/// A mapping can make text 18 times as long, so under a heap limit a long one is measured first, a block at a time.
fn afford_mapping(vm: &mut Vm, chars: Chars, map: &impl Fn(&str) -> String) -> Completion<()> {
    const BLOCK: usize = 16 * 1024;
    if chars.len() <= BLOCK || vm.options.heap_limit == usize::MAX {
        return Ok(());
    }
    let mut bytes = 0;
    (0..chars.len()).step_by(BLOCK).try_for_each(|start| {
        let block = chars.slice(start..chars.len().min(start + BLOCK)).to_wtf8();
        // The text, its mapping, and the builder's copy of that.
        bytes += block.len() + 2 * map(&String::from_utf8_lossy(&block)).len();
        vm.poll().and_then(|()| gc::afford(vm, bytes))
    })
}
