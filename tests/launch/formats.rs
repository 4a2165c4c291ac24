//! What each launcher is given, and what it is refused.

use std::process::Command;

use rhomap::Machine;
use rhomap::formats::launcher::Launcher::{self, *};
use rhomap::formats::launcher::{Binding, Ranks, Setup};
use rhomap::machine::{Host, HostShape};
use strum::VariantNames;

use crate::support::*;

fn all() -> impl Iterator<Item = Launcher> {
    Launcher::VARIANTS.iter().map(|name| name.parse().unwrap())
}

#[test]
fn each_launcher_gets_its_own_numbering() {
    let plan = stored(&alike(&["x"], &node_x()), vec![4]);
    assert_eq!(written(OpenMpi4, &plan).unwrap().0, "rank 0=x slot=4\n");
    assert_eq!(written(Hydra, &plan).unwrap().0, "x:1 binding=user:1+9\n");
    assert_eq!(written(Slurm, &plan).unwrap().0, "x\n# rank=0 host=x cpus=1,9\n");
    assert!(written(Cray, &plan).unwrap().1.contains("--cpu-bind=mask_cpu:0x202 "));
    assert!(written(Flux, &plan).unwrap().1.contains("cpu-affinity=map:1,9 "));
}

#[test]
fn assumed_cpu_numbers_reach_no_launcher() {
    let plan = stored(&alike(&["a"], &HostShape::uniform(2, 4, 1.0)), vec![4]);
    for launcher in [Hydra, Slurm, Intel, Flux] {
        let (file, command) = written(launcher, &plan).unwrap();
        assert!(file.ends_with("\n# rank=0 host=a cores=4\n") && !file.contains("binding"), "{file}");
        assert!(command.ends_with(&format!("rhomap bind --rank-from {} f -- app", launcher.rank_variable())));
    }
    assert_refused(written(Cray, &plan), "without the hosts' OS CPU numbers");
}

#[test]
fn hosts_that_grant_other_cpus_get_their_own_lists() {
    let hosts = vec![Host::new("a", shape(&[&[0], &[1]])), Host::new("b", shape(&[&[2], &[3]]))];
    let plan = stored(&Machine::flat(hosts).unwrap(), vec![0, 1, 2, 3]);
    assert_eq!(written(Hydra, &plan).unwrap().0, "a:2 binding=user:0,1\nb:2 binding=user:2,3\n");
    assert!(written(Slurm, &plan).unwrap().0.ends_with("host=b cpus=2\n# rank=3 host=b cpus=3\n"));
    assert!(!written(Flux, &plan).unwrap().1.contains("cpu-affinity=map"));
    assert_refused(written(Cray, &plan), "one map_cpu list serves all hosts, but a and b need different");
}

#[test]
fn hosts_keep_their_own_shapes() {
    let hosts = [("a", 2), ("b", 4), ("c", 2)].map(|(name, cores)| Host::new(name, HostShape::uniform(1, cores, 1.0)));
    let machine = Machine::flat(hosts.into()).unwrap();
    let plan = rhomap::plan(&ring(8).into(), &machine, &Default::default()).unwrap();
    let plan = stored(&machine, plan.placement);
    assert!(written(Hydra, &plan).unwrap().0.starts_with("a:2\nb:4\nc:2\n"));
    assert_refused(written(Cray, &plan), "a has 2 ranks and b 4");
}

#[test]
fn hydra_lines_follow_slurms_order_of_hosts() {
    let plan = stored(&alike(&["n10", "n2", "m1"], &shape(&[&[0]])), vec![0, 1, 2]);
    let (file, command) = written(Hydra, &plan).unwrap();
    assert_eq!(file, "m1:1 binding=user:0\nn2:1 binding=user:0\nn10:1 binding=user:0\n");
    assert_eq!(command, "mpiexec -f f -n 3 -rankmap 2,1,0 app");
    let mut setup = Setup::new("f");
    setup.allocation = ["n2", "idle", "n10", "m1"].map(String::from).into();
    assert!(written_with(Hydra, &plan, &setup).unwrap().1.contains("-rankmap 1,0,2 "));
}

#[test]
fn a_long_rank_map_is_shortened_or_refused() {
    let machine = alike(&["a", "b"], &HostShape::uniform(1, 40_000, 1.0));
    let blocks = stored(&machine, (0..80_000).collect::<Vec<_>>());
    assert!(written(Hydra, &blocks).unwrap().1.contains("-rankmap '(vector,(0,2,40000))' "));
    let scattered = (0..80_000).map(|rank| rank / 2 + (rank + rank / 2) % 2 * 40_000).collect::<Vec<_>>();
    assert_refused(written(Hydra, &stored(&machine, scattered)), "Linux allows");
}

#[test]
fn cray_lists_ranks_by_slot() {
    let (file, command) = written(Cray, &stored(&alike(&["a", "b"], &node_x()), vec![9, 0, 1, 8])).unwrap();
    assert_eq!(file, "1,2\n3,0\n");
    assert!(command.starts_with("MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=f srun --nodes=2 --ntasks=4"));
}

#[test]
fn slot_lists_are_flat_ranges_that_open_mpi_can_hold() {
    let machine = alike(&["a"], &HostShape::uniform(2, 32, 1.0));
    let file = |slots: Vec<u32>| written(OpenMpi5, &stored(&machine, wide(&[&slots]))).map(|written| written.0);
    assert_eq!(file((16..48).rev().collect()).unwrap(), "rank 0=a slot=16-47\n");
    assert_refused(file((0..64).step_by(2).collect()), "reads only 63 characters");
}

#[test]
fn thread_slots_are_counted_as_logical_threads() {
    let hybrid = shape(&[&[0, 4], &[1, 5], &[2], &[3]]).with_thread_slots(2);
    let plan = stored(&alike(&["a"], &hybrid), vec![1, 2, 5]);
    let (file, command) = written(OpenMpi4, &plan).unwrap();
    assert_eq!(file, "rank 0=a slot=1\nrank 1=a slot=2\nrank 2=a slot=5\n");
    assert!(command.contains("--use-hwthread-cpus"));
    assert_eq!(written(Hydra, &plan).unwrap().0, "a:3 binding=user:4,1,3\n");
}

#[test]
fn shared_cores_need_permission() {
    let plan = stored(&alike(&["a"], &node_x()), vec![1, 0, 1]);
    let mut setup = Setup::new("f");
    setup.oversubscribe = true;
    for launcher in all() {
        assert_refused(written(launcher, &plan), "ranks 0 and 2 share a core of a");
        assert!(written_with(launcher, &plan, &setup).is_ok());
    }
}

#[test]
fn host_names_never_become_syntax() {
    for name in ["a b", "a\nrank 1=b slot=0", "$(id)", "a;b", "-oProxyCommand=x", "+n0", "a:2", "a*2", "a#", "u@a", ""]
    {
        let plan = stored(&alike(&[name], &node_x()), vec![0]);
        all().for_each(|launcher| assert_refused(written(launcher, &plan), "would misread the host name"));
    }
    assert!(written(Slurm, &stored(&alike(&["10.0.0.1", "idle host"], &node_x()), vec![0])).is_ok());
}

#[test]
fn a_shell_takes_every_word_of_a_command_as_text() {
    let (plan, setup) = (stored(&alike(&["a"], &node_x()), vec![0]), Setup::new("my $(file)'\""));
    let mut command = Hydra.command(&Ranks::new(&plan, &setup).unwrap()).unwrap();
    command.program = "printf".into();
    command.options.insert(0, "[%s]".into());
    let output = Command::new("sh").arg("-c").arg(command.shell_line(&["`x`", "", "a\nb", "*"])).output().unwrap();
    assert_eq!(str::from_utf8(&output.stdout).unwrap(), "[-f][my $(file)'\"][-n][1][-rankmap][0][`x`][][a\nb][*]");
}

#[test]
fn open_mpi_is_not_told_a_path_that_it_would_misread() {
    let plan = stored(&alike(&["a"], &node_x()), vec![0]);
    let says =
        |launcher: Launcher, path| launcher.instructions(&Ranks::new(&plan, &Setup::new(path)).unwrap()).unwrap();
    assert!(says(OpenMpi4, "my-plan").contains("--rankfile my-plan "));
    assert!(says(OpenMpi5, "my-plan").contains("file=FILE "));
    assert!(says(OpenMpi4, "$(id)").contains("--rankfile FILE "));
}

#[test]
fn every_rank_finds_its_note() {
    let machine = alike(&["a", "long-name.example"], &HostShape::uniform(1, 150, 1.0));
    let mut placement = rhomap::Placement::from((0..300).rev().collect::<Vec<_>>());
    placement.gpus = (0..300).map(|rank| (0..rank % 3).collect()).collect();
    let (plan, setup, file) = (stored(&machine, placement), Setup::new("f"), tempfile::NamedTempFile::new().unwrap());
    let ranks = Ranks::new(&plan, &setup).unwrap();
    for content in [ranks.notes().unwrap(), OpenMpi4.file(&ranks).unwrap()] {
        std::fs::write(&file, content).unwrap();
        (0..300).for_each(|rank| assert_eq!(Binding::find(file.path(), rank).unwrap(), ranks.binding(rank)));
        assert_refused(Binding::find(file.path(), 300), "no binding for rank 300");
    }
}
