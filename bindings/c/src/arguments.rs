//! Pointers from C as Rust values. Errors call an argument by its `name` in the header.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rhomap::{Error, Result};

pub fn required<T>(name: &str, argument: Option<T>) -> Result<T> {
    argument.ok_or_else(|| Error::invalid(format!("{name} is NULL")))
}

unsafe fn bytes<'a>(text: *const c_char) -> Option<&'a [u8]> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub unsafe fn optional_text<'a>(name: &str, text: *const c_char) -> Result<Option<&'a str>> {
    unsafe { bytes(text) }.map(str::from_utf8).transpose().map_err(|_| Error::invalid(format!("{name} is not UTF-8")))
}

pub unsafe fn text<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    required(name, unsafe { optional_text(name, text) }?)
}

pub unsafe fn path<'a>(path: *const c_char) -> Result<&'a Path> {
    required("path", unsafe { bytes(path) }).map(|bytes| Path::new(OsStr::from_bytes(bytes)))
}

/// Refuses a count past `limit` before anything is read, which catches a negative `int` too.
pub unsafe fn optional_array<'a, T>(
    name: &str,
    first: *const T,
    count: usize,
    limit: usize,
) -> Result<Option<&'a [T]>> {
    if count > limit {
        return Err(Error::invalid(format!("the length of {name}, {count}, is past the limit of {limit}")));
    }
    if !first.is_aligned() {
        return Err(Error::invalid(format!("{name} is not aligned")));
    }
    Ok((!first.is_null()).then(|| unsafe { std::slice::from_raw_parts(first, count) }))
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(name: &str, first: *const T, count: usize, limit: usize) -> Result<&'a [T]> {
    required(name, unsafe { optional_array(name, first, count, limit) }?.or((count == 0).then_some(&[])))
}

/// Text for C, which would end at a NUL that came from a file.
pub fn c_string(text: impl Into<Vec<u8>>) -> CString {
    let mut bytes = text.into();
    bytes.retain(|&byte| byte != 0);
    CString::new(bytes).unwrap_or_default()
}
