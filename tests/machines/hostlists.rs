use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rhomap::formats::hostlist::{compress, expand};

const LISTS: [(&str, &str); 8] = [
    ("n[08-11]", "n08 n09 n10 n11"),
    ("a,b[1,3-4],c", "a b1 b3 b4 c"),
    ("n[098-101]", "n098 n099 n100 n101"),
    ("n[01-3]", "n01 n02 n03"),
    ("n[9-10,007]", "n9 n10 n007"),
    ("r[1-2]n[01-02]", "r1n01 r1n02 r2n01 r2n02"),
    ("c09,c010", "c09 c010"),
    ("n[1-2],n2", "n1 n2 n2"),
];

#[test]
fn keeps_padding_order_and_repeats() {
    for (list, names) in LISTS.into_iter().chain([("n[1-2]-ib, x", "n1-ib n2-ib x")]) {
        assert_eq!(expand(list).unwrap().join(" "), names);
    }
}

#[test]
fn refuses_broken_and_huge_lists() {
    let huge = ["n[1-999999999999]", "n[0-18446744073709551615]", "a[1-9999]b[1-9999]", &"n".repeat(300)];
    for list in ["n[3-1]", "n[]", "n[a-c]", "n[1-2", "n1]", "n[[1]]", "n[1,,2]", "a b", "a\nb"].into_iter().chain(huge)
    {
        assert!(expand(list).is_err(), "{list}");
    }
}

#[test]
fn compresses_runs() {
    assert_eq!(compress(["n08", "n09", "n10", "n12", "login", "n9", "n10"]), "n[08-10,12],login,n[9-10]");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn expanding_undoes_compressing(names in prop::collection::vec("(n|r1n|)[019]{1,3}|login", 0..40)) {
        prop_assert_eq!(expand(&compress(&names)).unwrap(), names);
    }
}

#[test]
#[ignore = "needs scontrol"]
fn agrees_with_scontrol() {
    let folder = tempfile::tempdir().unwrap();
    let configuration = folder.path().join("slurm.conf");
    // `show hostnames` wants a configuration, but asks no controller.
    std::fs::write(&configuration, "ClusterName=test\nSlurmctldHost=localhost\n").unwrap();
    let scattered = compress((0..300).filter(|n| n * n % 7 < 3).map(|n| format!("rack{}-n{:02}", n / 120, n % 120)));
    for list in LISTS.map(|case| case.0).into_iter().chain([scattered.as_str()]) {
        let mut scontrol = Command::new("scontrol");
        let shown = crate::stdout_of(scontrol.args(["show", "hostnames", list]).env("SLURM_CONF", &configuration));
        assert_eq!(expand(list).unwrap(), shown.lines().collect::<Vec<_>>());
    }
}
