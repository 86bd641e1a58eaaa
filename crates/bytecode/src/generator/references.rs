//! References: targets whose object and key have been evaluated, ready to be read, written or deleted.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{Expr, ExpressionKind as E};
use smallblock_syntax::scope::VariableKind;

use super::Generator;
use super::builder::Literal;
use super::scopes::{Address, Binding, Readiness, Storage};
use super::variables::Variable;
use crate::opcode::{self as op, KeyedLoad, KeyedStore, NamedLoad, NamedStore};
use crate::{Destination, ErrorClass, FunctionKind, Operation, Place, Register, Runtime, Source, Text};

#[derive(Clone, Copy)]
pub(super) enum PropertyKey<'a> {
    /// Not an array index.
    Name(&'a [u8]),
    Value(Source),
}

#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Variable(Variable),
    /// A variable that its declaration is about to initialize.
    Declared(Binding),
    Property {
        object: Source,
        key: PropertyKey<'a>,
    },
    Private {
        object: Source,
        name: Binding,
    },
    Super {
        prototype: Source,
        key: Source,
        this: Source,
    },
    /// Not a reference; the code that uses it is unreachable.
    Invalid,
}

pub(super) fn array_index(text: &[u8]) -> Option<u32> {
    let is_canonical = matches!(text, [b'0'] | [b'1'..=b'9', ..]);
    is_canonical.then(|| str::from_utf8(text).ok()?.parse().ok()).flatten().filter(|&index| index != u32::MAX)
}

/// The position that V8 reports for a failed access.
pub(super) fn access_position(access: Expr<'_>) -> u32 {
    match access.kind {
        E::Member { name, .. } => access.span.end.saturating_sub(name.len() as u32),
        E::Index { key, .. } => key.span.start - 1,
        E::PrivateMember { object, .. } => object.span.end + 1,
        _ => access.span.start,
    }
}

impl<'a> Generator<'a> {
    pub(super) fn named_key(&mut self, text: &'a [u8]) -> PropertyKey<'a> {
        match array_index(text) {
            Some(index) => PropertyKey::Value(self.code.literal(Literal::number(index))),
            None => PropertyKey::Name(text),
        }
    }

    pub(super) fn key_value(&mut self, key: PropertyKey<'a>) -> Source {
        match key {
            PropertyKey::Name(text) => self.code.literal(Literal::String(text)),
            PropertyKey::Value(value) => value,
        }
    }

    /// Evaluates a target so that it survives the evaluation of `later`. Its object may be put in `spare`.
    pub(super) fn reference(&mut self, target: Expr<'a>, later: &[Expr<'a>], spare: Option<Register>) -> Reference<'a> {
        match target.kind {
            E::Identifier(name) => Reference::Variable(self.variable(name, target.span.start, None)),
            E::Member { object, .. } | E::Index { object, .. } if matches!(object.kind, E::Super) => {
                self.super_reference(target, later)
            }
            E::Member { object, name, optional } => {
                self.code.keeps_arguments |= name == b"arguments" && self.may_be_running_function(object);
                let object = self.accessed_object(object, optional, later, spare);
                Reference::Property { object, key: PropertyKey::Name(name) }
            }
            E::Index { object, key, optional } => {
                let object = self.accessed_object(object, optional, later, spare);
                let object = self.preserve(object, &[key]);
                let key = match key.kind {
                    E::String(text) => self.named_key(text),
                    _ => PropertyKey::Value(self.operand_before(key, later, None)),
                };
                Reference::Property { object, key }
            }
            E::PrivateMember { object, name, optional } => Reference::Private {
                object: self.accessed_object(object, optional, later, spare),
                name: self.binding(name),
            },
            _ => {
                self.effect(target);
                self.code.throw_error(ErrorClass::Reference, "Invalid left-hand side in assignment");
                Reference::Invalid
            }
        }
    }

    /// Whether a sloppy function seems to mean itself, as in `f.arguments`, which then needs the actual arguments.
    fn may_be_running_function(&self, expression: Expr<'a>) -> bool {
        let name = match expression.kind {
            E::Identifier(name) => self.text(name),
            E::Member { name, .. } => name,
            _ => return false,
        };
        !self.info.is_strict && self.info.kind == FunctionKind::Normal && Text::from_wtf8(name) == self.info.name
    }

    fn accessed_object(
        &mut self,
        object: Expr<'a>,
        optional: bool,
        later: &[Expr<'a>],
        spare: Option<Register>,
    ) -> Source {
        let object = self.operand_before(object, later, spare);
        self.continue_chain(object, optional);
        object
    }

    /// Leaves the optional chain if this link is optional and `value` is nullish.
    pub(super) fn continue_chain(&mut self, value: Source, optional: bool) {
        if let Some(exit) = self.chain_exit.filter(|_| optional) {
            self.code.test(op::JumpIfNullish, value, true, exit);
        }
    }

    fn super_reference(&mut self, target: Expr<'a>, later: &[Expr<'a>]) -> Reference<'a> {
        let this = self.this(target.span.start, None);
        let key = match target.kind {
            E::Member { name, .. } => self.code.literal(Literal::String(name)),
            E::Index { key, .. } => self.operand_before(key, later, None),
            _ => return Reference::Invalid,
        };
        let prototype = self.code.temporary();
        let home = self.implicit(Name::HOME_OBJECT, Some(prototype));
        self.code.plain(op::GetPrototype, prototype, home);
        Reference::Super { prototype: prototype.into(), key, this }
    }

    /// A reference that will be both read and written, so its key is converted now, once.
    pub(super) fn reference_to_update(&mut self, target: Expr<'a>, later: &[Expr<'a>]) -> Reference<'a> {
        let mut reference = self.reference(target, later, None);
        if let Reference::Property { object, key: PropertyKey::Value(key) } = reference
            && let Place::Register(_) = key.place()
        {
            // Reading from `null` or `undefined` fails before the key is converted.
            let present = self.code.label();
            self.code.test(op::JumpIfNullish, object, false, present);
            let value = self.scoped(|this| this.load(reference, target, None));
            self.code.emit(op::Throw { value });
            self.code.bind(present);
        }
        if let Reference::Property { key: PropertyKey::Value(key), .. } | Reference::Super { key, .. } = &mut reference
            && let Place::Register(register) = key.place()
        {
            let converted = self.code.scratch(register);
            self.code.unary(op::ToPropertyKey, converted, register);
            *key = converted.into();
        }
        reference
    }

    /// The register that the value to be stored can be computed straight into.
    pub(super) fn direct_register(reference: &Reference<'a>) -> Option<Register> {
        match reference {
            Reference::Variable(variable) => Self::assignable_register(variable),
            Reference::Declared(Binding { storage: Storage::Register(register), readiness, .. }) => {
                (*readiness != Readiness::Unknown).then_some(*register)
            }
            _ => None,
        }
    }

    /// Reads `reference`, which was made from `target`.
    pub(super) fn load(&mut self, reference: Reference<'a>, target: Expr<'a>, hint: Option<Register>) -> Source {
        if let Reference::Variable(variable) = reference {
            return self.load_variable(variable, false, hint);
        }
        let destination = self.code.or_temporary(hint);
        self.code.at(access_position(target));
        match reference {
            Reference::Property { object, key } => self.get(destination, object, key),
            Reference::Private { object, name } => self.scoped(|this| this.get_private(destination, object, name)),
            Reference::Super { prototype, key, this } => {
                self.code.runtime(Runtime::GetSuper, &[prototype, key, this], Some(destination));
            }
            Reference::Variable(_) | Reference::Declared(_) | Reference::Invalid => {}
        }
        destination.into()
    }

    pub(super) fn store(&mut self, reference: Reference<'a>, value: Source) {
        match reference {
            Reference::Variable(variable) => self.store_variable(variable, value),
            Reference::Declared(binding) => self.initialize(binding, value),
            Reference::Property { object, key } => self.set(object, key, value),
            Reference::Private { object, name } => self.set_private(object, name, value),
            Reference::Super { prototype, key, this } => {
                let is_strict = self.code.literal(Literal::Boolean(self.is_strict));
                self.code.runtime(Runtime::SetSuper, &[prototype, key, value, this, is_strict], None);
            }
            Reference::Invalid => {}
        }
    }

    pub(super) fn delete(&mut self, target: Expr<'a>, destination: Register) {
        let delete = |this: &mut Self, object, key| {
            let key = this.key_value(key);
            this.code.at(target.span.start);
            if this.is_stricter_than_function() {
                this.code.runtime(Runtime::DeleteStrict, &[object, key], Some(destination));
            } else {
                this.code.emit(op::Delete { destination: Destination(destination), object, key });
            }
        };
        match target.kind {
            E::OptionalChain(chain) => {
                let on_exit = |this: &mut Self| this.code.set(destination, Literal::Boolean(true));
                self.optional_chain(|this| this.delete(chain, destination), on_exit);
            }
            E::Identifier(_) | E::Member { .. } | E::Index { .. } => match self.reference(target, &[], None) {
                Reference::Property { object, key } => delete(self, object, key),
                Reference::Variable(Variable { holder: Some(holder), binding, .. }) => self.either(
                    holder,
                    |this| delete(this, holder.into(), PropertyKey::Name(this.text(binding.name))),
                    |this| this.delete_binding(binding, destination),
                ),
                Reference::Variable(variable) => self.delete_binding(variable.binding, destination),
                _ => self.code.throw_error(ErrorClass::Reference, "Unsupported reference to 'super'"),
            },
            _ => {
                self.effect(target);
                self.code.set(destination, Literal::Boolean(true));
            }
        }
    }

    fn delete_binding(&mut self, binding: Binding, destination: Register) {
        if let Storage::Global = binding.storage {
            let name = self.code.literal(Literal::String(self.text(binding.name)));
            self.code.runtime(Runtime::DeleteGlobal, &[name], Some(destination));
        } else {
            self.code.set(destination, Literal::Boolean(false));
        }
    }

    pub(super) fn get(&mut self, destination: Register, object: Source, key: PropertyKey<'a>) {
        match key {
            PropertyKey::Name(name) => self.get_named(destination, object, name),
            PropertyKey::Value(key) => self.get_keyed(op::GetElement, destination, object, key),
        }
    }

    pub(super) fn get_named(&mut self, destination: Register, object: impl Into<Source>, name: &'a [u8]) {
        let (name, feedback) = (self.code.string(name), self.code.feedback());
        self.code.emit(op::GetProperty(NamedLoad {
            destination: Destination(destination),
            object: object.into(),
            name,
            feedback,
        }));
    }

    pub(super) fn get_keyed<O: Operation>(
        &mut self,
        make: fn(KeyedLoad) -> O,
        destination: Register,
        object: Source,
        key: Source,
    ) {
        let feedback = self.code.feedback();
        self.code.emit(make(KeyedLoad { destination: Destination(destination), object, key, feedback }));
    }

    pub(super) fn set(&mut self, object: Source, key: PropertyKey<'a>, value: Source) {
        match key {
            _ if self.is_stricter_than_function() => {
                let key = self.key_value(key);
                self.code.runtime(Runtime::SetStrict, &[object, key, value], None);
            }
            PropertyKey::Name(name) => self.put_named(op::SetProperty, object, name, value),
            PropertyKey::Value(key) => self.put_keyed(op::SetElement, object, key, value),
        }
    }

    fn put_named<O: Operation>(&mut self, make: fn(NamedStore) -> O, object: Source, name: &'a [u8], value: Source) {
        let (name, feedback) = (self.code.string(name), self.code.feedback());
        self.code.emit(make(NamedStore { object, name, value, feedback }));
    }

    pub(super) fn put_keyed<O: Operation>(
        &mut self,
        make: fn(KeyedStore) -> O,
        object: Source,
        key: Source,
        value: Source,
    ) {
        let feedback = self.code.feedback();
        self.code.emit(make(KeyedStore { object, key, value, feedback }));
    }

    pub(super) fn define(&mut self, object: Source, key: PropertyKey<'a>, value: Source) {
        match key {
            PropertyKey::Name(name) => self.put_named(op::DefineProperty, object, name, value),
            PropertyKey::Value(key) => self.put_keyed(op::DefineElement, object, key, value),
        }
    }

    /// Where a private name's field key, method or getter is; with `is_setter`, where its setter is.
    pub(super) fn private_address(name: Binding, is_setter: bool) -> Address {
        let Storage::Slot(address) = name.storage else {
            unreachable!("private names are declared, and always captured")
        };
        Address { slot: address.slot + u32::from(is_setter), is_settled: true, ..address }
    }

    /// Where the key is that an object must have for the private name to apply to it.
    pub(super) fn private_key_address(name: Binding) -> Address {
        let address = Self::private_address(name, false);
        match name.kind {
            VariableKind::PrivateMethod { is_static } | VariableKind::PrivateAccessor { is_static, .. } => {
                Address { slot: is_static.into(), ..address }
            }
            _ => address,
        }
    }

    fn get_private(&mut self, destination: Register, object: Source, name: Binding) {
        let key = self.read_slot(Self::private_key_address(name), None);
        let is_field = name.kind == VariableKind::PrivateField;
        self.get_keyed(op::GetPrivate, if is_field { destination } else { key }, object, key.into());
        match name.kind {
            VariableKind::PrivateMethod { .. } => {
                self.read_slot(Self::private_address(name, false), Some(destination));
            }
            VariableKind::PrivateAccessor { getter: true, .. } => {
                let getter = self.read_slot(Self::private_address(name, false), Some(key));
                self.call_values(destination, getter.into(), object, &[]);
            }
            VariableKind::PrivateAccessor { .. } => {
                let message = format!("'{}' was defined without a getter", self.unit.names.display(name.name));
                self.code.throw_error(ErrorClass::Type, &message);
            }
            _ => {}
        }
    }

    fn set_private(&mut self, object: Source, name: Binding, value: Source) {
        let key = self.read_slot(Self::private_key_address(name), None);
        if name.kind == VariableKind::PrivateField {
            return self.put_keyed(op::SetPrivate, object, key.into(), value);
        }
        self.get_keyed(op::GetPrivate, key, object, key.into());
        let shown = self.unit.names.display(name.name);
        let message = match name.kind {
            VariableKind::PrivateAccessor { setter: true, .. } => {
                let setter = self.read_slot(Self::private_address(name, true), Some(key));
                return self.call_values(key, setter.into(), object, &[value]);
            }
            VariableKind::PrivateAccessor { .. } => format!("'{shown}' was defined without a setter"),
            _ => format!("Private method '{shown}' is not writable"),
        };
        self.code.throw_error(ErrorClass::Type, &message);
    }
}
