//! Modules and likely functions compile on other threads, and nothing but speed shows it.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use smallblock::{AsyncLoader, Context, Error, Isolate, Loader, Options, Script};

/// Threads are counted for the whole process, so tests take turns, and each waits until those of the last have ended.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    eventually(|| parser_threads() == 0);
    turn
}

fn eventually(holds: impl Fn() -> bool) {
    assert!((0..60_000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(1)), false).1));
}

/// Zero where the system does not tell. A thread has its name only once it has begun to run.
fn parser_threads() -> usize {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let names = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("comm")).ok());
    names.filter(|name| name.starts_with("smallblock-pars")).count()
}

fn has_spare_core() -> bool {
    std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
}

fn modes() -> [Options; 3] {
    let default = Options::default;
    [default(), Options { compiles_in_background: false, ..default() }, Options { heap_limit: 256 << 20, ..default() }]
}

/// Modules named `TAG/NUMBER`, each of which imports its three children and the root. The tag keeps them out of the caches.
#[derive(Clone, Default)]
struct Tree {
    size: usize,
    /// What some modules have instead of their text.
    faults: Vec<(usize, Result<&'static str, &'static str>)>,
    reads: Arc<Mutex<Vec<usize>>>,
    has_seen_thread: Arc<Mutex<bool>>,
}

impl Tree {
    fn text(&self, name: &str) -> Result<String, String> {
        let number: usize = name.split_once('/').unwrap().1.parse().unwrap();
        self.reads.lock().unwrap().push(number);
        *self.has_seen_thread.lock().unwrap() |= parser_threads() > 0;
        let mut text = String::from("import '0'; export let sum = 1;");
        for child in (3 * number + 1..=3 * number + 3).filter(|&child| child < self.size) {
            write!(text, "import {{ sum as sum{child} }} from '{child}'; sum += sum{child};").unwrap();
        }
        (0..200).for_each(|index| write!(text, "function unused{index}(a) {{ return a + {index}; }}").unwrap());
        let fault = self.faults.iter().find(|fault| fault.0 == number).map_or(Ok(""), |fault| fault.1);
        Ok(text + fault?)
    }

    fn import(&self, options: Options, tag: &str) -> smallblock::Result<String> {
        let context = Isolate::with_options(options).new_context();
        context.isolate().set_loader(self.clone());
        pollster::block_on(context.eval_async(&import_of(tag)))
    }
}

fn import_of(tag: &str) -> String {
    format!("import('{tag}/0').then((root) => root.sum, (error) => error.message).then(String)")
}

impl Loader for Tree {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        AsyncLoader::resolve(self, specifier, referrer)
    }

    fn read(&mut self, name: &str) -> Result<String, String> {
        self.text(name)
    }
}

impl AsyncLoader for Tree {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String> {
        Ok(referrer.split_once('/').map_or(specifier.into(), |(tag, _)| format!("{tag}/{specifier}")))
    }

    async fn read(&self, name: &str) -> Result<String, String> {
        self.text(name)
    }
}

#[test]
fn a_graph_is_read_in_one_order_and_only_the_default_mode_starts_a_thread() {
    for (mode, options) in modes().into_iter().enumerate() {
        let (_turn, tree) = (take_turn(), Tree { size: 1000, ..Tree::default() });
        assert_eq!(tree.import(options, &format!("order{mode}")).unwrap(), "1000");
        assert_eq!(*tree.reads.lock().unwrap(), Vec::from_iter(0..1000));
        assert_eq!(*tree.has_seen_thread.lock().unwrap(), mode == 0 && has_spare_core() && cfg!(target_os = "linux"));
    }
}

#[test]
fn a_small_graph_starts_no_thread() {
    let (_turn, tree) = (take_turn(), Tree { size: 7, ..Tree::default() });
    assert_eq!(tree.import(Options::default(), "small").unwrap(), "7");
    assert!(!*tree.has_seen_thread.lock().unwrap() && parser_threads() == 0);
}

#[test]
fn the_error_is_the_first_in_depth_first_order() {
    let _turn = take_turn();
    // 121 is the first leaf, and is read long after the others.
    let others = [(2, Err("unreadable")), (3, Ok("let sum;")), (122, Err("unreadable"))];
    for (fault, message) in [(Ok("1 +* 2"), "Unexpected token '*'"), (Err("gone"), "gone")] {
        for (mode, options) in modes().into_iter().enumerate() {
            let tree = Tree { size: 300, faults: [&others[..], &[(121, fault)]].concat(), ..Tree::default() };
            assert_eq!(tree.import(options, &format!("fault{mode}{}", message.len())).unwrap(), message);
        }
    }
}

#[test]
fn nesting_that_is_too_deep_for_another_thread_still_compiles() {
    let _turn = take_turn();
    let deep = format!("{}0{}", "[".repeat(500), "]".repeat(500)).leak();
    let tree = Tree { size: 200, faults: (0..200).map(|number| (number, Ok(&*deep))).collect(), ..Tree::default() };
    assert_eq!(tree.import(Options::default(), "deep").unwrap(), "200");
}

#[test]
fn an_endless_graph_meets_the_limits() {
    let (_turn, tree) = (take_turn(), Tree { size: usize::MAX, ..Tree::default() });
    let limited = Options { heap_limit: 8 << 20, ..Options::default() };
    assert!(matches!(tree.import(limited, "heavy"), Err(Error::OutOfMemory)));

    let context = Context::new();
    context.isolate().set_loader(tree);
    context.isolate().set_time_limit(Some(Duration::from_millis(100)));
    assert!(matches!(context.eval::<()>(&import_of("long")), Err(Error::TimedOut)));
    context.isolate().set_time_limit(None);
    assert_eq!(context.eval::<i32>("1 + 1").unwrap(), 2);
    eventually(|| parser_threads() == 0);
}

#[test]
fn texts_that_arrive_together_are_compiled_side_by_side() {
    let (_turn, tree, context) = (take_turn(), Tree { size: 1000, ..Tree::default() }, Context::new());
    context.isolate().set_async_loader(tree.clone());
    assert_eq!(pollster::block_on(context.eval_async::<String>(&import_of("async"))).unwrap(), "1000");
    assert_eq!(tree.reads.lock().unwrap().len(), 1000);
    assert_eq!(*tree.has_seen_thread.lock().unwrap(), has_spare_core() && cfg!(target_os = "linux"));
}

/// Runs a large script that calls so many functions, the last of which names one more. Another is named by none.
fn run_bundle(options: Options, name: &str, calls: usize) -> (Context, impl Fn(&str) -> bool + use<>) {
    let mut source = format!("/*{}*/", " ".repeat(300_000));
    (0..calls).for_each(|index| write!(source, "function step{index}() {{ return {index}; }} step{index}();").unwrap());
    source += "function last(goesOn) { if (goesOn) return likely(); }
        function likely() { return 'text of the likely one'; }
        function unlikely() { return 'text of the other'; }
        last(false);";
    let context = Isolate::with_options(options).new_context();
    let script = context.scope(|scope| Script::compile(scope, name, source)).unwrap();
    context.scope(|scope| script.run(scope).map(drop)).unwrap();
    (context, move |text: &str| script.code().to_bytes().windows(text.len()).any(|bytes| bytes == text.as_bytes()))
}

#[test]
fn a_function_that_running_code_names_is_compiled_ahead() {
    let _turn = take_turn();
    let (context, has_compiled) = run_bundle(Options::default(), "ahead.js", 300);
    eventually(|| has_compiled("text of the likely one") == has_spare_core());
    assert!(!has_compiled("text of the other"));
    assert_eq!(context.eval::<String>("last(true)").unwrap(), "text of the likely one");
    drop(context);
    eventually(|| parser_threads() == 0);
}

#[test]
fn nothing_is_compiled_ahead_for_a_short_run_or_against_the_options() {
    let _turn = take_turn();
    for (mode, (options, calls)) in modes().into_iter().zip([20, 300, 300]).enumerate() {
        let (_context, has_compiled) = run_bundle(options, &format!("behind{mode}.js"), calls);
        // A thread that should not exist gets the time to show itself.
        std::thread::sleep(Duration::from_millis(50));
        assert!(parser_threads() == 0 && !has_compiled("text of the likely one"));
    }
}
