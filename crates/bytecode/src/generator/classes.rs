//! Classes, and the home objects that they share with object literals.
//!
//! Instance fields are added by one synthetic method, and static fields and blocks run in another. What these and
//! the methods need from the class lives in a *home* environment, which only their closures capture.

use std::sync::Arc;

use smallblock_syntax::Name;
use smallblock_syntax::ast::{self, Class, ClassMember, ClassMemberKind as M, Key, Method};
use smallblock_syntax::scope::{Scope, VariableKind};

use super::Generator;
use super::builder::Literal;
use super::layout::{Layout, Link, Role, Slot};
use super::naming::Naming;
use super::references::PropertyKey;
use super::scopes::{Address, Enclosure};
use crate::opcode as op;
use crate::{CompileError, FunctionInfo, FunctionKind, Register, Runtime, Source};

const HOME_OBJECT_SLOT: u32 = 0;
const FIELDS_SLOT: u32 = 1;
const FIRST_KEY_SLOT: u32 = 2;

pub(super) struct Home {
    layout: Arc<Layout>,
    environment: Source,
}

impl Home {
    pub(super) fn enclosure(&self, position: u32) -> Enclosure {
        Enclosure {
            link: Some(Link { layout: self.layout.clone(), created_at: Some(position) }),
            environment: self.environment,
        }
    }
}

fn home_slot(environment: Source, slot: u32) -> Address {
    Address { environment, depth: 0, slot, is_settled: true }
}

/// The instance or the static half of a class.
#[derive(Clone, Copy)]
struct Side<'a> {
    class: &'a Class<'a>,
    is_static: bool,
}

impl<'a> Side<'a> {
    fn members(self) -> impl Iterator<Item = &'a ClassMember<'a>> {
        self.class.members.iter().filter(move |member| member.is_static == self.is_static)
    }

    /// The name of any private method or accessor, which means that this side has a brand.
    fn branded_name(self) -> Option<Name> {
        self.members().find_map(|member| match member.kind {
            M::Method(Method { key: Key::Private(name), .. }) => Some(name),
            _ => None,
        })
    }

    /// How many properties and blocks the initializer adds and runs.
    fn initializer_steps(self) -> usize {
        self.members().filter(|member| !matches!(member.kind, M::Method(_))).count()
            + usize::from(self.branded_name().is_some())
    }

    fn computed_field_count(self) -> u32 {
        self.members().filter(|member| matches!(member.kind, M::Field { key: Key::Computed(_), .. })).count() as u32
    }
}

impl<'a> Generator<'a> {
    /// `computed_fields` is present if there is an initializer. With neither that nor a use of the home object there is
    /// no environment, and the layout only hides those of enclosing classes.
    pub(super) fn new_home(&mut self, uses_home_object: bool, computed_fields: Option<u32>) -> Home {
        let size = computed_fields.map_or(u32::from(uses_home_object), |count| FIRST_KEY_SLOT + count);
        let slots = [(Name::HOME_OBJECT, HOME_OBJECT_SLOT), (Name::FIELDS, FIELDS_SLOT)]
            .into_iter()
            .filter(|&(_, index)| index < size);
        let slots = slots.map(|(name, index)| {
            (name, Slot { index, kind: VariableKind::Implicit, initialized_at: 0, is_settled: true })
        });
        let layout = self.new_layout(Role::Home, slots.collect(), size);
        Home {
            layout,
            environment: if size == 0 { self.enclosure(None).environment } else { self.new_environment(size, 0) },
        }
    }

    pub(super) fn set_home_object(&mut self, home: &Home, object: Register) {
        if home.layout.size > 0 {
            self.write_slot(home_slot(home.environment, HOME_OBJECT_SLOT), object);
        }
    }

    fn class_home(&mut self, side: Side<'a>) -> Home {
        let methods =
            side.members().filter_map(|member| if let M::Method(it) = member.kind { Some(it.function) } else { None });
        let mut functions = methods.chain(side.class.constructor.filter(|_| !side.is_static));
        let uses_home_object = functions.any(|function| self.uses_home_object(function));
        self.new_home(uses_home_object, (side.initializer_steps() > 0).then(|| side.computed_field_count()))
    }

    pub(super) fn class(&mut self, class: &'a Class<'a>, naming: Naming<'a>, destination: Register) {
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        let (constructor, naming) = (self.code.scratch(destination), self.own_naming(class.name, naming));
        self.in_scope(&class.scope, |this| {
            let heritage = match class.heritage {
                Some(heritage) => this.operand(heritage),
                None => this.code.literal(Literal::Hole),
            };
            this.in_scope(&class.private_scope, |this| this.class_body(class, naming, heritage, constructor));
        });
        self.code.copy(destination, constructor);
        self.is_strict = was_strict;
    }

    fn class_body(&mut self, class: &'a Class<'a>, naming: Naming<'a>, heritage: Source, constructor: Register) {
        let name = if let Naming::Fixed(name) = naming { name } else { &[] };
        let sides = [false, true].map(|is_static| Side { class, is_static });
        self.create_private_names(sides, name);
        let homes = sides.map(|side| self.class_home(side));
        let prototype = self.code.temporary();
        let objects = [prototype, constructor];

        let info = self.constructor_info(sides[0], name, homes[0].enclosure(class.span.start).link);
        self.new_closure(info, naming, homes[0].environment, constructor);
        self.name_at_run_time(constructor, naming, ast::MethodKind::Method);
        self.code.at(class.heritage.map_or(class.span.start, |heritage| heritage.span.start));
        self.code.runtime(Runtime::NewClass, &[constructor.into(), heritage], Some(prototype));
        homes.iter().zip(objects).for_each(|(home, object)| self.set_home_object(home, object));

        let mut key_slots = [FIRST_KEY_SLOT; 2];
        for member in class.members {
            let side = usize::from(member.is_static);
            self.scoped(|this| this.define_member(member, objects[side], &homes[side], &mut key_slots[side]));
        }
        if let Some(initializer) = self.initializer(sides[0], &homes[0]) {
            self.write_slot(home_slot(homes[0].environment, FIELDS_SLOT), initializer);
        }
        if let Some(name) = class.name {
            self.initialize(self.binding(name), constructor.into());
        }
        if let Some(initializer) = self.initializer(sides[1], &homes[1]) {
            self.code.at(class.span.start);
            self.call_values(initializer, initializer.into(), constructor.into(), &[]);
        }
    }

    fn create_private_names(&mut self, sides: [Side<'a>; 2], class_name: &'a [u8]) {
        let fields = sides[0].class.private_scope.variables.iter().filter(|it| it.kind == VariableKind::PrivateField);
        let brands = sides.into_iter().filter_map(Side::branded_name);
        let names = self.unit.names;
        let class_name = if class_name.is_empty() { b"anonymous" } else { class_name };
        for (name, description) in
            fields.map(|it| (it.name, names.text(it.name))).chain(brands.map(|it| (it, class_name)))
        {
            self.scoped(|this| {
                let (key, description) = (this.code.temporary(), this.code.literal(Literal::String(description)));
                this.code.runtime(Runtime::NewPrivateName, &[description], Some(key));
                this.write_slot(Self::private_key_address(this.binding(name)), key);
            });
        }
    }

    /// Does what a member asks for while the class is defined: makes a method, or evaluates a field's key.
    fn define_member(&mut self, member: &'a ClassMember<'a>, object: Register, home: &Home, key_slot: &mut u32) {
        match &member.kind {
            M::Method(method @ Method { key: Key::Private(name), kind, .. }) => {
                let closure = self.code.temporary();
                self.method(method, Naming::Fixed(self.text(*name)), Some(home), closure);
                self.write_slot(Self::private_address(self.binding(*name), *kind == ast::MethodKind::Setter), closure);
            }
            M::Method(method) => self.define_method(object.into(), method, Some(home), false),
            M::Field { key: key @ Key::Computed(_), .. } => {
                let (key, _) = self.property_key(*key);
                let key = self.key_value(key);
                self.write_slot(home_slot(home.environment, *key_slot), key);
                *key_slot += 1;
            }
            M::Field { .. } | M::StaticBlock(_) => {}
        }
    }

    /// A function that has no source of its own, with the code that `generate` makes.
    fn synthesize(
        &self,
        mut info: FunctionInfo,
        outer: Option<Link>,
        field_count: usize,
        generate: impl for<'i> FnOnce(&mut Generator<'i>, Side<'i>),
        side: Side<'a>,
    ) -> Result<FunctionInfo, CompileError> {
        let mut generator = Generator::new(self.unit, &info, outer, 0);
        generator.load_outer_environment();
        generate(&mut generator, side);
        generator.code.emit(op::Return { value: Register::THIS.into() });
        info.code = Arc::new(generator.finish(field_count)?).into();
        Ok(info)
    }

    fn constructor_info(&self, side: Side<'a>, name: &[u8], outer: Option<Link>) -> Result<FunctionInfo, CompileError> {
        let (class, field_count) = (side.class, side.initializer_steps());
        if let Some(function) = class.constructor {
            return self.unit.function_info(function, name, outer, Some((class.span, field_count)));
        }
        let kind =
            if class.heritage.is_some() { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
        let generate = |this: &mut Generator<'_>, _: Side<'_>| {
            let new_target = this.constructor_prologue();
            if kind == FunctionKind::DerivedConstructor {
                this.forward_to_super(new_target.into());
                this.initialize_fields(Register::THIS.into());
            }
        };
        self.synthesize(self.unit.blank_info(kind, class.span, name), outer, field_count, generate, side)
    }

    fn initializer(&mut self, side: Side<'a>, home: &Home) -> Option<Register> {
        if side.initializer_steps() == 0 {
            return None;
        }
        let name: &[u8] = if side.is_static { b"<static_initializer>" } else { b"<instance_members_initializer>" };
        let info = self.unit.blank_info(FunctionKind::Method, side.class.span, name);
        let outer = home.enclosure(side.class.span.start).link;
        let (info, closure) =
            (self.synthesize(info, outer, 0, |this, side| this.initialize_members(side), side), self.code.temporary());
        self.new_closure(info, Naming::None, home.environment, closure);
        Some(closure)
    }

    fn initialize_members(&mut self, side: Side<'a>) {
        if let Some(name) = side.branded_name() {
            self.scoped(|this| this.field(Key::Private(name), None, &mut 0));
        }
        let mut key_slot = FIRST_KEY_SLOT;
        for member in side.members() {
            self.code.at(member.span.start);
            self.scoped(|this| match &member.kind {
                M::Field { key, initializer } => this.field(*key, initializer.as_ref(), &mut key_slot),
                M::StaticBlock(block) => {
                    this.enter_function_scope(&block.scope, &[], None);
                    this.hoist_functions(block.body, member.span.start);
                    this.statements(block.body);
                    this.leave_scope();
                }
                M::Method(_) => {}
            });
        }
    }

    fn field(&mut self, key: Key<'a>, initializer: Option<&'a (Scope<'a>, ast::Expr<'a>)>, key_slot: &mut u32) {
        let (property, naming) = if let Key::Computed(_) = key {
            let value = self.read_slot(home_slot(self.outer_environment, *key_slot), None).into();
            *key_slot += 1;
            (PropertyKey::Value(value), Naming::Computed(value))
        } else {
            self.property_key(key)
        };
        let value = match initializer {
            Some((scope, value)) => {
                self.enter_function_scope(scope, &[], None);
                self.stop(value.span.start);
                self.named(value, naming, None)
            }
            None => self.code.undefined(),
        };
        match (key, property) {
            (Key::Private(_), PropertyKey::Value(name)) => {
                self.put_keyed(op::DefinePrivate, Register::THIS.into(), name, value)
            }
            _ => self.define(Register::THIS.into(), property, value),
        }
        if initializer.is_some() {
            self.leave_scope();
        }
    }
}
