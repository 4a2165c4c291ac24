//! Machines: loaded once, and never changed.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr;
use std::sync::{Arc, OnceLock};

use rhomap::formats::machine::{self, Loaded, ReadOptions};
use rhomap::formats::{Source, choice};
use rhomap::machine::MAX_SLOTS;
use rhomap::{Machine, Result};

use crate::arguments::{self, c_string, optional_text, required};
use crate::status::{RhomapStatus, create, guard, note, noting};

/// Hosts and their network. Slots count from 0, host by host.
#[derive(Clone)]
pub struct RhomapMachine {
    pub(crate) machine: Arc<Machine>,
    names: Arc<OnceLock<Vec<CString>>>,
}

/// One place for a task. The pointer lasts as long as the machine.
#[repr(C)]
pub struct RhomapSlot {
    /// The index of its host.
    pub host: usize,
    /// The logical index of its core on that host.
    pub core: u32,
    /// Its socket on that host.
    pub socket: u32,
    /// Its NUMA node on that host.
    pub numa: u32,
    /// Load done per unit of time.
    pub speed: f64,
    /// The OS numbers of its CPUs.
    pub cpus: *const u32,
    /// The length of `cpus`.
    pub cpu_count: usize,
    /// Whether `cpus` are guessed from counts. Bind by `core` then.
    pub assumed_cpus: bool,
}

impl From<Machine> for RhomapMachine {
    fn from(machine: Machine) -> Self {
        Self { machine: machine.into(), names: Arc::default() }
    }
}

impl RhomapMachine {
    pub(crate) fn host_name(&self, host: usize) -> *const c_char {
        let names = self.names.get_or_init(|| self.machine.hosts().iter().map(|host| c_string(&*host.name)).collect());
        names.get(host).map_or(ptr::null(), |name| name.as_ptr())
    }
}

unsafe fn load(
    format: *const c_char,
    only_free: bool,
    read: impl FnOnce(&ReadOptions) -> Result<Loaded> + Send,
) -> Result<RhomapMachine> {
    let mut options = ReadOptions::default();
    options.format = unsafe { optional_text("format", format) }?.map(|name| choice("format", name)).transpose()?;
    options.only_free = only_free;
    let loaded = noting(1, || read(&options))?;
    note(loaded.notes);
    Ok(loaded.machine.into())
}

/// Reads a machine file, Scotch target, lstopo XML, Slurm topology or host file.
/// `format` is as for --machine-format, or NULL to go by the extension and content.
/// `only_free` leaves out what `scontrol show nodes` gives as held by other jobs, as rhomap_select needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_machine_read(
    path: *const c_char,
    format: *const c_char,
    only_free: bool,
    out: Option<&mut MaybeUninit<*mut RhomapMachine>>,
) -> RhomapStatus {
    create(out, || unsafe {
        arguments::path(path).and_then(|path| load(format, only_free, |options| machine::read(path, options)))
    })
}

/// As rhomap_machine_read, for text in memory. Paths in it are relative to the working directory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_machine_parse(
    text: *const c_char,
    format: *const c_char,
    only_free: bool,
    out: Option<&mut MaybeUninit<*mut RhomapMachine>>,
) -> RhomapStatus {
    create(out, || {
        let source = Source::new("the machine's text", unsafe { arguments::text("text", text) }?);
        unsafe { load(format, only_free, |options| machine::parse(&source, Path::new(""), options)) }
    })
}

/// Only the hosts in a Slurm hostlist, in the machine's order. Slots count from 0 again, and keep their distances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_machine_subset(
    machine: Option<&RhomapMachine>,
    hostlist: *const c_char,
    out: Option<&mut MaybeUninit<*mut RhomapMachine>>,
) -> RhomapStatus {
    create(out, || {
        let hostlist = unsafe { arguments::text("hostlist", hostlist) }?;
        machine::subset(&required("machine", machine)?.machine, Some(hostlist), None).map(Into::into)
    })
}

/// The same machine with the cores of these slots taken by other jobs. All slots keep their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rhomap_machine_without_slots(
    machine: Option<&RhomapMachine>,
    slots: *const u32,
    count: usize,
    out: Option<&mut MaybeUninit<*mut RhomapMachine>>,
) -> RhomapStatus {
    create(out, || {
        let slots = unsafe { arguments::array("slots", slots, count, MAX_SLOTS) }?;
        required("machine", machine)?.machine.without_slots(slots).map(Into::into)
    })
}

/// The number of hosts.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_host_count(machine: Option<&RhomapMachine>) -> usize {
    machine.map_or(0, |handle| handle.machine.hosts().len())
}

/// The name of a host, which lasts as long as the machine.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_host_name(machine: Option<&RhomapMachine>, host: usize) -> *const c_char {
    machine.map_or(ptr::null(), |machine| machine.host_name(host))
}

/// The number of slots.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_slot_count(machine: Option<&RhomapMachine>) -> usize {
    machine.map_or(0, |handle| handle.machine.slot_count())
}

/// Describes a slot.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_slot(
    machine: Option<&RhomapMachine>,
    slot: u32,
    out: Option<&mut MaybeUninit<RhomapSlot>>,
) -> RhomapStatus {
    guard(|| {
        let machine = &required("machine", machine)?.machine;
        machine.check_slot(slot)?;
        let (host, slot) = (machine.host_of(slot), machine.slot(slot));
        required("out", out)?.write(RhomapSlot {
            host,
            core: slot.core,
            socket: slot.socket,
            numa: slot.numa,
            speed: slot.speed,
            cpus: slot.cpus.as_ptr(),
            cpu_count: slot.cpus.len(),
            assumed_cpus: machine.hosts()[host].shape.assumed_cpus,
        });
        Ok(())
    })
}

/// The cost of one unit of traffic between two slots.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_distance(machine: Option<&RhomapMachine>, a: u32, b: u32) -> f64 {
    let machine = machine.map(|handle| &handle.machine).filter(|machine| (a.max(b) as usize) < machine.slot_count());
    machine.map_or(f64::NAN, |machine| machine.distance(a, b))
}

/// Frees a machine, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rhomap_machine_free(machine: Option<Box<RhomapMachine>>) {
    drop(machine);
}
