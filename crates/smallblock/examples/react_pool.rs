//! Renders React on a pool of threads. The bundle is compiled once, and each thread runs it in an isolate of its own.
//!
//! ```sh
//! cd crates/smallblock/examples/react && npm install && npm run bundle
//! cargo run --release -p smallblock --example react_pool -- bundle.js
//! ```

use std::sync::atomic::{AtomicU32, Ordering};

use smallblock::{Context, Function, Result, Script};

const PAGES: u32 = 1000;

/// Takes pages until there are none, and returns how many bytes of HTML it made.
fn render_pages(bundle: &Script, next_page: &AtomicU32) -> Result<usize> {
    Context::new().scope(|scope| {
        bundle.run(scope)?;
        let render = scope.global().get(scope, "render")?.cast::<Function>()?;
        let pages =
            std::iter::repeat_with(|| next_page.fetch_add(1, Ordering::Relaxed)).take_while(|&page| page < PAGES);
        pages.map(|page| scope.nested(|scope| Ok(render.call(scope, (), (page,))?.to::<String>(scope)?.len()))).sum()
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name the bundle to run")?;
    let source = std::fs::read_to_string(&path)?;
    let (bundle, next_page) = (Context::new().scope(|scope| Script::compile(scope, &path, source))?, AtomicU32::new(0));
    let threads = std::thread::available_parallelism()?.get();
    let bytes = std::thread::scope(|pool| {
        let workers: Vec<_> = (0..threads).map(|_| pool.spawn(|| render_pages(&bundle, &next_page))).collect();
        workers.into_iter().map(|worker| worker.join().expect("no script can cause a panic")).sum::<Result<usize>>()
    })?;
    println!("{PAGES} pages, {bytes} bytes, {threads} threads");
    Ok(())
}
