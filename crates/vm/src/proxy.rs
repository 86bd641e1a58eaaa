//! Proxies. Field 0 (`Function::captures` for a callable one) is a record: the target, then the handler, both `null` once revoked.

use crate::object::Exotic;

pub(crate) struct ProxyMethods;

impl Exotic for ProxyMethods {}
