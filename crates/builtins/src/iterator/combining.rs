//! Functions that make one lazy iterator out of several iterables.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::{
    Array, Call, Completion, Kind, List, Object, Property, PropertyKey, Record, Value, Vm, error, symbols,
};

use super::helper::{self, Helper, Operation};
use super::open_flattenable;
use crate::receiver;

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub fn concat(vm: &mut Vm, call: Call) -> Completion {
    let mut pairs = List::new(vm);
    for &iterable in call.args() {
        if !iterable.is_object() {
            return Err(error::type_error(vm, "Iterator.concat called on non-object"));
        }
        let method = iterable.get_method(vm, symbols::iterator())?.ok_or_else(|| error::not_iterable(vm, iterable))?;
        let pair = Record::new(vm, &[iterable, method]);
        pairs.push(vm, pair)?;
    }
    Ok(Helper::create(vm, Operation::Concat, pairs.into_array().into(), &[Value::UNDEFINED]))
}

pub fn step_concat(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    loop {
        if let Some(value) = helper.pull(vm, 0)? {
            return Ok(Some(value));
        }
        let index = helper.next_index(vm) as usize;
        let Some(pair) = element(helper.argument(), index).and_then(Value::cast::<Record>) else { return Ok(None) };
        let source = IteratorRecord::from_method(vm, pair.get(0), pair.get(1))?;
        helper.set_source(vm, 0, source);
    }
}

fn element(list: Value, index: usize) -> Option<Value> {
    list.cast::<Array>()?.element(index)
}

// When a zip ends.
const SHORTEST: Value = Value::int(0);
const LONGEST: Value = Value::int(1);
const STRICT: Value = Value::int(2);

// A zip's argument is a record.
const MODE: usize = 0;
/// A list of what stands in for each finished source. It may be short.
const PADDING: usize = 1;
/// A list of each source's key, or `undefined` if the results are arrays.
const KEYS: usize = 2;

/// The mode, and the padding if there is any.
fn zip_options(vm: &mut Vm, options: Value) -> Completion<(Value, Option<Object>)> {
    if options.is_undefined() {
        return Ok((SHORTEST, None));
    }
    if !options.is_object() {
        return Err(receiver::complaint(vm, "", options, " is not an object"));
    }
    let option = |vm: &mut Vm, name| {
        let key = PropertyKey::named(vm, name);
        options.get(vm, key)
    };
    let name = option(vm, "mode")?;
    let mode = match name.as_string().map(|name| name.to_string()).as_deref() {
        None if name.is_undefined() => SHORTEST,
        Some("shortest") => SHORTEST,
        Some("longest") => LONGEST,
        Some("strict") => STRICT,
        _ => return Err(receiver::complaint(vm, "", name, " is not a valid mode")),
    };
    match if mode == LONGEST { option(vm, "padding")? } else { Value::UNDEFINED } {
        padding if padding.is_undefined() || padding.is_object() => Ok((mode, padding.as_object())),
        other => Err(receiver::complaint(vm, "", other, " is not an object")),
    }
}

/// Makes a zip out of what `gather` adds to its sources and padding. It returns the keys.
fn make_zip(vm: &mut Vm, mode: Value, gather: impl FnOnce(&mut Vm, &mut List, &mut List) -> Completion) -> Completion {
    let (mut sources, mut padding) = (List::new(vm), List::new(vm));
    match gather(vm, &mut sources, &mut padding) {
        Ok(keys) => {
            let argument = Record::new(vm, &[mode, padding.into_array().into(), keys]);
            Ok(Helper::create(vm, Operation::Zip, argument.into(), &sources))
        }
        Err(thrown) => helper::close_all(vm, sources.iter().copied(), Err(thrown)).map(|()| Value::UNDEFINED),
    }
}

/// <https://tc39.es/proposal-joint-iteration/#sec-iterator.zip>
pub fn zip(vm: &mut Vm, call: Call) -> Completion {
    let iterables = receiver::first_object(vm, call, "Iterator")?;
    let (mode, fillers) = zip_options(vm, call.arg(1))?;
    make_zip(vm, mode, |vm, sources, padding| {
        IteratorRecord::open(vm, iterables.into())?.for_each(vm, |vm, iterable| {
            match open_flattenable(vm, iterable, false) {
                Ok(source) => sources.push(vm, source.0),
                // These are closed before the iterator that they came from.
                Err(thrown) => helper::close_all(vm, sources.iter().copied(), Err(thrown)),
            }
        })?;
        if let Some(fillers) = fillers {
            let fillers = IteratorRecord::open(vm, fillers.into())?;
            while padding.len() < sources.len()
                && let Some(filler) = fillers.step(vm)?
            {
                padding.push(vm, filler)?;
            }
            fillers.close(vm)?;
        }
        Ok(Value::UNDEFINED)
    })
}

/// <https://tc39.es/proposal-joint-iteration/#sec-iterator.zipkeyed>
pub fn zip_keyed(vm: &mut Vm, call: Call) -> Completion {
    let iterables = receiver::first_object(vm, call, "Iterator")?;
    let (mode, fillers) = zip_options(vm, call.arg(1))?;
    make_zip(vm, mode, |vm, sources, padding| {
        let mut keys = List::new(vm);
        for key in iterables.own_keys(vm)?.keys() {
            if iterables.get_own(vm, key)?.is_some_and(Property::is_enumerable)
                && let Some(iterable) = iterables.get(vm, key)?.defined()
            {
                let source = open_flattenable(vm, iterable, false)?;
                sources.push(vm, source.0)?;
                keys.push_key(vm, key)?;
            }
        }
        if let Some(fillers) = fillers {
            keys.keys().try_for_each(|key| fillers.get(vm, key).and_then(|filler| padding.push(vm, filler)))?;
        }
        Ok(keys.into_array().into())
    })
}

pub fn step_zip(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    let Some(argument) = helper.argument().cast::<Record>() else { return Ok(None) };
    let sources = || helper.sources().filter_map(Value::cast).map(IteratorRecord);
    let (mut values, mut has_any) = (List::new(vm), false);
    for (index, source) in sources().enumerate() {
        let value = source.step(vm)?;
        has_any |= value.is_some();
        match argument.get(MODE) {
            SHORTEST if value.is_none() => return Ok(None),
            STRICT if value.is_none() => return end_together(vm, index == 0, sources()).map(|()| None),
            _ => {
                values.push(vm, value.or_else(|| element(argument.get(PADDING), index)).unwrap_or(Value::UNDEFINED))?
            }
        }
    }
    if !has_any || argument.get(KEYS).is_undefined() {
        return Ok(has_any.then(|| values.into_array().into()));
    }
    let result = Object::new(vm, Kind::Object, None);
    let keys = (0..).map_while(|index| element(argument.get(KEYS), index)).map(PropertyKey::from_raw);
    keys.zip(values.iter()).try_for_each(|(key, &value)| result.create(vm, key, value))?;
    Ok(Some(result.into()))
}

/// Checks that the source that has ended is the first, and that the others end too.
fn end_together(vm: &mut Vm, is_first: bool, mut sources: impl Iterator<Item = IteratorRecord>) -> Completion<()> {
    sources.try_for_each(|source| match is_first && !source.skip(vm)? {
        true => Ok(()),
        false => Err(error::type_error(vm, "Iterators passed to a strict zip differ in length")),
    })
}
