//! Sequences of calls to the C interface, with any values but honest pointers and lengths.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::ptr;

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};
use rhomap::report::PlanFormat;
use strum::VariantNames;

use crate::checks::{MACHINE_TEXTS, SMALL};
use crate::input::{Input, folder, own_file};
use crate::{constraint::*, job::*, machine::*, options::*, plan::*, planning::*, status::*};

const MOST_CALLS: usize = 24;
const SCOPES: &[&str] = &["numa", "socket", "host", "switch"];
const HOSTLISTS: &[&str] = &["a", "n[1-2]", "b,n1", "n[1-999999999999]"];
const FILES: &[&str] = &["coupled-model.toml", "version-1.toml", "show-nodes.txt", "plan-v1.json", "absent", ""];

/// Draws arguments, and keeps what they point at.
struct Arguments<'a> {
    bytes: Unstructured<'a>,
    texts: Vec<CString>,
    indices: Vec<Vec<u32>>,
    numbers: Vec<Vec<f64>>,
}

impl<'a> Arguments<'a> {
    fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.bytes.arbitrary().unwrap_or_default()
    }

    fn below(&mut self, count: usize) -> usize {
        self.any::<u8>() as usize % count
    }

    fn is_odd(&mut self) -> bool {
        self.any::<u8>() >= 240
    }

    fn index(&mut self, count: usize) -> u32 {
        if self.is_odd() { self.any() } else { self.below(count.max(1)) as u32 }
    }

    fn number(&mut self) -> f64 {
        if self.is_odd() { self.any() } else { [1.0, 0.0, 0.03, 2.0, 7.5, 1e3, 1e-300, 1e100][self.below(8)] }
    }

    fn keep(&mut self, text: &[u8]) -> *const c_char {
        self.texts.push(crate::arguments::c_string(text));
        self.or_null(self.texts[self.texts.len() - 1].as_ptr())
    }

    fn or_null<T>(&mut self, pointer: *const T) -> *const T {
        if self.is_odd() { ptr::null() } else { pointer }
    }

    /// An odd text is too short to name a file in TOML.
    fn text(&mut self, usual: &[&str]) -> *const c_char {
        let text = if self.is_odd() { &self.any::<[u8; 6]>() } else { usual[self.below(usual.len())].as_bytes() };
        self.keep(text)
    }

    fn rare_text(&mut self, usual: &[&str]) -> *const c_char {
        if self.below(4) == 3 { self.text(usual) } else { ptr::null() }
    }

    fn path(&mut self, others: &[&str]) -> *const c_char {
        let path: PathBuf = others.get(self.below(others.len() + 1)).map_or(own_file(), |name| folder().join(name));
        self.keep(path.as_os_str().as_encoded_bytes())
    }

    fn indices(&mut self, length: usize, count: usize) -> *const u32 {
        let array: Vec<u32> = (0..length).map(|_| self.index(count)).collect();
        self.indices.push(array);
        self.or_null(self.indices[self.indices.len() - 1].as_ptr())
    }

    fn numbers(&mut self, length: usize) -> *const f64 {
        let array: Vec<f64> = (0..length).map(|_| self.number()).collect();
        self.numbers.push(array);
        self.or_null(self.numbers[self.numbers.len() - 1].as_ptr())
    }

    /// A claim past every limit must be refused before anything is read.
    fn length(&mut self, length: usize) -> usize {
        if self.is_odd() { usize::MAX >> self.below(24) } else { length }
    }
}

fn done(status: RhomapStatus) -> bool {
    let message = read(rhomap_last_error());
    assert!(status != RhomapStatus::RhomapInternal && (status == RhomapStatus::RhomapOk) == message.is_empty());
    read(rhomap_last_note(0));
    message.is_empty()
}

fn read(text: *const c_char) -> Vec<u8> {
    // SAFETY: the interface returns null or a string.
    if text.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(text) }.to_bytes().into() }
}

fn filled<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> RhomapStatus) -> Option<T> {
    let mut out = MaybeUninit::uninit();
    // SAFETY: a call that succeeds writes its result.
    done(call(Some(&mut out))).then(|| unsafe { out.assume_init() })
}

fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> RhomapStatus) -> Option<Box<T>> {
    // SAFETY: objects are handed over as boxes.
    filled(call).map(|object| unsafe { Box::from_raw(object) })
}

/// The newest object of each kind. A plan outlives the job and machine that it was made of.
#[derive(Default)]
struct Objects {
    job: Option<Box<RhomapJob>>,
    machine: Option<Box<RhomapMachine>>,
    options: Option<Box<RhomapOptions>>,
    plan: Option<Box<RhomapPlan>>,
}

pub fn run(input: &Input) {
    let _ = std::fs::remove_file(own_file());
    let bytes = Unstructured::new(input.bytes);
    let mut draw = Arguments { bytes, texts: Vec::new(), indices: Vec::new(), numbers: Vec::new() };
    let mut objects = Objects { options: Some(rhomap_options_new()), ..Objects::default() };
    // SAFETY: every pointer is null, or kept alive by `draw` and as long as is claimed.
    unsafe {
        rhomap_options_set_preset(objects.options.as_deref_mut(), c"fast".as_ptr());
        let calls = [Objects::new_job, Objects::new_machine, Objects::change, Objects::new_plan, Objects::inspect];
        for call in 0..MOST_CALLS {
            let kind = if call < 2 { call } else { [2, 3, 2, 4, 0, 1, 4][draw.below(7)] };
            if !draw.bytes.is_empty() {
                calls[kind](&mut objects, &mut draw);
            }
        }
    }
}

impl Objects {
    unsafe fn new_job(&mut self, draw: &mut Arguments) {
        let (tasks, edges) = (draw.below(24), draw.below(32));
        let job = made(|out| unsafe {
            match draw.below(6) {
                0 => rhomap_job_pattern(draw.text(&["ring:5", "stencil:3x4", "star:20", "alltoall:99999999"]), out),
                1 => rhomap_job_read(draw.path(FILES), draw.rare_text(&["csv", "job"]), out),
                2 => rhomap_job_from_matrix(draw.length(tasks % 6), draw.numbers(25), draw.numbers(5), out),
                _ => {
                    let (sources, targets) = (draw.indices(edges, tasks), draw.indices(edges, tasks));
                    let (bytes, loads) = (draw.numbers(edges), draw.numbers(tasks));
                    rhomap_job_from_edges(draw.length(tasks), draw.length(edges), sources, targets, bytes, loads, out)
                }
            }
        });
        rhomap_job_free(std::mem::replace(&mut self.job, job));
    }

    unsafe fn new_machine(&mut self, draw: &mut Arguments) {
        let (former, count) = (self.machine.as_deref(), draw.below(8));
        let machine = made(|out| unsafe {
            match draw.below(6) {
                3 => rhomap_machine_subset(former, draw.text(HOSTLISTS), out),
                4 => rhomap_machine_without_slots(former, draw.indices(count, 12), draw.length(count), out),
                5 => rhomap_machine_read(draw.path(FILES), draw.rare_text(&["toml", "slurm"]), draw.any(), out),
                _ => rhomap_machine_parse(draw.text(&MACHINE_TEXTS), draw.rare_text(&["toml", "tgt"]), draw.any(), out),
            }
        });
        rhomap_machine_free(std::mem::replace(&mut self.machine, machine));
    }

    unsafe fn change(&mut self, draw: &mut Arguments) {
        let (options, tasks) = (self.options.as_deref_mut(), rhomap_job_task_count(self.job.as_deref()));
        done(match draw.below(16) {
            0 => unsafe { rhomap_options_set_preset(options, draw.text(&["fast", "FAST", "default"])) },
            1 => unsafe { rhomap_options_set_objective(options, draw.text(&["cost", "time"])) },
            2 => rhomap_options_set_imbalance(options, draw.number()),
            3 => rhomap_options_set_seed(options, draw.any()),
            4 => rhomap_options_set_threads(options, draw.length(1)),
            5 => rhomap_options_set_spread(options, draw.any()),
            // Another deadline would make the run differ from one time to the next.
            6 => rhomap_options_set_deadline(options, [0.0, -1.0, 1e300, f64::NAN][draw.below(4)]),
            7 => return rhomap_options_cancel(options.as_deref()),
            8 => rhomap_job_set_timing(self.job.as_deref_mut(), draw.index(9).into(), draw.number()),
            _ => {
                let count = draw.below(6);
                let constraint = RhomapConstraint {
                    tasks: if count == 0 { ptr::null() } else { draw.indices(count, tasks) },
                    task_count: draw.length(count),
                    cpus: draw.index(4),
                    gpus: draw.index(3),
                    memory: [0, 0, 1, 20 << 30, 40 << 30, u64::MAX][draw.below(6)],
                    spill: draw.any(),
                    features: draw.rare_text(&["avx512", "a, b"]),
                    hosts: draw.rare_text(HOSTLISTS),
                    core: if draw.below(8) == 7 { draw.indices(1, 4) } else { ptr::null() },
                    together: draw.rare_text(SCOPES),
                    apart: draw.rare_text(SCOPES),
                };
                unsafe { rhomap_job_constrain(self.job.as_deref_mut(), Some(&constraint)) }
            }
        });
    }

    unsafe fn new_plan(&mut self, draw: &mut Arguments) {
        let (job, machine, options) = (self.job.as_deref(), self.machine.as_deref(), self.options.as_deref());
        let (tasks, slots, kind) = (rhomap_job_task_count(job), rhomap_machine_slot_count(machine), draw.below(7));
        if tasks.max(slots) > SMALL {
            return;
        }
        let plan = made(|out| match kind {
            0 => unsafe { rhomap_evaluate(job, machine, draw.indices(tasks, slots), draw.length(tasks), options, out) },
            1 => unsafe { rhomap_evaluate_file(job, machine, draw.path(FILES), options, out) },
            2 | 3 => {
                let moves = draw.below(9);
                rhomap_replan(job, machine, self.plan.as_deref(), draw.length(moves), draw.number(), options, out)
            }
            4 => rhomap_select(job, machine, options, out),
            _ => rhomap_plan(job, machine, options, out),
        });
        if let Some(plan) = plan.as_deref() {
            assert!(rhomap_plan_task_count(Some(plan)) == tasks && rhomap_plan_cost(Some(plan)) >= 0.0);
            let placed = unsafe { std::slice::from_raw_parts(rhomap_plan_slots(Some(plan)), tasks) };
            assert!(placed.iter().all(|&slot| (slot as usize) < slots));
            let breach = read(rhomap_plan_breach(Some(plan), 0));
            assert!(kind < 2 || breach.is_empty(), "{}", breach.escape_ascii());
        }
        rhomap_plan_free(std::mem::replace(&mut self.plan, plan));
    }

    unsafe fn inspect(&mut self, draw: &mut Arguments) {
        let (plan, machine, index) = (self.plan.as_deref(), self.machine.as_deref(), draw.index(24));
        if let Some(seat) = filled(|out| rhomap_plan_seat(plan, index as usize, out)) {
            assert!(!read(seat.host).is_empty() && unsafe { *seat.cpus.add(seat.cpu_count - 1) } < 1 << 16);
        }
        if let Some(slot) = filled(|out| rhomap_machine_slot(machine, index, out)) {
            assert!(!read(rhomap_machine_host_name(machine, slot.host)).is_empty());
        }
        let moved = filled(|out| rhomap_plan_move(plan, index as usize, out));
        assert_eq!(moved.is_some(), (index as usize) < rhomap_plan_move_count(plan));
        let numbers = [rhomap_machine_distance(machine, index, draw.index(24)), rhomap_plan_step_seconds(plan)];
        assert!(!numbers.iter().any(|&number| number < 0.0));
        assert_eq!(read(rhomap_plan_hostlist(plan)).is_empty(), plan.is_none());
        let format = draw.text(PlanFormat::VARIANTS);
        if draw.any() {
            done(unsafe { rhomap_plan_write(plan, format, draw.path(&["absent/plan"])) });
        } else if let Some(text) = filled(|out| unsafe { rhomap_plan_text(plan, format, out) }) {
            unsafe { rhomap_text_free(text) };
        }
    }
}
