//! The little of HTTP that discovery and the WebSocket handshake need: one `GET` for each connection.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpStream};
use std::time::Duration;

use tungstenite::handshake::derive_accept_key;

use crate::protocol::Json;

const LONGEST_HEAD: usize = 16 << 10;
const MOST_HEADERS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Head {
    pub path: String,
    pub host: String,
    /// `Sec-WebSocket-Key`.
    pub key: Option<Vec<u8>>,
    /// What was read beyond the head.
    pub rest: Vec<u8>,
}

impl Head {
    /// `None` for anything but a `GET` with exactly one `Host`.
    pub fn read(stream: &mut TcpStream) -> io::Result<Option<Self>> {
        stream.set_read_timeout(Some(PATIENCE))?;
        let (mut bytes, mut length) = (vec![0; LONGEST_HEAD], 0);
        loop {
            match stream.read(&mut bytes[length..])? {
                0 => return Ok(None),
                count => length += count,
            }
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes[..length]) {
                Ok(httparse::Status::Partial) => {}
                Ok(httparse::Status::Complete(end)) => {
                    stream.set_read_timeout(None)?;
                    return Ok(Self::of(&request, &bytes[end..length]));
                }
                Err(_) => return Ok(None),
            }
        }
    }

    fn of(request: &httparse::Request, rest: &[u8]) -> Option<Self> {
        let only = |name: &str| {
            let mut values = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
            values.next().filter(|_| values.next().is_none()).map(|header| header.value.to_vec())
        };
        let (path, host) = (request.path?.into(), String::from_utf8(only("Host")?).ok()?);
        (request.method? == "GET").then(|| Self { path, host, key: only("Sec-WebSocket-Key"), rest: rest.into() })
    }

    /// Whoever owns any other name can make it resolve to this machine.
    pub fn has_trusted_host(&self) -> bool {
        let with_port = self.host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let name = with_port.map_or(&*self.host, |(name, _)| name);
        match name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(address) => address.parse::<Ipv6Addr>().is_ok_and(|it| !it.is_unspecified()),
            None => {
                name.eq_ignore_ascii_case("localhost") || name.parse::<Ipv4Addr>().is_ok_and(|it| it.octets()[0] != 0)
            }
        }
    }
}

fn respond(mut stream: TcpStream, status: &str, kind: &str, body: &str) -> io::Result<()> {
    let headers = format!("Content-Type: {kind}; charset=UTF-8\r\nCache-Control: no-cache\r\nConnection: close");
    stream
        .write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

pub fn send_json(stream: TcpStream, body: &Json) -> io::Result<()> {
    respond(stream, "200 OK", "application/json", &format!("{body:#}\n"))
}

pub fn refuse(stream: TcpStream, status: &str) -> io::Result<()> {
    respond(stream, status, "text/plain", status)
}

pub fn upgrade(stream: &mut TcpStream, key: &[u8]) -> io::Result<()> {
    let headers =
        format!("Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {}", derive_accept_key(key));
    stream.write_all(format!("HTTP/1.1 101 Switching Protocols\r\n{headers}\r\n\r\n").as_bytes())
}
