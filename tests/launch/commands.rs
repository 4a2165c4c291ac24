//! The commands, with shell scripts in place of launchers and the real kernel for binding.

use std::path::Path;

use serde_json::json;

use crate::stand_ins::{Folder, last_cpu, says};

#[test]
fn run_binds_and_passes_on_input_output_and_status() {
    let folder = Folder::new(json!({}));
    let mut run = folder.run_script("cat; grep Cpus_allowed_list /proc/self/status; exit 9");
    run.write_stdin("in\n").assert().code(9).stdout(format!("in\nCpus_allowed_list:\t{}\n", last_cpu()));
    folder.run_script("kill -USR1 $$").assert().code(128 + libc::SIGUSR1);
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn run_passes_on_signals() {
    let folder = Folder::new(json!({}));
    folder
        .run_script("trap 'exit 42' TERM; kill -TERM $PPID; for i in $(seq 600); do sleep 0.1; done")
        .assert()
        .code(42);
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn a_signal_ends_what_a_script_started() {
    let folder = Folder::new(json!({}));
    folder.run_script("sleep 60 >/dev/null 2>&1 & echo $! >orphan; kill -TERM $PPID; wait").assert().code(143);
    let orphan = std::fs::read_to_string(folder.0.path().join("orphan")).unwrap();
    assert!(!Path::new("/proc").join(orphan.trim()).exists());
}

#[test]
fn run_exports_only_granted_gpus() {
    let folder = Folder::new(json!({"gpus": [1]}));
    let run = |granted| folder.run_script("echo $CUDA_VISIBLE_DEVICES").env("CUDA_VISIBLE_DEVICES", granted).assert();
    folder.run_script("echo $CUDA_VISIBLE_DEVICES $HIP_VISIBLE_DEVICES").assert().stdout("1 1\n");
    run("1,3").stdout("1\n");
    run("GPU-a,GPU-b").stdout("GPU-b\n");
    says(run("2,3").code(2), "rank 0 is planned on GPUs 1, but CUDA_VISIBLE_DEVICES grants \"2,3\"");
}

#[test]
fn run_refuses_before_it_starts_anything() {
    let folder = Folder::new(json!({}));
    says(folder.run_script("true").env("OMP_NUM_THREADS", "2,1").assert().code(2), "rank 0 is planned on 1 CPU;");
    folder.run_script("true").env("OMP_NUM_THREADS", "1").assert().success();
    says(folder.rhomap("run plan.json -- a : b").assert().code(2), "the argument `:`");
    says(folder.rhomap("run plan.json --launcher cray -- a").assert().code(2), "the slurm format can");
    says(folder.rhomap("run plan.json -- a").env("PATH", "/nowhere").assert().code(2), "no known mpirun");
    let mut other = folder.rhomap("run plan.json --launcher openmpi5 -- a");
    says(other.env("PATH", folder.0.path()).assert().code(2), "mpirun on the PATH is of Open MPI 4");
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn a_dry_run_prints_a_command_whose_files_stay() {
    let folder = Folder::new(json!({}));
    let dry_run = || folder.rhomap("run plan.json --dry-run -- touch started").assert().success().get_output().clone();
    let line = String::from_utf8(dry_run().stdout).unwrap();
    let file = line.strip_prefix("mpirun -np 1 --rankfile ").unwrap().split(' ').next().unwrap();
    assert_eq!(std::fs::read_to_string(folder.0.path().join(file)).unwrap(), "rank 0=localhost slot=0\n");
    assert!(line.ends_with(" -- touch started\n") && !folder.0.path().join("started").exists());
    assert_eq!((dry_run().stdout, folder.leftovers()), (line.into_bytes(), 1));
}

#[test]
fn verify_fails_on_a_difference() {
    says(Folder::new(json!({})).rhomap("verify plan.json --launcher slurm").assert().success(), "1 rank as planned");
    let folder = Folder::new(json!({"cpus": [9999]}));
    says(folder.rhomap("verify plan.json").assert().code(1), "but planned on 9999");
    says(folder.rhomap("verify plan.json --launcher slurm").assert().code(1), "the job holds only");
    let mut silent = folder.rhomap("verify plan.json --launcher slurm --launcher-program true");
    says(silent.assert().code(1), "rank 0 did not report");
}

#[test]
fn a_refused_format_leaves_the_old_file() {
    let folder = Folder::new(json!({}));
    folder.write("m.toml", "[[nodes]]\nhosts = \"a\"\nsockets = 1\ncores_per_socket = 2\n");
    folder.write("rf", "old");
    says(
        folder.rhomap("plan --pattern ring:4 --machine m.toml --format rankfile -o rf").assert().code(2),
        "--oversubscribe",
    );
    assert_eq!(std::fs::read_to_string(folder.0.path().join("rf")).unwrap(), "old");
    let mut allowed = folder.rhomap("plan --pattern ring:4 --machine m.toml --format rankfile -o rf --oversubscribe");
    says(allowed.assert().success(), "mpirun -np 4 --rankfile rf --oversubscribe ./app");
}

#[test]
fn capture_says_why_it_has_no_traffic() {
    let folder = Folder::new(json!({}));
    let capture = |script: &str| folder.rhomap("capture -o t.csv -- sh -c").arg(script).assert();
    says(capture("echo hello").code(2).stdout("hello\n"), "nothing was recorded");
    says(capture("exit 3").code(3), "the command failed with status 3");
    let lone =
        "printf '# POINT TO POINT\\nE\\t0\\t1\\t8 bytes\\t1 msgs sent\\n' >$OMPI_MCA_pml_monitoring_filename.0.prof";
    says(capture(lone).code(2), "the profile of rank 1 is missing");
    says(folder.rhomap("capture -o t.csv -- true --mca pml ucx").assert().code(2), "`--mca pml`");
    says(folder.rhomap("capture -o no/t.csv -- touch t.csv").assert().code(2), "no/t.csv");
    assert!(!Path::exists(&folder.0.path().join("t.csv")) && folder.leftovers() == 0);
}
