//! The CPUs that the calling thread may run on, which the programs that it starts inherit.

use std::io;

use libc::c_ulong;

use crate::{Error, Result};

const WORD_BITS: u32 = c_ulong::BITS;
/// The kernel wants a mask as wide as its own, which has at most 8,192 CPUs today. `cpu_set_t` holds only 1,024.
const WORDS: usize = (1 << 15) / WORD_BITS as usize;

/// The OS numbers of the CPUs, ascending.
pub(super) fn get() -> Result<Vec<u32>> {
    let mut mask = [0 as c_ulong; WORDS];
    // SAFETY: the kernel writes at most the given number of bytes, which is the size of `mask`.
    if unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) } != 0 {
        return Err(last_error());
    }
    let used = mask.iter().rposition(|&word| word != 0).map_or(0, |last| last as u32 + 1);
    Ok((0..used * WORD_BITS).filter(|cpu| mask[(cpu / WORD_BITS) as usize] >> (cpu % WORD_BITS) & 1 == 1).collect())
}

/// Binds to these CPUs. Those that are absent or outside the cgroup are dropped without an error, unless all are.
pub(super) fn set(cpus: &[u32]) -> Result<()> {
    let mut mask = [0 as c_ulong; WORDS];
    for cpu in cpus {
        if let Some(word) = mask.get_mut((cpu / WORD_BITS) as usize) {
            *word |= 1 << (cpu % WORD_BITS);
        }
    }
    // SAFETY: the kernel reads at most the given number of bytes, which is the size of `mask`.
    if unsafe { libc::sched_setaffinity(0, size_of_val(&mask), mask.as_ptr().cast()) } != 0 {
        return Err(last_error());
    }
    Ok(())
}

fn last_error() -> Error {
    Error::io("the CPU affinity", io::Error::last_os_error())
}
