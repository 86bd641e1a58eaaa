//! Writes an image. The blocks of the image that the program was loaded from are copied as they are.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use foldhash::HashMap;

use super::wire::{Wire, write_bytes, write_list, write_units};
use super::{BlockId, Entry, StoredLink, identity};
use crate::function::Recipe;
use crate::generator::{Deferred, Layout, Link};
use crate::{FunctionCode, FunctionInfo, Program, Root, SourceFile};

struct Writer<'a> {
    source: &'a SourceFile,
    bytes: Vec<u8>,
    directory: Vec<Entry>,
    layouts: HashMap<*const Layout, BlockId>,
    /// Functions that have a number, and whose code has not been looked at.
    pending: Vec<(&'a FunctionInfo, BlockId)>,
}

/// `None` if the image would pass 4 GiB.
pub(crate) fn write(program: &Program) -> Option<Vec<u8>> {
    // Nothing is taken from an image that has been found damaged.
    let replacement = program.image.as_ref().and_then(|image| image.replacement());
    let (root, image) = replacement.map_or((&program.root, program.image.as_deref()), |root| (root, None));
    let (function, source) = (root.function(), &**program.source());
    let mut writer = Writer {
        source,
        bytes: identity(source, root.goal()),
        directory: Vec::new(),
        layouts: HashMap::default(),
        pending: Vec::new(),
    };
    let header_end = writer.bytes.len();
    match image {
        Some(image) => {
            (writer.bytes, writer.directory, writer.layouts) =
                (image.blocks().to_vec(), image.entries().collect(), image.layout_ids());
            writer.revisit(function);
        }
        None => {
            writer.bytes.extend(0u32.to_le_bytes());
            writer.root(root);
        }
    }
    while let Some((function, id)) = writer.pending.pop() {
        function.compiled().inspect(|code| writer.function(function, code, id));
    }
    let Writer { mut bytes, directory, .. } = writer;
    let directory_start = u32::try_from(bytes.len()).ok()?;
    bytes[header_end..][..4].copy_from_slice(&directory_start.to_le_bytes());
    bytes.extend(directory.iter().flat_map(|entry| entry.to_bytes()));
    bytes.extend((directory.len() as u32).to_le_bytes());
    Some(bytes)
}

impl<'a> Writer<'a> {
    fn reserve(&mut self) -> BlockId {
        self.directory.push(Entry::default());
        BlockId(self.directory.len() as u32 - 1)
    }

    fn append(&mut self, id: BlockId, function: Option<&FunctionInfo>, block: &[u8]) {
        self.directory[id.0 as usize] = Entry::new(self.bytes.len() as u32, block, id.seed(self.source, function));
        write_bytes(&mut self.bytes, block);
    }

    fn root(&mut self, root: &'a Root) {
        let (id, out) = (self.reserve(), &mut Vec::new());
        self.describe(root.function(), out);
        if let Root::Module(module) = root {
            module.requests.write(out);
            module.imports.write(out);
            module.local_cells.write(out);
            module.exports.write(out);
        }
        self.append(id, None, out);
    }

    /// A loaded function keeps its number.
    fn revisit(&mut self, function: &'a FunctionInfo) {
        if let Recipe::Stored(stored) = &function.recipe {
            self.pending.push((function, stored.id));
        }
    }

    fn function(&mut self, function: &FunctionInfo, code: &'a FunctionCode, id: BlockId) {
        if self.directory[id.0 as usize].is_vacant() {
            let block = self.code(code);
            self.append(id, Some(function), &block);
        } else {
            code.functions.iter().for_each(|inner| self.revisit(inner));
        }
        let entry = &mut self.directory[id.0 as usize];
        *entry = entry.with_hints(code.hints.load(Ordering::Relaxed));
    }

    fn code(&mut self, code: &'a FunctionCode) -> Vec<u8> {
        let mut block = Vec::with_capacity(2 * size_of_val(&*code.words));
        let out = &mut block;
        write_units(out, &code.words);
        code.constants.write(out);
        write_list(out, code.functions.iter(), |inner, out| self.describe(inner, out));
        code.handlers.write(out);
        code.jump_tables.write(out);
        write_list(out, code.eval_scopes.iter(), |scope, out| {
            self.link(scope.outer.as_ref()).write(out);
            (scope.context, scope.in_module).write(out);
        });
        code.positions.write(out);
        (code.parameter_count, code.register_count).write(out);
        code.feedback_words.write(out);
        (code.keeps_arguments, code.expected_properties).write(out);
        block
    }

    fn describe(&mut self, function: &'a FunctionInfo, out: &mut Vec<u8>) {
        let id = self.reserve();
        self.pending.push((function, id));
        id.write(out);
        function.span.write(out);
        function.name.write(out);
        function.inferred_name.write(out);
        (function.length, function.kind).write(out);
        let flags = [function.is_strict, function.is_async, function.is_generator, function.has_simple_parameters];
        flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag)).write(out);
        let mut reentry = Vec::new();
        if let (Recipe::Deferred(deferred), None) = (&function.recipe, function.compiled()) {
            self.reentry(deferred, &mut reentry);
        }
        write_bytes(out, &reentry);
    }

    /// Enough to parse the function alone. Its inner functions will be checked again then, which spares their records here.
    fn reentry(&mut self, deferred: &Deferred, out: &mut Vec<u8>) {
        let record = &deferred.record;
        write_bytes(out, record.own_name.map_or(&[], |name| deferred.names.text(name)));
        (record.kind, record.flags).write(out);
        (record.context, record.span).write(out);
        record.parameters_start.write(out);
        self.link(deferred.outer.as_ref()).write(out);
        (deferred.in_module, deferred.field_count as u32).write(out);
    }

    /// Writes the scopes from `link` outward that have no block yet. An outer one gets the lower number.
    fn link(&mut self, link: Option<&Link>) -> Option<StoredLink> {
        let chain = std::iter::successors(link, |link| link.layout.parent.as_ref()).map(|link| &link.layout);
        let unwritten: Vec<_> = chain.take_while(|layout| !self.layouts.contains_key(&Arc::as_ptr(layout))).collect();
        unwritten.into_iter().rev().for_each(|layout| self.layout(layout));
        link.map(|link| self.written_link(link))
    }

    fn written_link(&self, link: &Link) -> StoredLink {
        StoredLink { layout: self.layouts[&Arc::as_ptr(&link.layout)], created_at: link.created_at }
    }

    fn layout(&mut self, layout: &Layout) {
        let (id, out) = (self.reserve(), &mut Vec::new());
        layout.parent.as_ref().map(|parent| self.written_link(parent)).write(out);
        let mut slots: Vec<_> = layout.slots.iter().collect();
        slots.sort_unstable_by_key(|(_, slot)| slot.index);
        write_list(out, slots.into_iter(), |(&name, slot), out| {
            write_bytes(out, layout.names.text(name));
            slot.write(out);
        });
        (layout.role, layout.size).write(out);
        write_bytes(out, layout.object.map_or(&[], |name| layout.names.text(name)));
        layout.depth.write(out);
        self.append(id, None, out);
        self.layouts.insert(layout, id);
    }
}
