//! Runs other people's rules on Tokio: a fresh context for each request, with limits on time and memory.

use std::time::Duration;

use smallblock::{Error, Function, GlobalTemplate, Isolate, Options, Result};

const WORKERS: usize = 2;
const RULES: [&str; 4] = [
    "(async () => order > await creditOf('ada') ? 'review' : 'accept')()",
    "for (;;);",
    "for (const all = []; ; ) all.push(new Array(1000).fill(order));",
    "order.customer.name",
];

fn template() -> GlobalTemplate {
    GlobalTemplate::new().with(|scope| {
        let credit_of = Function::new_async(scope, "creditOf", async |customer: String| {
            tokio::time::sleep(Duration::from_millis(5)).await;
            customer.len() as u32 * 100
        });
        scope.global().set(scope, "creditOf", credit_of)
    })
}

async fn decide(isolate: Isolate, template: GlobalTemplate, rule: &str, order: u32) -> Result<String> {
    let context = isolate.new_context_from(&template)?;
    context.set("order", order)?;
    // The isolate's limit covers running; this one covers waiting too.
    tokio::time::timeout(Duration::from_secs(2), context.eval_async(rule)).await.unwrap_or(Err(Error::TimedOut))
}

#[tokio::main]
async fn main() {
    let isolates =
        [(); WORKERS].map(|()| Isolate::with_options(Options { heap_limit: 16 << 20, ..Options::default() }));
    isolates.iter().for_each(|isolate| isolate.set_time_limit(Some(Duration::from_millis(100))));
    let template = template();
    let start =
        |(rule, isolate): (&'static str, &Isolate)| tokio::spawn(decide(isolate.clone(), template.clone(), rule, 250));
    let requests: Vec<_> = RULES.into_iter().zip(isolates.iter().cycle()).map(start).collect();
    for (rule, request) in RULES.into_iter().zip(requests) {
        match request.await.expect("no rule can cause a panic") {
            Ok(verdict) => println!("{rule}\n  => {verdict}"),
            Err(error) => println!("{rule}\n  => refused: {error}"),
        }
    }
}
