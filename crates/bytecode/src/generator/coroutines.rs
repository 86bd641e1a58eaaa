//! `yield`, `yield*`, `await`, and the parts of the iterator protocol that may have to wait.

use smallblock_syntax::ast::Expr;

use super::Generator;
use super::builder::Literal;
use crate::debug::StopKind;
use crate::opcode as op;
use crate::{Destination, ErrorClass, FunctionKind, Register, Runtime, Source, SuspendReason};

/// Which method of its inner iterator a `yield*` calls next.
const NEXT: u8 = 0;
const THROW: u8 = 1;
const RETURN: u8 = 2;

impl<'a> Generator<'a> {
    pub(super) fn is_async_function(&self) -> bool {
        self.info.is_async && !self.info.is_generator && self.info.kind != FunctionKind::Module
    }

    pub(super) fn new_coroutine(&mut self) -> Register {
        let coroutine = self.code.temporary();
        self.code.runtime(Runtime::NewCoroutine, &[Register::CALLEE.into()], Some(coroutine));
        *self.coroutine.insert(coroutine)
    }

    fn coroutine(&self) -> Source {
        let Some(coroutine) = self.coroutine else { unreachable!("the parser allows suspension only in coroutines") };
        coroutine.into()
    }

    fn suspend(&mut self, destination: Register, value: Source, reason: SuspendReason) {
        let (destination, coroutine) = (Destination(destination), self.coroutine());
        self.stop_for(StopKind::Suspend, self.code.position(), Some(coroutine));
        self.code.emit(op::Suspend { destination, coroutine, value, reason: reason as u16 });
        self.stop_for(StopKind::Resume, self.code.position(), Some(coroutine));
    }

    pub(super) fn suspend_at_start(&mut self) {
        self.scoped(|this| {
            let (ignored, value) = (this.code.temporary(), this.code.undefined());
            this.suspend(ignored, value, SuspendReason::Start);
        });
    }

    pub(super) fn await_value(&mut self, destination: Register, value: Source) {
        self.suspend(destination, value, SuspendReason::Await);
    }

    fn await_if_async(&mut self, register: Register) {
        if self.info.is_async {
            self.await_value(register, register.into());
        }
    }

    pub(super) fn yield_expression(&mut self, operand: Option<Expr<'a>>, position: u32, destination: Register) {
        let (received, resumed) = (self.code.scratch(destination), self.code.label());
        let mut value = self.operand_or_undefined(operand);
        self.code.at(position);
        if self.info.is_async {
            self.await_value(received, value);
            value = received.into();
        }
        self.suspend(received, value, SuspendReason::Yield);
        self.code.test(op::JumpIfReturning, self.coroutine(), false, resumed);
        self.await_if_async(received);
        self.return_value(received.into());
        self.code.bind(resumed);
        self.code.copy(destination, received);
    }

    /// The iterator of `iterable` and its `next` method.
    pub(super) fn open_iterator(&mut self, value: Source, iterable: Expr<'a>, is_async: bool) -> (Register, Register) {
        let (iterator, next) = (self.code.temporary(), self.code.temporary());
        let function = if is_async { Runtime::GetAsyncIterator } else { Runtime::GetIterator };
        self.code.at(iterable.span.start);
        self.code.runtime_about(function, &[value], Some(iterator), Some(iterable.span));
        self.get_named(next, iterator, b"next");
        (iterator, next)
    }

    /// Awaits what an iterator's method returned if need be, and checks that it is an object.
    pub(super) fn settle_iterator_result(&mut self, result: Register, is_async: bool) {
        if is_async {
            self.await_value(result, result.into());
        }
        let valid = self.code.label();
        self.code.test(op::JumpIfObject, result, true, valid);
        self.code.runtime(Runtime::CheckIteratorResult, &[result.into()], None);
        self.code.bind(valid);
    }

    pub(super) fn close_iterator(&mut self, iterator: Register, is_async: bool) {
        let (result, done) = (self.code.temporary(), self.code.label());
        self.get_named(result, iterator, b"return");
        self.code.test(op::JumpIfNullish, result, true, done);
        self.call_values(result, result.into(), iterator.into(), &[]);
        self.settle_iterator_result(result, is_async);
        self.code.bind(done);
    }

    pub(super) fn yield_all(&mut self, iterable: Expr<'a>, destination: Register) {
        let is_async = self.info.is_async;
        let value = self.operand(iterable);
        let (iterator, next) = self.open_iterator(value, iterable, is_async);
        let [mode, received, result, is_done] = std::array::from_fn(|_| self.code.temporary());
        let [call, not_throw, finished, completed] = std::array::from_fn(|_| self.code.label());
        self.code.set(mode, Literal::number(NEXT));
        self.code.set(received, Literal::Undefined);

        let header = self.code.loop_header();
        self.code.copy(result, next);
        self.code.compare_to(mode, Literal::number(NEXT), true, call);
        self.code.compare_to(mode, Literal::number(THROW), false, not_throw);
        self.get_named(result, iterator, b"throw");
        self.code.test(op::JumpIfNullish, result, false, call);
        self.close_iterator(iterator, is_async);
        self.code.throw_error(ErrorClass::Type, "The iterator does not provide a 'throw' method");
        self.code.bind(not_throw);
        self.get_named(result, iterator, b"return");
        self.code.test(op::JumpIfNullish, result, false, call);
        self.await_if_async(received);
        self.return_value(received.into());

        self.code.bind(call);
        self.call_values(result, result.into(), iterator.into(), &[received.into()]);
        self.settle_iterator_result(result, is_async);
        self.get_named(is_done, result, b"done");
        self.code.test(op::JumpIfTruthy, is_done, true, finished);
        if is_async {
            self.get_named(result, result, b"value");
        }
        let hand_on = |this: &mut Self| {
            let resumed = this.code.label();
            this.suspend(
                received,
                result.into(),
                if is_async { SuspendReason::Yield } else { SuspendReason::YieldResult },
            );
            this.code.set(mode, Literal::number(NEXT));
            this.code.test(op::JumpIfReturning, this.coroutine(), false, resumed);
            this.await_if_async(received);
            this.code.set(mode, Literal::number(RETURN));
            this.code.bind(resumed);
        };
        self.try_catch(received, hand_on, |this| this.code.set(mode, Literal::number(THROW)));
        self.code.jump(header);

        self.code.bind(finished);
        self.get_named(result, result, b"value");
        self.code.compare_to(mode, Literal::number(RETURN), false, completed);
        self.return_value(result.into());
        self.code.bind(completed);
        self.code.copy(destination, result);
    }
}
