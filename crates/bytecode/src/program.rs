//! A whole script or module: the unit that is shared between isolates, and kept between processes.

use std::sync::Arc;

use smallblock_syntax::ast::Program as Tree;
use smallblock_syntax::{self as syntax, Progress};

use crate::cache::{self, Image};
use crate::generator::Unit;
use crate::generator::outline::Outline;
use crate::{CompileError, FunctionInfo, ModuleInfo, Options, ScopeOutline, SourceFile, compile, generator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Script,
    Module,
}

impl Goal {
    fn grammar(self) -> syntax::Goal<'static> {
        match self {
            Self::Script => syntax::Goal::Script,
            Self::Module => syntax::Goal::Module,
        }
    }

    /// Does some of the work of [`Program::compile_rest`] on the part of a source that has arrived.
    pub fn check_prefix(self, prefix: &[u8], progress: &mut Progress, options: Options<'_>) {
        progress.advance(prefix, self.grammar(), options.for_parser());
    }

    /// Generates every function of a source, with a position for each statement, and says what became of the scopes. Each
    /// scope comes before those inside it.
    pub fn outline(
        self,
        source: &Arc<SourceFile>,
        options: Options<'_>,
    ) -> Result<(Root, Vec<ScopeOutline>), CompileError> {
        let outline = Outline::default();
        let generate = |unit: Unit<'_>, tree: &Tree<'_>| self.generate(Unit { outline: Some(&outline), ..unit }, tree);
        let root =
            compile::compile(source, self.grammar(), self == Self::Module, &Progress::default(), options, generate)?;
        Ok((root, outline.scopes.into_inner()))
    }

    fn generate(self, unit: Unit<'_>, tree: &Tree<'_>) -> Result<Root, CompileError> {
        match self {
            Self::Script => generator::script(unit, tree).map(Root::Script),
            Self::Module => generator::module(unit, tree).map(|module| Root::Module(Arc::new(module))),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Root {
    Script(Arc<FunctionInfo>),
    Module(Arc<ModuleInfo>),
}

impl Root {
    pub fn function(&self) -> &Arc<FunctionInfo> {
        match self {
            Self::Script(function) => function,
            Self::Module(module) => &module.function,
        }
    }

    pub fn goal(&self) -> Goal {
        if matches!(self, Self::Script(_)) { Goal::Script } else { Goal::Module }
    }
}

/// Clones share their functions, including those that are compiled later.
#[derive(Clone, Debug)]
pub struct Program {
    pub root: Root,
    /// What it was loaded from.
    pub(crate) image: Option<Arc<Image>>,
}

impl Program {
    pub fn compile(source: &Arc<SourceFile>, goal: Goal, options: Options<'_>) -> Result<Self, CompileError> {
        Self::compile_rest(source, goal, &Progress::default(), options)
    }

    /// `progress` comes from [`Goal::check_prefix`] on prefixes of this source.
    pub fn compile_rest(
        source: &Arc<SourceFile>,
        goal: Goal,
        progress: &Progress,
        options: Options<'_>,
    ) -> Result<Self, CompileError> {
        let root = compile::compile(source, goal.grammar(), goal == Goal::Module, progress, options, |unit, tree| {
            goal.generate(unit, tree)
        })?;
        Ok(Self { root, image: None })
    }

    /// `None` unless `bytes` came from [`to_bytes`](Self::to_bytes) of this build, for the same text and goal. Each
    /// function is read when it is first called, and is compiled from the source if its bytes prove to be damaged.
    pub fn load(source: &Arc<SourceFile>, goal: Goal, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<Self> {
        Image::open(source, goal, Box::new(bytes), true)
    }

    /// Lets a test's damage reach the decoder and the verifier. The result must never be run.
    #[doc(hidden)]
    pub fn load_ignoring_checksums(source: &Arc<SourceFile>, goal: Goal, bytes: Vec<u8>) -> Option<Self> {
        Image::open(source, goal, Box::new(bytes), false)
    }

    pub fn source(&self) -> &Arc<SourceFile> {
        &self.root.function().source
    }

    pub fn is_loaded(&self) -> bool {
        self.image.is_some()
    }

    /// Every function that has been compiled, with all that the loaded bytes held. Empty if that passes 4 GiB.
    pub fn to_bytes(&self) -> Vec<u8> {
        cache::write(self).unwrap_or_default()
    }

    /// Whether `to_bytes` would improve on the loaded bytes, if there were any: by a function, a hint's bit or a repair.
    pub fn has_grown(&self) -> bool {
        self.image.as_ref().is_none_or(|image| image.is_outgrown_by(self.root.function()))
    }
}
