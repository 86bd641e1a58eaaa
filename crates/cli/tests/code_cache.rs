//! The disk cache never changes what a program prints, and mends itself.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_smallblock");

struct Project(tempfile::TempDir);

/// Long enough to be cached. It prints `value`.
fn program(value: u32) -> String {
    let functions: String =
        (0..300).map(|index| format!("function f{index}() {{ return () => {index}; }}\n")).collect();
    format!("{functions}console.log(f{value}()());")
}

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("main.js", &program(7));
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("SMALLBLOCK_CACHE_DIR", self.cache()).args(arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn expect_of(&self, program: &str, arguments: &[&str], printed: &str) {
        let output = self.command(program, arguments).output().unwrap();
        assert_eq!((str::from_utf8(&output.stdout).unwrap().trim(), &*output.stderr), (printed, &[][..]));
        assert!(output.status.success());
    }

    fn expect(&self, arguments: &[&str], printed: &str) {
        self.expect_of(BINARY, arguments, printed);
    }

    /// Each file of the cache, with an inode number, which changes when it is written again.
    fn entries(&self) -> Vec<(PathBuf, u64)> {
        let files = fs::read_dir(self.cache()).into_iter().flatten().map(Result::unwrap);
        let mut entries: Vec<_> = files.map(|file| (file.path(), file.metadata().unwrap().ino())).collect();
        entries.sort();
        entries
    }
}

/// Hints come from the compilers, and would rewrite entries at times of their own.
const MAIN: &[&str] = &["--max-tier=interpreter", "--script", "main.js"];

#[test]
fn each_file_has_a_private_entry_that_lasts_until_it_changes() {
    let project = Project::new();
    project.write("library.cjs", &program(1));
    project.write("library.mjs", &program(2));
    project.write("main.mjs", &format!("import './library.cjs'; import './library.mjs'; {}", program(3)));
    let run = |printed| {
        project.expect(&["--max-tier=interpreter", "main.mjs"], printed);
        project.entries()
    };
    let first = run("1\n2\n3");
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().mode() & 0o777;
    assert_eq!(first.iter().map(|entry| mode(&entry.0)).collect::<Vec<_>>(), [0o600; 3]);
    assert_eq!(mode(&project.cache()), 0o700);
    assert_eq!(run("1\n2\n3"), first);

    project.write("library.mjs", &program(4));
    let edited = run("1\n4\n3");
    assert_eq!((edited.len(), edited.iter().filter(|entry| first.contains(entry)).count()), (3, 2));
}

#[test]
fn a_function_that_a_later_run_calls_is_added() {
    let project = Project::new();
    project.write("more.js", "console.log(f9()())");
    let more = [MAIN, &["more.js"]].concat();
    project.expect(MAIN, "7");
    let first = project.entries();
    project.expect(&more, "7\n9");
    let grown = project.entries();
    assert_ne!(grown, first);
    project.expect(MAIN, "7");
    project.expect(&more, "7\n9");
    assert_eq!(project.entries(), grown);
}

#[test]
fn nothing_is_kept_of_a_tiny_script_or_with_no_cache() {
    let project = Project::new();
    project.write("tiny.js", "console.log(1)");
    project.expect(&["tiny.js"], "1");
    project.expect(&["-e", &program(2)], "2");
    project.expect(&["--no-cache", "main.js"], "7");
    assert!(!project.cache().exists());
}

#[test]
fn an_unusable_entry_is_ignored_and_rebuilt() {
    let project = Project::new();
    project.expect(MAIN, "7");
    let entry = project.entries().remove(0).0;
    let sound = fs::read(&entry).unwrap();
    let flipped = |index: usize| [&sound[..index], &[!sound[index]], &sound[index + 1..]].concat();
    let build = b"smallblock code\0".len();
    for (fault, bytes) in [
        ("empty", Vec::new()),
        ("truncated", sound[..sound.len() / 2].to_vec()),
        ("zeroed", vec![0; sound.len()]),
        ("from another build", flipped(build)),
        ("corrupted", flipped(sound.len() / 3)),
    ] {
        fs::write(&entry, bytes).unwrap();
        project.expect(MAIN, "7");
        assert!(fs::read(&entry).unwrap() == sound, "{fault}");
    }
}

#[test]
fn processes_that_race_and_are_killed_leave_a_sound_entry() {
    let project = Project::new();
    let mut children: Vec<_> = (0..12).map(|_| project.command(BINARY, MAIN).spawn().unwrap()).collect();
    let (victims, survivors) = (children.split_off(6), children);
    for (mut victim, survivor) in victims.into_iter().zip(survivors) {
        victim.kill().and_then(|()| victim.wait()).unwrap();
        assert_eq!(survivor.wait_with_output().unwrap().stdout, b"7\n");
    }
    let entries = project.entries();
    assert_eq!(entries.iter().filter(|entry| entry.0.extension().is_some_and(|it| it == "code")).count(), 1);
    project.expect(MAIN, "7");
    assert_eq!(project.entries(), entries);
}

#[test]
fn a_folder_that_cannot_be_written_breaks_nothing() {
    let project = Project::new();
    project.expect_of("sh", &[&["-c", "ulimit -f 1 && exec \"$@\"", "sh", BINARY], MAIN].concat(), "7");
    assert_eq!(project.entries(), []);

    fs::set_permissions(project.cache(), Permissions::from_mode(0o500)).unwrap();
    project.expect(MAIN, "7");
    fs::set_permissions(project.cache(), Permissions::from_mode(0o700)).unwrap();

    fs::remove_dir_all(project.cache()).unwrap();
    fs::write(project.cache(), "not a folder").unwrap();
    project.expect(MAIN, "7");
}

#[test]
fn what_others_can_write_is_not_trusted() {
    let project = Project::new();
    project.expect(MAIN, "7");
    let first = project.entries();
    fs::set_permissions(&first[0].0, Permissions::from_mode(0o666)).unwrap();
    project.expect(MAIN, "7");
    let replaced = project.entries();
    assert_ne!(replaced, first);

    fs::set_permissions(project.cache(), Permissions::from_mode(0o777)).unwrap();
    project.write("main.js", &program(8));
    project.expect(MAIN, "8");
    assert_eq!(project.entries(), replaced);
}
