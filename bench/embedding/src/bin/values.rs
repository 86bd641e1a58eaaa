//! Prints the cost of moving each kind of value through the API, at two sizes, for Smallblock and for rquickjs.
//!
//! An operation counts the elements that came out right, so it must return the size.

use std::time::Instant;

use embedding_bench::time;
use rquickjs::Ctx;
use smallblock::{Context, Function, HandleScope, IntoJs, Local, Object, Uint8Array, Value};

const SIZES: [usize; 2] = [10, 100_000];
const ELEMENTS_PER_ROUND: usize = 100_000;

/// The host's data, each of `size` elements.
struct Input {
    size: usize,
    ascii: String,
    greek: String,
    numbers: Vec<f64>,
    words: Vec<String>,
    bytes: Vec<u8>,
    json: String,
}

impl Input {
    fn new(size: usize) -> Self {
        let record = |id| format!(r#"{{"id":{id},"name":"key{id}"}}"#);
        Self {
            size,
            ascii: "lorem ipsum ".chars().cycle().take(size).collect(),
            greek: "λόγος και ".chars().cycle().take(size).collect(),
            numbers: (0..size).map(|index| index as f64 / 4.0).collect(),
            words: (0..size).map(|index| format!("key{index}")).collect(),
            bytes: vec![1; size],
            json: format!("[{}]", Vec::from_iter((0..size).map(record)).join(",")),
        }
    }
}

type Outcome = Result<usize, Box<dyn std::error::Error>>;

struct Case {
    name: &'static str,
    /// Is evaluated beforehand with the size as `n`. The operations get its value.
    setup: &'static str,
    ours: for<'s> fn(&mut HandleScope<'s>, Local<Value>, &Input) -> Outcome,
    theirs: for<'js> fn(&Ctx<'js>, &rquickjs::Value<'js>, &Input) -> Outcome,
}

const LENGTH: &str = "(x) => x.length";

fn our_call(scope: &mut HandleScope, function: Local<Value>, argument: impl IntoJs) -> Outcome {
    Ok(function.cast::<Function>()?.call(scope, (), (argument,))?.to(scope)?)
}

fn their_call<'js>(function: &rquickjs::Value<'js>, argument: impl rquickjs::IntoJs<'js>) -> Outcome {
    Ok(function.get::<rquickjs::Function>()?.call((argument,))?)
}

fn count(size: usize, mut one: impl FnMut(usize) -> Outcome) -> Outcome {
    (0..size).map(|index| Ok(usize::from(one(index)? == index))).sum()
}

const CASES: &[Case] = &[
    Case {
        name: "ASCII string in",
        setup: LENGTH,
        ours: |scope, length, input| our_call(scope, length, &input.ascii),
        theirs: |_, length, input| their_call(length, &*input.ascii),
    },
    Case {
        name: "ASCII string out",
        setup: "'x'.repeat(n)",
        ours: |scope, text, _| Ok(text.to::<String>(scope)?.len()),
        theirs: |_, text, _| Ok(text.get::<String>()?.len()),
    },
    Case {
        name: "Greek string in",
        setup: LENGTH,
        ours: |scope, length, input| our_call(scope, length, &input.greek),
        theirs: |_, length, input| their_call(length, &*input.greek),
    },
    Case {
        name: "Greek string out",
        setup: "'λ'.repeat(n)",
        ours: |scope, text, _| Ok(text.to::<String>(scope)?.len() / 2),
        theirs: |_, text, _| Ok(text.get::<String>()?.len() / 2),
    },
    Case {
        name: "Array of numbers in",
        setup: LENGTH,
        ours: |scope, length, input| our_call(scope, length, input.numbers.clone()),
        theirs: |_, length, input| their_call(length, input.numbers.clone()),
    },
    Case {
        name: "Array of numbers out",
        setup: "Array.from({ length: n }, (_, i) => i / 4)",
        ours: |scope, array, _| Ok(array.to::<Vec<f64>>(scope)?.len()),
        theirs: |_, array, _| Ok(array.get::<Vec<f64>>()?.len()),
    },
    Case {
        name: "Array of strings in",
        setup: LENGTH,
        ours: |scope, length, input| our_call(scope, length, Vec::from_iter(&input.words)),
        theirs: |_, length, input| their_call(length, Vec::from_iter(input.words.iter().map(String::as_str))),
    },
    Case {
        name: "Array of strings out",
        setup: "Array.from({ length: n }, (_, i) => 'key' + i)",
        ours: |scope, array, _| Ok(array.to::<Vec<String>>(scope)?.len()),
        theirs: |_, array, _| Ok(array.get::<Vec<String>>()?.len()),
    },
    Case {
        name: "Object, set each property",
        setup: "((last) => (object) => object[last] + 1)('key' + (n - 1))",
        ours: |scope, check, input| {
            let object = Object::new(scope);
            input.words.iter().zip(0..).try_for_each(|(key, index)| object.set(scope, key, index))?;
            our_call(scope, check, object)
        },
        theirs: |context, check, input| {
            let object = rquickjs::Object::new(context.clone())?;
            input.words.iter().zip(0..).try_for_each(|(key, index)| object.set(&**key, index))?;
            their_call(check, object)
        },
    },
    Case {
        name: "Object, get each property",
        setup: "Object.fromEntries(Array.from({ length: n }, (_, i) => ['key' + i, i]))",
        ours: |scope, object, input| {
            count(input.size, |index| Ok(object.cast::<Object>()?.get(scope, &input.words[index])?.to(scope)?))
        },
        theirs: |_, object, input| {
            count(input.size, |index| Ok(object.as_object().unwrap().get(&*input.words[index])?))
        },
    },
    Case {
        name: "JSON text in",
        setup: "(text) => JSON.parse(text).length",
        ours: |scope, parse, input| our_call(scope, parse, &input.json),
        theirs: |context, _, input| Ok(context.json_parse(&*input.json)?.get::<rquickjs::Array>()?.len()),
    },
    Case {
        name: "JSON text out",
        setup: "JSON.stringify.bind(JSON, Array.from({ length: n }, (_, id) => ({ id, name: 'key' + id })))",
        ours: |scope, stringify, input| {
            let text: String = stringify.cast::<Function>()?.call(scope, (), ())?.to(scope)?;
            Ok(usize::from(text == input.json) * input.size)
        },
        theirs: |_, stringify, input| {
            let text: String = stringify.get::<rquickjs::Function>()?.call(())?;
            Ok(usize::from(text == input.json) * input.size)
        },
    },
    Case {
        name: "Bytes in",
        setup: LENGTH,
        ours: |scope, length, input| {
            let bytes = Uint8Array::from_bytes(scope, input.bytes.clone())?;
            our_call(scope, length, bytes)
        },
        theirs: |context, length, input| {
            their_call(length, rquickjs::TypedArray::<u8>::new(context.clone(), input.bytes.clone())?)
        },
    },
    Case {
        name: "Bytes out",
        setup: "new Uint8Array(n)",
        ours: |scope, bytes, _| Ok(std::hint::black_box(bytes.cast::<Uint8Array>()?.bytes(scope).to_vec()).len()),
        theirs: |_, bytes, _| {
            let bytes = bytes.get::<rquickjs::TypedArray<u8>>()?;
            // SAFETY: no script runs while the bytes are borrowed.
            Ok(std::hint::black_box(unsafe { bytes.as_bytes() }.unwrap().to_vec()).len())
        },
    },
    Case {
        name: "Host calls a script",
        setup: "(x) => x",
        ours: |scope, same, input| count(input.size, |index| scope.nested(|scope| our_call(scope, same, index))),
        theirs: |_, same, input| count(input.size, |index| their_call(same, index)),
    },
    Case {
        name: "Script calls the host",
        setup: "(f) => { let count = 0; for (let i = 0; i < n; i++) count += f('a'); return count; }",
        ours: |scope, repeat, _| {
            let length = Function::new(scope, "length", |text: String| text.len());
            our_call(scope, repeat, length)
        },
        theirs: |context, repeat, _| {
            their_call(repeat, rquickjs::Function::new(context.clone(), |text: String| text.len())?)
        },
    },
    Case {
        name: "Eval of new text",
        setup: "",
        ours: |scope, _, input| Ok(scope.eval(&new_script(input.size))?.to(scope)?),
        theirs: |context, _, input| Ok(context.eval(new_script(input.size))?),
    },
];

/// Text that no cache has seen, whose value is its number of statements.
fn new_script(size: usize) -> String {
    format!("var total = 0; {} total // {:?}", "total += 1;".repeat(size), Instant::now())
}

/// Nanoseconds for each element: in the first run, which is in a fresh context, and at best.
fn cold_and_hot(size: usize, mut operation: impl FnMut() -> Outcome) -> [f64; 2] {
    let mut run = || assert_eq!(operation().unwrap(), size);
    let start = Instant::now();
    run();
    let cold = start.elapsed().as_secs_f64();
    [cold, time((ELEMENTS_PER_ROUND / size) as u32, run)].map(|seconds| seconds * 1e9 / size as f64)
}

fn print_row(name: &str, [our_cold, ours, their_cold, theirs]: [f64; 4]) {
    let figures = [theirs / ours, their_cold / our_cold, ours, theirs, our_cold, their_cold];
    println!("| {name} | {} |", figures.map(|figure| format!("{figure:.2}")).join(" | "));
}

fn main() {
    let titles = "speed vs rquickjs | cold speed | Smallblock ns | rquickjs ns | Smallblock cold ns | rquickjs cold ns";
    println!("| values | {titles} |\n| --- |{}", " ---: |".repeat(6));
    let (inputs, mut rows) = (SIZES.map(Input::new), Vec::new());
    for (case, input) in CASES.iter().flat_map(|case| inputs.iter().map(move |input| (case, input))) {
        let setup = format!("const n = {}; {}", input.size, case.setup);
        let [our_cold, ours] = Context::new().scope(|scope| {
            let value = scope.eval(&setup).unwrap();
            cold_and_hot(input.size, || scope.nested(|scope| (case.ours)(scope, value, input)))
        });
        let [their_cold, theirs] =
            rquickjs::Context::full(&rquickjs::Runtime::new().unwrap()).unwrap().with(|context| {
                let value = context.eval(&*setup).unwrap();
                cold_and_hot(input.size, || (case.theirs)(&context, &value, input))
            });
        let row = [our_cold, ours, their_cold, theirs];
        print_row(&format!("{} ({})", case.name, input.size), row);
        rows.push(row);
    }
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("**Geometric mean**", std::array::from_fn(mean));
}
