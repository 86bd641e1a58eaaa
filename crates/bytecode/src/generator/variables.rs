//! Reading and writing variables.

use smallblock_syntax::Name;
use smallblock_syntax::scope::VariableKind;

use super::Generator;
use super::builder::Literal;
use super::references::PropertyKey;
use super::scopes::{Address, Binding, Readiness, Storage};
use crate::opcode::{self as op, GlobalLoad, VariableLoad};
use crate::{Destination, ErrorClass, Register, Runtime, Source};

/// A name whose search through `with` and `eval` objects has been generated.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// The object that has the name, or `undefined` if none does.
    pub holder: Option<Register>,
    pub binding: Binding,
    pub position: u32,
}

impl<'a> Generator<'a> {
    /// Looks a name up. If a `with` object has it, that object is also put in `receiver`.
    pub(super) fn variable(&mut self, name: Name, position: u32, receiver: Option<Register>) -> Variable {
        let resolution = self.resolve(name, position);
        let holder = (!resolution.objects.is_empty()).then(|| self.search_objects(name, &resolution.objects, receiver));
        Variable { holder, binding: resolution.binding, position }
    }

    fn search_objects(&mut self, name: Name, objects: &[Binding], receiver: Option<Register>) -> Register {
        let (holder, done) = (self.code.temporary(), self.code.label());
        self.scoped(|this| {
            let (key, found) = (this.code.literal(Literal::String(this.text(name))), this.code.temporary());
            for &object in objects {
                let (value, next) = (this.read(object, Some(holder)), this.code.label());
                this.code.copy(holder, value);
                if object.name == Name::WITH_OBJECT {
                    this.code.runtime(Runtime::WithHas, &[value, key], Some(found));
                } else {
                    this.get_keyed(op::In, found, value, key);
                }
                this.code.test(op::JumpIfTruthy, found, false, next);
                if let Some(receiver) = receiver.filter(|_| object.name == Name::WITH_OBJECT) {
                    this.code.copy(receiver, holder);
                }
                this.code.jump(done);
                this.code.bind(next);
            }
        });
        self.code.set(holder, Literal::Undefined);
        self.code.bind(done);
        holder
    }

    /// Runs `on_object` if an object has the name, else `on_binding`.
    pub(super) fn either(
        &mut self,
        holder: Register,
        on_object: impl FnOnce(&mut Self),
        on_binding: impl FnOnce(&mut Self),
    ) {
        self.if_else(
            |this, otherwise| this.code.test(op::JumpIfNullish, holder, true, otherwise),
            on_object,
            on_binding,
        );
    }

    /// Whether `holder` still has the name that was found in it. Strict code throws if it does not.
    fn look_again(&mut self, holder: Register, name: &'a [u8]) -> Register {
        let (key, found) = (self.code.literal(Literal::String(name)), self.code.temporary());
        self.get_keyed(op::In, found, holder.into(), key);
        if self.is_strict {
            let message = format!("{} is not defined", String::from_utf8_lossy(name));
            let is_found = |this: &mut Self, pass| this.code.test(op::JumpIfTruthy, found, true, pass);
            self.throw_unless(is_found, ErrorClass::Reference, &message);
        }
        found
    }

    /// With `is_lenient`, a missing global is `undefined` rather than an error.
    pub(super) fn load_variable(&mut self, variable: Variable, is_lenient: bool, hint: Option<Register>) -> Source {
        let Variable { holder, binding, position } = variable;
        if !matches!((holder, binding.storage, binding.readiness), (None, Storage::Register(_), Readiness::Initialized))
        {
            self.code.at(position);
        }
        let load = |this: &mut Self, hint| match binding.storage {
            Storage::Global => this.read_global(binding.name, is_lenient, hint),
            _ => this.read(binding, hint),
        };
        let Some(holder) = holder else { return load(self, hint) };
        let destination = self.code.or_temporary(hint);
        let on_binding = |this: &mut Self| {
            let value = load(this, Some(destination));
            this.code.copy(destination, value);
        };
        let on_object = |this: &mut Self| {
            let name = this.text(binding.name);
            let found = this.look_again(holder, name);
            this.if_else(
                |this, missing| this.code.test(op::JumpIfTruthy, found, false, missing),
                |this| this.get_named(destination, holder, name),
                |this| this.code.set(destination, Literal::Undefined),
            );
        };
        self.either(holder, on_object, on_binding);
        destination.into()
    }

    /// The value of a global that nothing can change.
    pub(super) fn fixed_global(name: Name) -> Option<Literal<'static>> {
        match name {
            Name::UNDEFINED => Some(Literal::Undefined),
            Name::NAN => Some(Literal::number(f64::NAN)),
            Name::INFINITY => Some(Literal::number(f64::INFINITY)),
            _ => None,
        }
    }

    fn read_global(&mut self, name: Name, is_lenient: bool, hint: Option<Register>) -> Source {
        if let Some(literal) = Self::fixed_global(name) {
            return self.code.literal(literal);
        }
        let register = self.code.or_temporary(hint);
        let (name, feedback) = (self.code.string(self.text(name)), self.code.feedback());
        let load = GlobalLoad { destination: Destination(register), name, feedback };
        if is_lenient {
            self.code.emit(op::GetGlobalOrUndefined(load))
        } else {
            self.code.emit(op::GetGlobal(load))
        }
        register.into()
    }

    pub(super) fn read(&mut self, binding: Binding, hint: Option<Register>) -> Source {
        match binding.readiness {
            Readiness::Initialized => self.read_unchecked(binding, hint),
            Readiness::Unknown => {
                let value = self.read_unchecked(binding, hint.and_then(|hint| self.code.spare(hint)));
                self.check_initialized(value, binding.name);
                value
            }
            Readiness::Uninitialized => {
                let hole = self.code.literal(Literal::Hole);
                self.check_initialized(hole, binding.name);
                self.code.undefined()
            }
        }
    }

    fn check_initialized(&mut self, value: Source, name: Name) {
        let name = self.code.string(self.text(name));
        self.code.emit(op::CheckInitialized { value, name });
    }

    pub(super) fn read_unchecked(&mut self, binding: Binding, hint: Option<Register>) -> Source {
        match binding.storage {
            Storage::Register(register) => {
                if self.lazy_arguments == Some(register) {
                    self.materialize_arguments(register);
                }
                register.into()
            }
            Storage::Slot(address) => self.read_slot(address, hint).into(),
            Storage::Cell(address) => {
                let register = self.read_slot(address, hint);
                self.code.plain(op::GetCell, register, register);
                register.into()
            }
            Storage::Global => self.read_global(binding.name, false, hint),
        }
    }

    pub(super) fn read_slot(&mut self, address: Address, hint: Option<Register>) -> Register {
        let Address { environment, depth, slot, is_settled } = address;
        let register = self.code.or_temporary(hint);
        let load = VariableLoad { destination: Destination(register), environment, depth, slot };
        if is_settled {
            self.code.emit(op::GetSettledVariable(load))
        } else {
            self.code.emit(op::GetVariable(load))
        }
        register
    }

    pub(super) fn write_slot(&mut self, Address { environment, depth, slot, .. }: Address, value: impl Into<Source>) {
        self.code.emit(op::SetVariable { environment, depth, slot, value: value.into() });
    }

    /// Stores without regard for constness or the dead zone.
    pub(super) fn write(&mut self, binding: Binding, value: Source) {
        match binding.storage {
            Storage::Register(register) => self.code.copy(register, value),
            Storage::Slot(address) => self.write_slot(address, value),
            Storage::Cell(address) => {
                let cell = self.read_slot(address, None).into();
                self.code.emit(op::SetCell { cell, value });
            }
            Storage::Global if self.is_stricter_than_function() => {
                let name = self.code.literal(Literal::String(self.text(binding.name)));
                self.code.runtime(Runtime::SetGlobalStrict, &[name, value], None);
            }
            Storage::Global => {
                let (name, feedback) = (self.code.string(self.text(binding.name)), self.code.feedback());
                self.code.emit(op::SetGlobal { name, value, feedback });
            }
        }
    }

    /// Gives a declared variable its first value.
    pub(super) fn initialize(&mut self, binding: Binding, value: Source) {
        match binding.storage {
            Storage::Global => {
                let name = self.code.literal(Literal::String(self.text(binding.name)));
                self.code.runtime(Runtime::InitializeGlobalLexical, &[name, value], None);
            }
            Storage::Register(register) => {
                self.code.copy(register, value);
                self.mark_initialized(binding.name);
            }
            Storage::Slot(_) | Storage::Cell(_) => self.write(binding, value),
        }
    }

    pub(super) fn store_variable(&mut self, variable: Variable, value: Source) {
        let Variable { holder, binding, .. } = variable;
        let Some(holder) = holder else { return self.assign_binding(binding, value) };
        let name = self.text(binding.name);
        let on_object = |this: &mut Self| {
            this.look_again(holder, name);
            this.set(holder.into(), PropertyKey::Name(name), value);
        };
        self.either(holder, on_object, |this| this.assign_binding(binding, value));
    }

    fn assign_binding(&mut self, binding: Binding, value: Source) {
        if binding.readiness != Readiness::Initialized && binding.kind != VariableKind::Import {
            self.read(binding, None);
        }
        match binding.kind {
            VariableKind::OwnName if !self.is_strict => {}
            VariableKind::Const | VariableKind::Import | VariableKind::OwnName => {
                self.code.throw_error(ErrorClass::Type, "Assignment to constant variable.");
            }
            _ => self.write(binding, value),
        }
    }

    /// The register that an assignment to the variable can compute its value straight into.
    pub(super) fn assignable_register(variable: &Variable) -> Option<Register> {
        let Binding { kind, storage, readiness, .. } = variable.binding;
        let is_mutable = !matches!(kind, VariableKind::Const | VariableKind::OwnName);
        match (variable.holder, storage, readiness) {
            (None, Storage::Register(register), Readiness::Initialized) if is_mutable => Some(register),
            _ => None,
        }
    }

    pub(super) fn implicit(&mut self, name: Name, hint: Option<Register>) -> Source {
        self.read_unchecked(self.binding(name), hint)
    }

    pub(super) fn this(&mut self, position: u32, hint: Option<Register>) -> Source {
        let binding = self.binding(Name::THIS);
        match binding.storage {
            Storage::Global if self.unit.in_module => self.code.undefined(),
            Storage::Global => {
                let register = self.code.or_temporary(hint);
                self.code.runtime(Runtime::GlobalThis, &[], Some(register));
                register.into()
            }
            _ if self.has_called_super => self.read_unchecked(binding, hint),
            _ => self.load_variable(Variable { holder: None, binding, position }, false, hint),
        }
    }

    pub(super) fn new_arguments(&mut self, register: Register) {
        self.code.keeps_arguments = true;
        let feedback = self.code.feedback();
        self.code.emit(op::NewArguments { destination: Destination(register), feedback });
    }

    fn materialize_arguments(&mut self, register: Register) {
        let done = self.code.label();
        self.code.test(op::JumpIfHole, register, false, done);
        self.new_arguments(register);
        self.code.bind(done);
    }
}
