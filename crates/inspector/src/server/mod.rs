//! A WebSocket server that clients find as they find Node's. Each connection has a thread to read and one to write.
//!
//! Whoever connects can run any code. A web page can open a WebSocket to any address, but cannot guess the path, and
//! cannot read the list that has it: its requests carry its own host name, even one that resolves to this machine.

mod http;
mod socket;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use http::Head;
use serde_json::json;

use crate::Inspector;
use crate::protocol::Json;

/// How long to wait after a failure to accept, such as for want of descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(50);

/// How the list of targets describes the program.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub title: String,
    pub url: String,
}

/// Something that a program may want to tell its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerEvent {
    Attached,
    Detached,
}

/// Listens until it is dropped. Sessions that have begun carry on.
///
/// ```
/// use smallblock_inspector::{Inspector, Server, Target};
///
/// # use smallblock::{Isolate, Options};
/// # let context = Isolate::with_options(Options { debuggable: true, ..Options::default() }).new_context();
/// let inspector = Inspector::new(&context, || {})?;
/// let server = Server::start(&inspector, "127.0.0.1:0", Target::default(), |_, _| {})?;
/// assert!(server.url().starts_with("ws://127.0.0.1:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server(Arc<Site>);

struct Site {
    inspector: Inspector,
    address: SocketAddr,
    /// The secret path.
    id: String,
    target: Target,
    observer: Box<Observer>,
    is_closed: AtomicBool,
}

type Observer = dyn Fn(ServerEvent, &str) + Send + Sync;

impl Server {
    /// `observer` is called on the server's threads, with the server's [`url`](Self::url).
    pub fn start(
        inspector: &Inspector,
        address: impl ToSocketAddrs,
        target: Target,
        observer: impl Fn(ServerEvent, &str) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let site = Arc::new(Site {
            inspector: inspector.clone(),
            address: listener.local_addr()?,
            id: random_uuid()?,
            target,
            observer: Box::new(observer),
            is_closed: AtomicBool::new(false),
        });
        let server = Self(site.clone());
        spawn(move || {
            for stream in listener.incoming().take_while(|_| !site.is_closed.load(Ordering::SeqCst)) {
                let site = site.clone();
                if stream.and_then(|stream| spawn(move || drop(site.serve(stream)))).is_err() {
                    thread::sleep(RETRY_DELAY);
                }
            }
        })?;
        Ok(server)
    }

    /// The `ws://` address of a session.
    pub fn url(&self) -> String {
        self.0.url()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.is_closed.store(true, Ordering::SeqCst);
        // Only a connection wakes the thread that accepts them.
        let mut own = self.0.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let _ = TcpStream::connect_timeout(&own, RETRY_DELAY);
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("smallblock-inspector".into()).spawn(work).map(drop)
}

fn random_uuid() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok([0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &digits[range]).join("-"))
}

impl Site {
    fn url(&self) -> String {
        format!("ws://{}/{}", self.address, self.id)
    }

    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let head = Head::read(&mut stream)?.filter(Head::has_trusted_host);
        let Some(Head { path, host, key, rest }) = head else { return http::refuse(stream, "400 Bad Request") };
        match (path.split('?').next().unwrap_or_default().trim_end_matches('/'), key) {
            ("/json" | "/json/list", None) => http::send_json(stream, &self.list(&host)),
            ("/json/version", None) => {
                let browser = concat!("smallblock/v", env!("CARGO_PKG_VERSION"));
                http::send_json(stream, &json!({ "Browser": browser, "Protocol-Version": "1.1" }))
            }
            (path, Some(key)) if path.strip_prefix('/').is_some_and(|id| is_same_secret(id, &self.id)) => {
                http::upgrade(&mut stream, &key)?;
                socket::converse(stream, rest, &self.inspector, |event| (self.observer)(event, &self.url()))
            }
            (_, Some(_)) => http::refuse(stream, "400 Bad Request"),
            (_, None) => http::refuse(stream, "404 Not Found"),
        }
    }

    /// Addresses in it use the client's own name for this server, which may be the near end of a tunnel.
    fn list(&self, host: &str) -> Json {
        let front_end =
            |page| format!("devtools://devtools/bundled/{page}?experiments=true&v8only=true&ws={host}/{}", self.id);
        json!([{
            "description": "smallblock instance",
            "devtoolsFrontendUrl": front_end("js_app.html"),
            "devtoolsFrontendUrlCompat": front_end("inspector.html"),
            "id": self.id,
            "title": self.target.title,
            "type": "node",
            "url": self.target.url,
            "webSocketDebuggerUrl": format!("ws://{host}/{}", self.id),
        }])
    }
}

/// Takes as long wherever the difference is.
fn is_same_secret(guess: &str, secret: &str) -> bool {
    guess.len() == secret.len() && guess.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}
