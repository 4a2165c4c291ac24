//! This host's cores in hwloc's logical order, for plans whose OS CPU numbers were assumed.
//!
//! Every rank asks as it starts, on hosts that may lack lstopo, so the order is worked out from sysfs.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::affinity;
use crate::formats::hostlist::expand_numbers;
use crate::formats::machine::{self, MachineFormat, ReadOptions};
use crate::{Error, Result};

const SYSFS: &str = "/sys/devices/system/cpu";

/// The OS CPUs of each core of the host.
pub(super) fn all() -> Result<Vec<Vec<u32>>> {
    // A site that sets this has told its launchers to believe the file.
    let Some(xml) = std::env::var_os("HWLOC_XMLFILE").filter(|path| !path.is_empty()) else {
        return from_sysfs(Path::new(SYSFS));
    };
    let options = ReadOptions { format: Some(MachineFormat::Hwloc), ..ReadOptions::default() };
    let machine = machine::read(Path::new(&xml), &options)?.machine;
    Ok(machine.hosts()[0].shape.slots.iter().sorted_by_key(|slot| slot.core).map(|slot| slot.cpus.clone()).collect())
}

/// As [`all`], but only what the cgroup allows, which is how Open MPI counts. An affinity mask does not renumber.
pub(super) fn allowed() -> Result<Vec<Vec<u32>>> {
    let mut cores = all()?;
    let before = affinity::get()?;
    let allowed = affinity::set(&cores.concat()).and_then(|()| affinity::get());
    let allowed = affinity::set(&before).and(allowed)?;
    cores.iter_mut().for_each(|cpus| cpus.retain(|cpu| allowed.binary_search(cpu).is_ok()));
    cores.retain(|cpus| !cpus.is_empty());
    Ok(cores)
}

/// hwloc sorts the children of every object by their lowest CPU.
fn from_sysfs(root: &Path) -> Result<Vec<Vec<u32>>> {
    let mut cores = Vec::new();
    for cpu in read_list(&root.join("online"))? {
        let folder = root.join(format!("cpu{cpu}"));
        let threads = read_list(&folder.join("topology/thread_siblings_list"))?;
        if threads.first() == Some(&cpu) {
            let groups = group_files(&folder).filter_map(|file| read_list(&file).ok());
            let outermost_first = groups.filter(|cpus| cpus.contains(&cpu)).sorted_by_key(|cpus| Reverse(cpus.len()));
            cores.push((outermost_first.map(|cpus| cpus[0]).chain([cpu]).collect_vec(), threads));
        }
    }
    Ok(cores.into_iter().sorted().map(|(_, threads)| threads).collect())
}

/// The files that list the CPUs of a CPU's package, die, cluster, caches and NUMA node. Not all of them exist.
fn group_files(cpu: &Path) -> impl Iterator<Item = PathBuf> {
    let inside = |folder: PathBuf, prefix: &'static str, file: &'static str| {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let wanted = entries.filter(move |entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
        wanted.map(move |entry| entry.path().join(file))
    };
    let levels = ["core_siblings_list", "die_cpus_list", "cluster_cpus_list"].map(|it| cpu.join("topology").join(it));
    let caches = inside(cpu.join("cache"), "index", "shared_cpu_list");
    levels.into_iter().chain(caches).chain(inside(cpu.into(), "node", "cpulist"))
}

fn read_list(file: &Path) -> Result<Vec<u32>> {
    expand_numbers(std::fs::read_to_string(file).map_err(|error| Error::io(file.display(), error))?.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the CPUs of one group the same number.
    type Grouping = fn(u32) -> u32;

    /// The cores of 16 CPUs, each of which has these files.
    fn cores_of(groups: &[(&str, Grouping)]) -> Vec<Vec<u32>> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("online"), "0-15\n").unwrap();
        for (cpu, (file, group)) in (0..16).cartesian_product(groups) {
            let path = root.path().join(format!("cpu{cpu}/{file}"));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, (0..16).filter(|&other| group(other) == group(cpu)).join(",") + "\n").unwrap();
        }
        from_sysfs(root.path()).unwrap()
    }

    #[test]
    fn interleaved_packages_are_counted_one_after_the_other() {
        let cores = cores_of(&[
            ("topology/thread_siblings_list", |cpu| cpu % 8),
            ("topology/core_siblings_list", |cpu| cpu % 2),
        ]);
        assert_eq!(cores, [[0, 8], [2, 10], [4, 12], [6, 14], [1, 9], [3, 11], [5, 13], [7, 15]]);
    }

    #[test]
    fn numa_nodes_and_caches_order_the_cores_of_a_package() {
        let cores = cores_of(&[
            ("topology/thread_siblings_list", |cpu| cpu % 8),
            ("topology/core_siblings_list", |_| 0),
            ("cache/index3/shared_cpu_list", |cpu| cpu % 4),
            ("node0/cpulist", |cpu| cpu % 2),
        ]);
        assert_eq!(cores.iter().map(|cpus| cpus[0]).collect_vec(), [0, 4, 2, 6, 1, 5, 3, 7]);
    }
}
