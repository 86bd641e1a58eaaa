//! A module's links and top level.

use foldhash::HashMap;
use smallblock_syntax::Name;
use smallblock_syntax::ast::{self, Program};
use smallblock_syntax::scope::{ScopeKind, VariableKind};

use super::layout::{Role, Slot};
use super::scopes::Placement;
use super::{Generator, Unit};
use crate::{CompileError, Export, FunctionKind, Import, ModuleInfo, ModuleRequest, Text};

pub(crate) fn module(unit: Unit<'_>, program: &Program<'_>) -> Result<ModuleInfo, CompileError> {
    let links = &program.module;
    let (mut requests, mut known) = (Vec::new(), HashMap::default());
    let mut number = |request: &ast::ModuleRequest<'_>| {
        let attributes = request.attributes.iter().map(|&(key, value)| (Text::from_wtf8(key), Text::from_wtf8(value)));
        let request = ModuleRequest {
            specifier: Text::from_wtf8(request.specifier),
            attributes: attributes.collect(),
            is_source: request.is_source,
        };
        *known.entry((request.specifier.clone(), request.attributes.clone(), request.is_source)).or_insert_with(|| {
            requests.push(request);
            requests.len() as u32 - 1
        })
    };
    let numbers: Vec<u32> = links.requests.iter().map(&mut number).collect();
    let import = |request: u32, name: Option<&[u8]>| Import {
        request: numbers[request as usize],
        name: name.map(Text::from_wtf8),
    };
    let imports: Box<[Import]> = links.imports.iter().map(|it| import(it.request, it.imported)).collect();

    let mut cells: HashMap<Name, u32> = links.imports.iter().map(|it| it.local).zip(0..).collect();
    let export = |export: &ast::Export<'_>| match *export {
        ast::Export::Local { exported, local, .. } => {
            let next = cells.len() as u32;
            let (name, slot) = (Text::from_wtf8(exported), *cells.entry(local).or_insert(next));
            match imports.get(slot as usize) {
                Some(import) => Export::Indirect { name, import: import.clone() },
                None => Export::Local { name, slot },
            }
        }
        ast::Export::Indirect { exported, request, imported, .. } => {
            Export::Indirect { name: Text::from_wtf8(exported), import: import(request, imported) }
        }
        ast::Export::Star { request } => Export::Star { request: numbers[request as usize] },
    };
    let exports = links.exports.iter().map(export).collect();
    let function =
        unit.top_level(FunctionKind::Module, program, None, |generator, program| generator.module(program, &cells))?;
    Ok(ModuleInfo {
        function,
        requests: requests.into(),
        local_cells: (cells.len() - imports.len()) as u32,
        imports,
        exports,
    })
}

impl<'a> Generator<'a> {
    fn module(&mut self, program: &'a Program<'a>, cells: &HashMap<Name, u32>) {
        let ast::Block { scope, body } = &program.block;
        self.load_outer_environment();
        self.new_coroutine();
        let in_cells = || scope.variables.iter().filter_map(|variable| Some((variable, *cells.get(&variable.name)?)));
        let slots = in_cells().map(|(variable, index)| {
            let initialized_at = self.dead_zone_end(variable, Role::Cells);
            (variable.name, Slot { index, kind: variable.kind, initialized_at, is_settled: true })
        });
        if !cells.is_empty() {
            let layout = self.new_layout(Role::Cells, slots.collect(), cells.len() as u32);
            self.push_scope(ScopeKind::Module, Some((layout, self.outer_environment)));
            self.describe_scope();
        }
        self.enter_scope(scope, Role::Scope(scope.kind), |variable| {
            if cells.contains_key(&variable.name) { Placement::Elsewhere } else { Placement::Ordinary }
        });
        let undefined = self.code.undefined();
        for (variable, _) in in_cells().filter(|(variable, _)| variable.kind == VariableKind::Var) {
            self.scoped(|this| this.write(this.binding(variable.name), undefined));
        }
        self.hoist_functions(body, 0);
        self.suspend_at_start();
        self.statements(body);
        self.stop_at_end(None);
        self.return_value(undefined);
    }
}
