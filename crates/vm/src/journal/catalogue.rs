//! The scripts, functions and shapes that events refer to. Each is entered when it is first mentioned.

use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use smallblock_bytecode::{FunctionInfo, FunctionKind, Offset, SourceFile, disassemble};

use super::records::{Function, FunctionIndex, Line, Script, ScriptIndex, Shape, ShapeIndex, Site, Storage};
use super::values::class_of;
use crate::cell::Gc;
use crate::error::source::Position;
use crate::frame::Frame;
use crate::function::FunctionData;
use crate::script::{LIBRARY, own_range};
use crate::{Attributes, ShapeId, Vm};

pub(super) struct Catalogue {
    pub started: Instant,
    pub scripts: Vec<Script>,
    functions: Vec<Function>,
    pub shapes: Vec<Shape>,
    /// The weak references keep the addresses, which are the keys, from being reused.
    script_indices: HashMap<*const SourceFile, (Weak<SourceFile>, ScriptIndex)>,
    function_indices: HashMap<*const FunctionInfo, FunctionIndex>,
    /// By index.
    infos: Vec<Weak<FunctionInfo>>,
    /// All of `infos` but those that would count toward a heap limit for being kept.
    kept: Vec<Arc<FunctionInfo>>,
    shape_indices: HashMap<ShapeId, ShapeIndex>,
    prototypes: HashMap<u64, usize>,
}

impl Default for Catalogue {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            scripts: Vec::new(),
            functions: Vec::new(),
            shapes: Vec::new(),
            script_indices: HashMap::default(),
            function_indices: HashMap::default(),
            infos: Vec::new(),
            kept: Vec::new(),
            shape_indices: HashMap::default(),
            prototypes: HashMap::default(),
        }
    }
}

/// The nearest position in the user's own text.
fn position_in(source: &SourceFile, position: u32) -> u32 {
    let Range { start, end } = own_range(source);
    position.clamp(start, end) - start
}

fn span_of(info: &FunctionInfo) -> Range<u32> {
    position_in(&info.source, info.span.start)..position_in(&info.source, info.span.end)
}

fn site_in(function: FunctionIndex, info: &FunctionInfo, offset: Offset) -> Site {
    Site { function, offset: offset.0, position: position_in(&info.source, Position::of(info, offset).offset) }
}

pub(super) fn is_builtin(data: &FunctionData) -> bool {
    data.info.as_ref().is_none_or(|info| *info.source.name == *LIBRARY)
}

/// The instructions that are running, innermost first.
///
/// Optimized code records no site before a quick call. What is read then is out of date, but never out of bounds.
pub(super) fn running(vm: &Vm) -> impl Iterator<Item = (Gc<FunctionData>, Offset)> {
    vm.top_frame.and_callers().filter(|frame| frame.data().is_linked()).flat_map(|frame| match vm.tiers {
        Some(tiers) if frame.site() & Frame::OPTIMIZED_SITE != 0 => (tiers.sampled)(frame.data(), frame.site(), None),
        _ => vec![(frame.data(), Offset(frame.site()))],
    })
}

impl Catalogue {
    pub fn now(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn script(&mut self, source: &Arc<SourceFile>) -> ScriptIndex {
        let enter = || {
            let Range { start, end } = own_range(source);
            self.scripts.push(Script {
                name: source.name.trim_start_matches('\0').into(),
                text: source.text[start as usize..end as usize].into(),
                is_builtin: *source.name == *LIBRARY,
                is_cached: false,
                uncompiled: Vec::new(),
            });
            (Arc::downgrade(source), ScriptIndex(self.scripts.len() - 1))
        };
        self.script_indices.entry(Arc::as_ptr(source)).or_insert_with(enter).1
    }

    pub fn index_of(&self, info: &Arc<FunctionInfo>) -> Option<FunctionIndex> {
        self.function_indices.get(&Arc::as_ptr(info)).copied()
    }

    /// `None` for a native function.
    pub fn function(&mut self, vm: &Vm, data: &FunctionData) -> Option<FunctionIndex> {
        let info = data.info.as_ref()?;
        if let Some(index) = self.index_of(info) {
            return Some(index);
        }
        let (index, script) = (FunctionIndex(self.functions.len()), self.script(&info.source));
        let is_root = matches!(info.kind, FunctionKind::Script | FunctionKind::Module | FunctionKind::Eval);
        self.functions.push(Function {
            name: info.debug_name().to_string(),
            script,
            span: span_of(info),
            is_top_level: is_root || info.span.start < info.source.prologue,
            first_run: self.now(),
            bytecode: Vec::new(),
        });
        self.function_indices.insert(Arc::as_ptr(info), index);
        self.infos.push(Arc::downgrade(info));
        if !info.source.name.is_empty() || vm.options.heap_limit == usize::MAX {
            self.kept.push(info.clone());
        }
        Some(index)
    }

    pub fn site(&mut self, vm: &Vm, data: &FunctionData, offset: Offset) -> Option<Site> {
        Some(site_in(self.function(vm, data)?, data.info.as_ref()?, offset))
    }

    /// The innermost running instruction outside the standard library.
    pub fn current_site(&mut self, vm: &Vm) -> Option<Site> {
        let (data, offset) = running(vm).find(|(data, _)| !is_builtin(data))?;
        self.site(vm, &data, offset)
    }

    pub fn shape(&mut self, vm: &Vm, id: ShapeId) -> ShapeIndex {
        let (mut unknown, mut next) = (Vec::new(), Some(id));
        while let Some(id) = next.filter(|id| !self.shape_indices.contains_key(id)) {
            unknown.push(id);
            next = (vm.shapes[id].count > 0).then(|| vm.shapes[id].parent());
        }
        unknown.into_iter().rev().for_each(|id| self.enter_shape(vm, id));
        self.shape_indices[&id]
    }

    /// Its parent has been entered.
    fn enter_shape(&mut self, vm: &Vm, id: ShapeId) {
        let (shape, count) = (&vm.shapes[id], self.prototypes.len());
        let last = shape.count.checked_sub(1).map(|last| shape.property(last));
        let parent = last.map(|_| self.shape_indices[&shape.parent()]);
        self.shapes.push(Shape {
            parent,
            key: last.map_or_else(String::new, |(key, _)| format!("{key:#}")),
            is_plain: last.is_none_or(|(_, attributes)| attributes == Attributes::DEFAULT),
            class: parent.map_or_else(|| class_of(vm, id), |parent| self.shapes[parent.0].class.clone()),
            prototype: *self.prototypes.entry(shape.root.prototype.bits()).or_insert(count),
            storage: match shape.root.inline_capacity {
                _ if id.is_primitive() => Storage::Primitive,
                _ if shape.is_dictionary() => Storage::Dictionary,
                inline => Storage::Slots { inline },
            },
            is_extensible: shape.root.is_extensible,
            origins: Vec::new(),
        });
        self.shape_indices.insert(id, ShapeIndex(self.shapes.len() - 1));
    }

    /// To be called after a full collection, before any id is reused.
    pub fn forget_freed_shapes(&mut self, vm: &Vm) {
        self.shape_indices.retain(|&id, _| !vm.shapes.is_free(id));
    }

    /// The scripts with their uncompiled functions, and the functions with their bytecode.
    pub fn code(&self) -> (Vec<Script>, Vec<Function>) {
        let (mut scripts, mut functions) = (self.scripts.clone(), self.functions.clone());
        let mut seen = HashSet::default();
        for (index, (function, info)) in functions.iter_mut().zip(&self.infos).enumerate() {
            let Some(info) = info.upgrade() else { continue };
            let Some(code) = info.compiled() else { continue };
            let line = |(text, (offset, _)): (&str, _)| Line {
                text: text.into(),
                site: Some(site_in(FunctionIndex(index), &info, offset)),
            };
            function.bytecode = disassemble(code).lines().zip(code.instructions()).map(line).collect();
            let mut pending = Vec::from_iter(&code.functions);
            while let Some(inner) = pending.pop() {
                match inner.compiled() {
                    _ if !seen.insert(Arc::as_ptr(inner)) => {}
                    Some(code) => pending.extend(&code.functions),
                    None => scripts[function.script.0].uncompiled.push(span_of(inner)),
                }
            }
        }
        scripts.iter_mut().for_each(|script| script.uncompiled.sort_by_key(|span| span.start));
        (scripts, functions)
    }
}
