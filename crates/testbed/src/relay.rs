//! A TCP relay in front of a real server, to bring about what a network does.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

/// Passes connections on to the server in a URL, until the process ends.
pub struct Relay {
    url: String,
    clients: Arc<Mutex<Vec<TcpStream>>>,
    is_frozen: Arc<AtomicBool>,
}

impl Relay {
    /// Starts it in front of `scheme://login@host:port/path`.
    pub fn to(url: &str) -> Self {
        let server = url.rsplit('@').next().and_then(|rest| rest.split('/').next()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(server, &listener.local_addr().unwrap().to_string());
        let relay = Self { url, clients: Arc::default(), is_frozen: Arc::default() };
        let (server, clients) = (server.to_owned(), Arc::clone(&relay.clients));
        let is_frozen = Arc::clone(&relay.is_frozen);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(&server) else { continue };
                pass(&client, &server, &is_frozen);
                pass(&server, &client, &is_frozen);
                clients.lock().unwrap().push(client);
            }
        });
        relay
    }

    /// The URL that leads through the relay.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// From now on it keeps every socket open, and loses all that is sent.
    pub fn freeze(&self) {
        self.is_frozen.store(true, Ordering::SeqCst);
    }

    pub fn thaw(&self) {
        self.is_frozen.store(false, Ordering::SeqCst);
    }

    /// Closes the connections that are open. New ones still work.
    pub fn cut(&self) {
        for client in self.clients.lock().unwrap().drain(..) {
            client.shutdown(Shutdown::Both).ok();
        }
    }
}

fn pass(from: &TcpStream, to: &TcpStream, is_frozen: &Arc<AtomicBool>) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    let is_frozen = Arc::clone(is_frozen);
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !is_frozen.load(Ordering::SeqCst) && to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Write).ok();
    });
}
