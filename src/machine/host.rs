//! One host: its slots, memory and devices.

use std::sync::Arc;

use super::Wire;

/// One host of a machine.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Host {
    /// The name that launchers know it by.
    pub name: String,
    /// Its inside, which hosts of one type share.
    pub shape: Arc<HostShape>,
    /// The switch or router of the [`Network`](super::Network) that it hangs on.
    pub attachment: u32,
    /// The wire to that switch or router.
    pub nic: Wire,
    /// What carries traffic between its own slots. The bandwidth is that of the whole host.
    pub memory_wire: Wire,
    /// The most tasks that a scheduler or host file grants here.
    pub max_tasks: Option<u32>,
    /// Features that tasks can require.
    pub features: Vec<String>,
    /// Logical cores that take no task.
    pub reserved_cores: Vec<u32>,
    /// A drained host keeps its slot numbers, but takes no task.
    pub drained: bool,
}

impl Host {
    /// A free host on switch or router 0.
    pub fn new(name: impl Into<String>, shape: impl Into<Arc<HostShape>>) -> Self {
        Self {
            name: name.into(),
            shape: shape.into(),
            attachment: 0,
            nic: Wire::default(),
            memory_wire: Wire::default(),
            max_tasks: None,
            features: Vec::new(),
            reserved_cores: Vec::new(),
            drained: false,
        }
    }

    /// The sum of its slots' speeds.
    pub fn capacity(&self) -> f64 {
        self.shape.slots.iter().map(|slot| slot.speed).sum()
    }
}

/// The inside of a host.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct HostShape {
    /// Its slots, in the order in which they are numbered.
    pub slots: Vec<Slot>,
    /// Whether [`Slot::cpus`] are a guess from counts, so that only [`Slot::core`] can be trusted.
    pub assumed_cpus: bool,
    /// Bytes of memory, if known.
    pub memory: Option<u64>,
    /// Bytes of memory by [`Slot::numa`]; empty if unknown.
    pub numa_memory: Vec<u64>,
    /// GPUs and NICs.
    pub devices: Vec<Device>,
}

impl HostShape {
    /// Like cores with one NUMA node for each socket, whose OS numbers are their logical ones.
    pub fn uniform(sockets: u32, cores_per_socket: u32, speed: f64) -> Self {
        let slot = |core| {
            let socket = core / cores_per_socket;
            Slot { core, cpus: vec![core], speed, cache: socket, numa: socket, socket }
        };
        Self { slots: (0..sockets * cores_per_socket).map(slot).collect(), assumed_cpus: true, ..Self::default() }
    }

    /// Drops all GPUs but the first `count`.
    pub(crate) fn keep_gpus(&mut self, count: usize) {
        let mut seen = 0..;
        self.devices.retain(|device| device.kind != DeviceKind::Gpu || seen.next() < Some(count));
    }

    /// Divides each slot into `threads` slots, or into one for each CPU if it has fewer. They share its speed.
    pub fn with_thread_slots(&self, threads: usize) -> Self {
        let slots = self.slots.iter().flat_map(|slot| {
            let count = threads.min(slot.cpus.len()).max(1);
            let start = move |part| part * slot.cpus.len() / count;
            (0..count).map(move |part| Slot {
                cpus: slot.cpus[start(part)..start(part + 1)].into(),
                speed: slot.speed / count as f64,
                ..*slot
            })
        });
        Self { slots: slots.collect(), ..self.clone() }
    }
}

/// A place for a task: a core, or one hardware thread of it. Its numbers count from 0 on its host.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    /// The logical index of its core, as Open MPI counts it.
    pub core: u32,
    /// The OS numbers of its CPUs.
    pub cpus: Vec<u32>,
    /// Load done per unit of time. Slots of one speed are of one kind.
    pub speed: f64,
    /// Its last-level cache.
    pub cache: u32,
    /// Its NUMA node.
    pub numa: u32,
    /// Its socket.
    pub socket: u32,
}

/// A GPU or a NIC.
#[derive(Debug, Clone, PartialEq)]
pub struct Device {
    /// What it is.
    pub kind: DeviceKind,
    /// Its name, for people.
    pub name: String,
    /// The number that its runtime knows it by, such as in `CUDA_VISIBLE_DEVICES`.
    pub index: u32,
    /// The NUMA nodes next to it; empty if all are equally near.
    pub numa: Vec<u32>,
}

/// What a [`Device`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeviceKind {
    /// An accelerator.
    Gpu,
    /// A network adapter.
    Nic,
}

/// Replaces each speed by the median of its class. Speeds within 10% of each other are of one class.
pub(crate) fn speed_classes(speeds: &[f64]) -> Vec<f64> {
    let mut sorted = speeds.to_vec();
    sorted.sort_by(f64::total_cmp);
    let classes: Vec<&[f64]> = sorted.chunk_by(|slower, faster| *faster <= 1.1 * slower).collect();
    let median = |class: &[f64]| class[class.len() / 2];
    speeds.iter().map(|speed| median(classes[classes.partition_point(|class| class[0] <= *speed) - 1])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn near_speeds_become_one_class() {
        assert_eq!(super::speed_classes(&[109.0, 200.0, 100.0, 111.0, 125.0]), [109.0, 200.0, 109.0, 109.0, 125.0]);
    }
}
