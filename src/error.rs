//! The ways in which a call can fail.

use std::fmt::Display;

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or a program could not be started.
    #[error("{file}: {source}")]
    Io {
        /// The file or program.
        file: String,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file's content is wrong.
    #[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Parse {
        /// The file.
        file: String,
        /// The line, counted from 1, if one line is at fault.
        line: Option<usize>,
        /// What is wrong.
        message: String,
    },
    /// An argument is wrong, or a request is past a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// It is proven that no valid placement exists.
    #[error("no valid placement exists: {0}")]
    Infeasible(String),
    /// The search found no valid placement, though one may exist.
    #[error("the search found no valid placement, though one may exist: {0}")]
    NoneFound(String),
}

impl Error {
    /// An [`Error::Io`] about `file`.
    pub fn io(file: impl Display, source: std::io::Error) -> Self {
        Self::Io { file: file.to_string(), source }
    }

    /// An [`Error::Invalid`].
    pub fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }
}
