//! Conversions through `serde`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallblock::{Context, Error, Isolate, Options, Result, Serde};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Step {
    Stop,
    Wait(f64),
    Move(i8, i8),
    Say { text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plan {
    id: u64,
    steps: Vec<Step>,
    names: BTreeMap<i32, char>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    next: Option<Box<Plan>>,
}

fn plan() -> Plan {
    let steps = vec![Step::Stop, Step::Wait(0.5), Step::Move(-1, 2), Step::Say { text: "é😀".into() }];
    let last = Plan { id: u64::MAX, steps: Vec::new(), names: BTreeMap::new(), next: None };
    Plan { id: 1 << 40, steps, names: [(-1, 'a'), (2, 'b')].into(), next: Some(Box::new(last)) }
}

fn read<T: DeserializeOwned>(source: &str) -> Result<T> {
    let context = Isolate::with_options(Options { heap_limit: 8 << 20, ..Options::default() }).new_context();
    context.eval(source).map(|Serde(value)| value)
}

fn complaint<T>(result: Result<T>) -> String {
    match result {
        Err(Error::Exception(thrown)) => thrown.summary(),
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn values_come_back_unchanged_in_any_context_across_collections() -> Result<()> {
    for stress_gc in [false, true] {
        let isolate = Isolate::with_options(Options { stress_gc, ..Options::default() });
        for context in [isolate.new_context(), isolate.new_context()] {
            for _ in 0..3 {
                context.set("plan", Serde(plan()))?;
                assert!(context.eval::<bool>("plan instanceof Object && plan.next.id === 2n ** 64n - 1n")?);
                assert_eq!(context.get::<Serde<Plan>>("plan")?.0, plan());
            }
        }
    }
    Ok(())
}

#[test]
fn values_have_the_forms_of_json() -> Result<()> {
    let (context, steps) = (Context::new(), plan().steps);
    context.set("steps", Serde(&steps))?;
    assert_eq!(context.eval::<String>("JSON.stringify(steps)")?, serde_json::to_string(&steps).unwrap());
    assert_eq!(context.get::<Serde<serde_json::Value>>("steps")?.0, serde_json::to_value(&steps).unwrap());
    Ok(())
}

#[test]
fn a_struct_may_have_fields_that_no_shape_holds() -> Result<()> {
    #[derive(Serialize)]
    struct Odd {
        #[serde(rename = "0")]
        index: u8,
        #[serde(rename = "__proto__")]
        name: u8,
    }
    let context = Context::new();
    context.set("odd", Serde([Odd { index: 1, name: 2 }, Odd { index: 3, name: 4 }]))?;
    assert_eq!(context.eval::<String>("JSON.stringify(odd)")?, r#"[{"0":1,"__proto__":2},{"0":3,"__proto__":4}]"#);
    Ok(())
}

#[test]
fn getters_proxies_and_bytes_are_read() -> Result<()> {
    let source = "var o = { a: { get x() { delete o.b; return 1; } }, b: { x: 2 }, c: new Proxy({ x: -0 }, {}) }; o";
    let nested: BTreeMap<String, BTreeMap<String, u8>> = read(source)?;
    assert_eq!(serde_json::to_string(&nested).unwrap(), r#"{"a":{"x":1},"c":{"x":0}}"#);
    assert_eq!(read::<Vec<u8>>("Uint8Array.of(1, 2, 3).subarray(1)")?, [2, 3]);
    assert_eq!(complaint(read::<Plan>("({ get id() { throw new URIError('no'); } })")), "URIError: no");
    Ok(())
}

#[test]
fn the_wrong_type_is_an_error() {
    assert_eq!(complaint(read::<Plan>("({ id: 1, steps: [] })")), "TypeError: missing field `names`");
    assert_eq!(complaint(read::<u8>("256")), "TypeError: invalid value: integer `256`, expected u8");
    assert_eq!(complaint(read::<(u8,)>("[1, 2]")), "TypeError: invalid length 2, expected fewer elements");
    assert_eq!(
        complaint(read::<BTreeMap<u8, u8>>("new Map([[1, 2]])")),
        "TypeError: Expected a map, but got an object"
    );
}

#[test]
fn cycles_depth_and_size_are_bounded() {
    let too_deep = "RangeError: The value is circular, or nested too deeply";
    assert_eq!(complaint(read::<serde_json::Value>("var a = {}; a.a = [a]; a")), too_deep);
    let deep = (0..300).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    assert_eq!(complaint(Context::new().set("deep", Serde(deep))), too_deep);
    for source in ["new Array(2 ** 32 - 1)", "var a = []; for (let i = 0; i < 60; i++) a = [a, a]; a"] {
        assert!(matches!(read::<serde_json::Value>(source), Err(Error::OutOfMemory)));
    }
}
