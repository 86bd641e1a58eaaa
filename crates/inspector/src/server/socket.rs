//! One session over a WebSocket. A thread of its own does all the writing, so a slow client never stops the script.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{self, Sender};

use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::{ServerEvent, spawn};
use crate::Inspector;

const LONGEST_MESSAGE: usize = 256 << 20;

enum Outgoing {
    Text(String),
    /// Whole frames that answer a ping or a close.
    Frames(Vec<u8>),
    End,
}

/// Reads from the socket, and hands what is written to the writing thread.
struct Reader {
    stream: TcpStream,
    outgoing: Sender<Outgoing>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

impl Write for Reader {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.outgoing.send(Outgoing::Frames(frames.into())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_all(mut stream: &TcpStream, queue: mpsc::Receiver<Outgoing>) -> io::Result<()> {
    for outgoing in queue {
        let mut bytes = Vec::new();
        match outgoing {
            Outgoing::Text(text) => {
                Frame::message(text, OpCode::Data(Data::Text), true).format(&mut bytes).map_err(io::Error::other)?
            }
            Outgoing::Frames(frames) => bytes = frames,
            Outgoing::End => break,
        }
        stream.write_all(&bytes)?;
    }
    Ok(())
}

/// Returns when the client has gone. `read_ahead` came with the handshake.
pub fn converse(
    stream: TcpStream,
    read_ahead: Vec<u8>,
    inspector: &Inspector,
    observer: impl Fn(ServerEvent),
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let ((outgoing, queue), written) = (mpsc::channel(), stream.try_clone()?);
    spawn(move || drop((write_all(&written, queue), written.shutdown(Shutdown::Both))))?;
    let replies = outgoing.clone();
    let session = inspector.connect(move |text| drop(replies.send(Outgoing::Text(text))));
    observer(ServerEvent::Attached);
    let limits =
        WebSocketConfig::default().max_message_size(Some(LONGEST_MESSAGE)).max_frame_size(Some(LONGEST_MESSAGE));
    let reader = Reader { stream, outgoing: outgoing.clone() };
    let mut socket = WebSocket::from_partially_read(reader, read_ahead, Role::Server, Some(limits));
    while let Ok(message) = socket.read() {
        if let Message::Text(text) = message {
            session.send(&text);
        }
    }
    let _ = outgoing.send(Outgoing::End);
    observer(ServerEvent::Detached);
    Ok(())
}
