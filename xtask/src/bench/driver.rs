//! The benchmarks that are Rust programs of their own, outside the workspace. Their inputs come with the workloads.

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::engine::Peer;
use super::program::Suite;
use crate::workspace;

/// Plain, bundled and minified code.
const PARSED: [&str; 6] = [
    "typescript/lib/typescript.js",
    "@babel/standalone/babel.js",
    "@babel/standalone/babel.min.js",
    "react-dom/cjs/react-dom-client.development.js",
    "lodash/lodash.js",
    "rxjs/dist/bundles/rxjs.umd.js",
];

#[derive(Clone, Copy, ValueEnum)]
pub enum Driver {
    /// Parsing large files, beside oxc
    Parser,
    /// A fresh context that loads lodash and makes one call, beside Node
    Contexts,
    /// Each kind of value through the embedding API, beside rquickjs
    Values,
}

impl Driver {
    pub fn run(self) -> Result<()> {
        let library = |file| {
            Suite::Workloads.prepare("")?;
            anyhow::Ok(workspace::target().join("bench/packages/workloads/node_modules").join(file).into_os_string())
        };
        let (folder, binary, arguments) = match self {
            Self::Parser => ("parser", "parser-bench", PARSED.into_iter().map(library).collect::<Result<_>>()?),
            Self::Contexts => {
                let (node, call) = (Peer::Node.find()?, "_.chunk([1, 2, 3, 4, 5], 2).length === 3");
                ("embedding", "contexts", vec![node.binary().into(), library("lodash/lodash.js")?, call.into()])
            }
            Self::Values => ("embedding", "values", Vec::new()),
        };
        let mut cargo = workspace::cargo();
        cargo.current_dir(workspace::root().join("bench").join(folder));
        let status = cargo.args(["run", "--release", "--bin", binary, "--"]).args(arguments).status()?;
        ensure!(status.success(), "{binary} failed");
        Ok(())
    }
}
