//! The signals that an operator sends to a server.

pub enum Signal {
    /// SIGHUP: read every catalog again.
    #[cfg_attr(not(unix), expect(dead_code))]
    Refresh,
    /// SIGTERM: finish the calls in flight, then stop.
    Terminate,
    /// Ctrl-C: cancel the calls in flight and stop.
    Interrupt,
}

pub use platform::Signals;

#[cfg(unix)]
mod platform {
    use tokio::signal::unix::{self, SignalKind};

    use super::Signal;

    pub struct Signals {
        hangup: unix::Signal,
        terminate: unix::Signal,
        interrupt: unix::Signal,
    }

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            Ok(Self {
                hangup: unix::signal(SignalKind::hangup())?,
                terminate: unix::signal(SignalKind::terminate())?,
                interrupt: unix::signal(SignalKind::interrupt())?,
            })
        }

        pub async fn next(&mut self) -> Signal {
            tokio::select! {
                _ = self.hangup.recv() => Signal::Refresh,
                _ = self.terminate.recv() => Signal::Terminate,
                _ = self.interrupt.recv() => Signal::Interrupt,
            }
        }
    }
}

#[cfg(windows)]
mod platform {
    use tokio::signal::windows;

    use super::Signal;

    pub struct Signals {
        shutdown: windows::CtrlShutdown,
        interrupt: windows::CtrlC,
    }

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            Ok(Self { shutdown: windows::ctrl_shutdown()?, interrupt: windows::ctrl_c()? })
        }

        pub async fn next(&mut self) -> Signal {
            tokio::select! {
                _ = self.shutdown.recv() => Signal::Terminate,
                _ = self.interrupt.recv() => Signal::Interrupt,
            }
        }
    }
}
