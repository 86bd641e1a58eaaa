//! Reads an image, a block at a time.
//!
//! A damaged block may come to light after others have run. The whole source is then compiled again, and the function takes
//! the code of its twin there. The two fit because scopes are laid out the same way every time.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use smallblock_syntax::{FunctionRecord, Names};

use super::wire::Input;
use super::{BlockId, Entry, StoredLink, identity};
use crate::function::Recipe;
use crate::generator::{Deferred, Layout, Link, Slot};
use crate::verify::verify_structure;
use crate::{
    CompileError, EvalScope, FunctionCode, FunctionInfo, Goal, ModuleInfo, Options, Program, Root, SourceFile,
};

type Bytes = dyn AsRef<[u8]> + Send + Sync;

pub(crate) struct Image {
    source: Arc<SourceFile>,
    goal: Goal,
    bytes: Box<Bytes>,
    directory: Range<usize>,
    has_checksums: bool,
    layouts: Mutex<HashMap<BlockId, Arc<Layout>>>,
    /// The source compiled again, once damage has been found.
    replacement: OnceLock<Root>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("directory", &self.directory).finish_non_exhaustive()
    }
}

/// What the functions that one block describes have in common.
#[derive(Debug)]
struct Family {
    image: Arc<Image>,
    /// The index of each enclosing function in its own family, outermost first.
    path: Box<[u32]>,
}

/// A function that an image describes.
#[derive(Debug)]
pub(crate) struct Stored {
    family: Arc<Family>,
    index: u32,
    pub(super) id: BlockId,
    /// The bytes that say how to compile it. Empty if it had code when it was described.
    reentry: Range<u32>,
}

impl Image {
    pub(crate) fn open(
        source: &Arc<SourceFile>,
        goal: Goal,
        bytes: Box<Bytes>,
        has_checksums: bool,
    ) -> Option<Program> {
        let all = (*bytes).as_ref();
        let start = u32::from_le_bytes(*all.strip_prefix(&*identity(source, goal))?.first_chunk()?) as usize;
        let count = u32::from_le_bytes(*all.last_chunk()?) as usize;
        let directory = Some(start..start + count * Entry::SIZE).filter(|directory| directory.end + 4 == all.len())?;
        let (layouts, replacement) = Default::default();
        let image =
            Arc::new(Self { source: source.clone(), goal, bytes, directory, has_checksums, layouts, replacement });

        let input = &mut image.block(BlockId::ROOT, None)?;
        let function = Arc::new(Family { image: image.clone(), path: Box::default() }).describe(0, input)?;
        let root = match goal {
            Goal::Script => Root::Script(function),
            Goal::Module => Root::Module(Arc::new(ModuleInfo {
                function,
                requests: input.get()?,
                imports: input.get()?,
                local_cells: input.get()?,
                exports: input.get()?,
            })),
        };
        source.grow(image.bytes().len());
        Some(Program { root, image: Some(image) })
    }

    fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// The header and every block.
    pub(super) fn blocks(&self) -> &[u8] {
        &self.bytes()[..self.directory.start]
    }

    fn lines(&self) -> &[[u8; Entry::SIZE]] {
        self.bytes()[self.directory.clone()].as_chunks().0
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.lines().iter().copied().map(Entry::from_bytes)
    }

    fn entry(&self, id: BlockId) -> Entry {
        self.lines().get(id.0 as usize).copied().map(Entry::from_bytes).unwrap_or_default()
    }

    fn block(&self, id: BlockId, function: Option<&FunctionInfo>) -> Option<Input<'_>> {
        let entry = self.entry(id);
        let block = Input::new(self.blocks().get(entry.offset as usize..)?).bytes()?;
        let expected = Entry::new(entry.offset, block, id.seed(&self.source, function)).with_hints(entry.hints);
        (entry == expected || !self.has_checksums).then_some(Input::new(block))
    }

    pub(super) fn replacement(&self) -> Option<&Root> {
        self.replacement.get()
    }

    fn layouts(&self) -> MutexGuard<'_, HashMap<BlockId, Arc<Layout>>> {
        self.layouts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn layout_ids(&self) -> HashMap<*const Layout, BlockId> {
        self.layouts().iter().map(|(&id, layout)| (Arc::as_ptr(layout), id)).collect()
    }

    /// Looks only at the functions that have been loaded.
    pub(crate) fn is_outgrown_by(&self, top_level: &FunctionInfo) -> bool {
        let mut pending = vec![top_level];
        while let Some(function) = pending.pop() {
            if let (Recipe::Stored(stored), Some(code)) = (&function.recipe, function.compiled()) {
                let entry = self.entry(stored.id);
                if entry.is_vacant() || code.hints.load(Ordering::Relaxed) & !entry.hints != 0 {
                    return true;
                }
                pending.extend(code.functions.iter().map(|inner| &**inner));
            }
        }
        self.replacement().is_some()
    }

    /// Reads a link, and loads the scopes from there outward.
    fn link(&self, input: &mut Input<'_>) -> Option<Option<Link>> {
        let (first, mut layouts) = (input.get::<Option<StoredLink>>()?, self.layouts());
        let (mut next, mut unread) = (first, Vec::new());
        while let Some(id) = next.map(|link| link.layout).filter(|id| !layouts.contains_key(id)) {
            let mut block = self.block(id, None)?;
            next = block.get::<Option<StoredLink>>().filter(|parent| parent.is_none_or(|parent| parent.layout < id))?;
            unread.push((id, next, block));
        }
        let resolve = |link: Option<StoredLink>, layouts: &HashMap<BlockId, Arc<Layout>>| {
            link.map(|link| Link { layout: layouts[&link.layout].clone(), created_at: link.created_at })
        };
        for (id, parent, block) in unread.into_iter().rev() {
            let layout = read_layout(block, resolve(parent, &layouts))?;
            self.source.grow(layout.size());
            layouts.insert(id, Arc::new(layout));
        }
        Some(resolve(first, &layouts))
    }

    fn deferred(&self, reentry: Range<u32>) -> Option<Deferred> {
        let input = &mut Input::new(&self.bytes()[reentry.start as usize..reentry.end as usize]);
        let (names, own_name) = Names::of(Some(input.bytes()?).filter(|name| !name.is_empty()));
        let record = FunctionRecord {
            own_name: own_name.first().copied(),
            kind: input.get()?,
            flags: input.get()?,
            context: input.get()?,
            span: input.get()?,
            parameters_start: input.get().filter(|&start| start as usize <= self.source.text.len())?,
            // The parse finds these out.
            body_start: 0,
            parameter_count: 0,
            length: 0,
            free_variables: Box::default(),
            inner: Box::default(),
        };
        let (outer, in_module, field_count) = (self.link(input)?, input.get()?, input.get::<u32>()? as usize);
        Some(Deferred { record: Arc::new(record), names, outer, in_module, field_count })
    }
}

/// Each layout gets a table of its own names, so that none has to hold all those of the source.
fn read_layout(mut input: Input<'_>, parent: Option<Link>) -> Option<Layout> {
    let slots = input.list(|input| Some((input.bytes().filter(|text| !text.is_empty())?, input.get::<Slot>()?)))?;
    let (names, keys) = Names::of(slots.iter().map(|&(text, _)| text));
    Some(Layout {
        slots: keys.into_iter().zip(slots.iter().map(|&(_, slot)| slot)).collect(),
        role: input.get()?,
        size: input.get()?,
        object: names.find(input.bytes()?),
        depth: input.get()?,
        names,
        parent,
        owner: None,
    })
}

impl Family {
    fn describe(self: &Arc<Self>, index: u32, input: &mut Input<'_>) -> Option<Arc<FunctionInfo>> {
        let image = &self.image;
        let id = input.get::<BlockId>().filter(|id| (id.0 as usize) < image.directory.len() / Entry::SIZE)?;
        let span = input.get::<Range<u32>>().filter(|span| span.end as usize <= image.source.text.len())?;
        let (name, inferred_name, length, kind) = (input.get()?, input.get()?, input.get()?, input.get()?);
        let flags: u8 = input.get()?;
        let [is_strict, is_async, is_generator, has_simple_parameters] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
        let reentry = input.bytes()?;
        let start = (reentry.as_ptr().addr() - image.bytes().as_ptr().addr()) as u32;
        let stored = Stored { family: self.clone(), index, id, reentry: start..start + reentry.len() as u32 };
        Some(Arc::new(FunctionInfo {
            source: image.source.clone(),
            span,
            name,
            inferred_name,
            length,
            kind,
            is_strict,
            is_async,
            is_generator,
            has_simple_parameters,
            code: OnceLock::new(),
            recipe: Recipe::Stored(stored),
        }))
    }
}

impl Stored {
    pub(crate) fn code(&self, info: &FunctionInfo, options: Options<'_>) -> Result<Arc<FunctionCode>, CompileError> {
        let image = &self.family.image;
        let code = match image.entry(self.id).is_vacant() {
            true => image.deferred(self.reentry.clone()).map(|it| it.compile(info, options.limits())).transpose()?,
            false => self.read(info),
        };
        code.map_or_else(|| self.code_of_twin(options), |code| Ok(Arc::new(code)))
    }

    fn path(&self) -> impl Iterator<Item = u32> {
        self.family.path.iter().copied().chain([self.index])
    }

    fn read(&self, info: &FunctionInfo) -> Option<FunctionCode> {
        let image = &self.family.image;
        let input = &mut image.block(self.id, Some(info))?;
        let (mut family, mut indices) = (None, 0..);
        let code = FunctionCode {
            words: input.units()?,
            constants: input.get()?,
            functions: input.list(|input| {
                let new = || Arc::new(Family { image: image.clone(), path: self.path().collect() });
                family.get_or_insert_with(new).describe(indices.next()?, input)
            })?,
            handlers: input.get()?,
            jump_tables: input.get()?,
            eval_scopes: input.list(|input| {
                Some(Arc::new(EvalScope { outer: image.link(input)?, context: input.get()?, in_module: input.get()? }))
            })?,
            positions: input.get()?,
            debug: None,
            parameter_count: input.get()?,
            register_count: input.get()?,
            feedback_words: input.get()?,
            keeps_arguments: input.get()?,
            expected_properties: input.get()?,
            hints: image.entry(self.id).hints.into(),
        };
        verify_structure(&code).ok()?;
        image.source.grow(code.size());
        Some(code)
    }

    #[cold]
    fn code_of_twin(&self, options: Options<'_>) -> Result<Arc<FunctionCode>, CompileError> {
        let image = &self.family.image;
        let root = match image.replacement() {
            Some(root) => root,
            None => {
                let program = Program::compile(&image.source, image.goal, options)?;
                image.replacement.get_or_init(|| program.root)
            }
        };
        let mut twin = root.function();
        for index in self.path().skip(1) {
            twin = &twin.code(options)?.functions[index as usize];
        }
        twin.shared_code(options).cloned()
    }
}
