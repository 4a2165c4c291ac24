//! The few calls of Slurm's plugin interface that are needed, behind safe functions.

use std::ffi::{CStr, CString, c_char, c_int, c_void};

/// Asks for an item of `spank_get_item`.
const TOTAL_TASK_COUNT: c_int = 7;
const TASK_GLOBAL_ID: c_int = 12;
const JOB_ALLOC_CORES: c_int = 25;
/// Answers of `spank_context`.
const IN_SRUN: c_int = 1;
const IN_STEP_DAEMON: c_int = 2;

/// Takes an option's number, its argument, and whether this is a compute node.
pub type Callback = unsafe extern "C" fn(c_int, *const c_char, c_int) -> c_int;

#[repr(C)]
struct CommandOption {
    name: *const c_char,
    argument: *const c_char,
    usage: *const c_char,
    has_argument: c_int,
    number: c_int,
    callback: Callback,
}

/// The handle that Slurm passes to a hook. It is valid until the hook returns.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Spank(*mut c_void);

unsafe extern "C" {
    safe fn spank_context() -> c_int;
    fn spank_option_register(spank: Spank, option: *const CommandOption) -> c_int;
    fn spank_get_item(spank: Spank, item: c_int, ...) -> c_int;
    fn spank_getenv(spank: Spank, name: *const c_char, value: *mut c_char, size: c_int) -> c_int;
    fn spank_setenv(spank: Spank, name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int;
    fn spank_unsetenv(spank: Spank, name: *const c_char) -> c_int;
    fn slurm_error(format: *const c_char, ...);
}

/// Whether this process launches or runs a step, which `sbatch` and `salloc` do not.
pub fn handles_steps() -> bool {
    matches!(spank_context(), IN_SRUN | IN_STEP_DAEMON)
}

/// Shows an error to the user.
pub fn complain(message: &str) {
    let message = CString::new(message).unwrap_or_default();
    // SAFETY: the format takes one string.
    unsafe { slurm_error(c"rhomap: %s".as_ptr(), message.as_ptr()) }
}

impl Spank {
    /// Adds `--NAME=ARGUMENT` to `srun`.
    pub fn register(self, [name, argument, usage]: [&'static CStr; 3], callback: Callback) -> c_int {
        let [name, argument, usage] = [name, argument, usage].map(CStr::as_ptr);
        // SAFETY: Slurm copies the option.
        unsafe {
            spank_option_register(self, &CommandOption { name, argument, usage, has_argument: 1, number: 0, callback })
        }
    }

    /// This task's rank, and the number of tasks in its step.
    pub fn rank_and_count(self) -> Option<(usize, usize)> {
        let (mut rank, mut count) = (0u32, 0u32);
        // SAFETY: both items are 32-bit numbers.
        let known = unsafe {
            spank_get_item(self, TASK_GLOBAL_ID, &raw mut rank) == 0
                && spank_get_item(self, TOTAL_TASK_COUNT, &raw mut count) == 0
        };
        known.then_some((rank as usize, count as usize))
    }

    /// The logical cores that the job holds on this host, such as `0-3,8`.
    pub fn job_cores(self) -> Option<String> {
        let mut list: *const c_char = std::ptr::null();
        // SAFETY: the item is a string that Slurm owns and keeps for the step.
        unsafe {
            let known = spank_get_item(self, JOB_ALLOC_CORES, &raw mut list) == 0 && !list.is_null();
            known.then(|| CStr::from_ptr(list).to_string_lossy().into())
        }
    }

    /// A variable of the task's environment, which is not this process's.
    pub fn variable(self, name: &str) -> Option<String> {
        let (name, mut value) = (CString::new(name).ok()?, [0u8; 4096]);
        // SAFETY: Slurm writes at most the given number of bytes.
        let known = unsafe { spank_getenv(self, name.as_ptr(), value.as_mut_ptr().cast(), value.len() as c_int) } == 0;
        Some(CStr::from_bytes_until_nul(&value).ok().filter(|_| known)?.to_string_lossy().into())
    }

    /// Sets a variable of the task's environment, or with `None` removes it.
    pub fn set_variable(self, name: &str, value: Option<&str>) -> Option<()> {
        let name = CString::new(name).ok()?;
        let status = match value.map(CString::new).transpose().ok()? {
            // SAFETY: Slurm copies both strings.
            Some(value) => unsafe { spank_setenv(self, name.as_ptr(), value.as_ptr(), 1) },
            // SAFETY: Slurm only reads the name.
            None => unsafe { spank_unsetenv(self, name.as_ptr()) },
        };
        (status == 0).then_some(())
    }
}
