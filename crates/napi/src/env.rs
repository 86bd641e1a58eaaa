//! An addon's environment, and calls from the engine into the addon.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::ptr::NonNull;

use smallblock::{Error, HandleScope, Result};

use crate::abi::{Data, Outcome, Status};
use crate::runtime::{Id, Runtime};
use crate::scopes::OpenScopes;

/// `napi_extended_error_info`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ErrorInfo {
    pub message: *const c_char,
    engine_reserved: Data,
    engine_error_code: u32,
    pub status: Status,
}

impl ErrorInfo {
    fn new(status: Status) -> Self {
        let message = status.message().map_or(std::ptr::null(), |message| message.as_ptr());
        Self { message, engine_reserved: Data::NULL, engine_error_code: 0, status }
    }
}

/// What a `napi_env` points to. There is one for each time that an addon is loaded.
pub struct Env {
    pub runtime: &'static Runtime,
    /// The version of Node-API that the addon was built for.
    pub version: i32,
    pub file_url: CString,
    last_status: Cell<Status>,
    error_info: Cell<ErrorInfo>,
    /// What is thrown when the addon returns.
    pub exception: RefCell<Option<Error>>,
    /// With its finalizer.
    pub instance_data: Cell<(Data, Option<Id>)>,
    pub open_callback_scopes: Cell<usize>,
}

// SAFETY: Node-API lets other threads only pass an environment on. The cells are for the thread that is inside the isolate.
unsafe impl Sync for Env {}

/// One call into an addon, on the native stack.
pub struct Activation<'a, 's> {
    pub scope: &'a mut HandleScope<'s>,
    pub open_scopes: OpenScopes,
}

impl Env {
    pub fn new(runtime: &'static Runtime, version: i32, file_url: CString) -> &'static Self {
        Box::leak(Box::new(Self {
            runtime,
            version,
            file_url,
            last_status: Cell::new(Status::Ok),
            error_info: Cell::new(ErrorInfo::new(Status::Ok)),
            exception: RefCell::new(None),
            instance_data: Cell::new((Data::NULL, None)),
            open_callback_scopes: Cell::new(0),
        }))
    }

    /// Runs the addon's code, whose handles belong to `scope`. The error is the exception that it left pending.
    #[inline]
    pub fn enter<R>(&self, scope: &mut HandleScope, addon: impl FnOnce() -> R) -> Result<R> {
        let mut activation = Activation { scope, open_scopes: OpenScopes::default() };
        let outer = self.runtime.activation.replace(Some(NonNull::from(&mut activation).cast()));
        self.last_status.set(Status::Ok);
        let result = addon();
        self.runtime.activation.set(outer);
        self.exception.take().map_or(Ok(result), Err)
    }

    /// Keeps the status for `napi_get_last_error_info`.
    #[inline]
    pub fn record(&self, outcome: Outcome) -> Status {
        self.last_status.set(outcome.into());
        outcome.into()
    }

    pub fn last_error(&self) -> *const ErrorInfo {
        self.error_info.set(ErrorInfo::new(self.last_status.get()));
        self.error_info.as_ptr()
    }

    /// Makes an exception pending.
    #[cold]
    pub fn throw(&self, error: Error) -> Status {
        self.exception.replace(Some(error));
        Status::PendingException
    }
}
