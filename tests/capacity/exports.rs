//! Shares of the work, and the files for SimGrid.

use std::process::Command;

use itertools::Itertools;
use rhomap::formats::{shares, simgrid};
use rhomap::{Machine, Placement};

use crate::support::{machine, nodes, output, two_leaves};

fn slow_and_fast() -> Machine {
    machine(&(nodes("slow", 2, "") + &nodes("fast", 2, "speed = 3")))
}

#[test]
fn shares_follow_speed_and_are_divided_on_a_shared_core() {
    let machine = slow_and_fast();
    assert_eq!(shares::write_list(&machine, &vec![0, 2, 1, 3].into()), b"0.125\n0.375\n0.125\n0.375\n");
    assert_eq!(shares::write_metis(&machine, &vec![2, 2, 0].into()), b"0 = 0.375\n1 = 0.375\n2 = 0.25\n");
}

#[test]
#[ignore = "needs METIS"]
fn gpmetis_divides_a_path_by_the_shares() {
    let folder = tempfile::tempdir().unwrap();
    let neighbours =
        |vertex: u32| [vertex - 1, vertex + 1].into_iter().filter(|other| (1..=800).contains(other)).join(" ");
    std::fs::write(folder.path().join("path"), format!("800 799\n{}\n", (1..=800).map(neighbours).join("\n"))).unwrap();
    std::fs::write(folder.path().join("shares"), shares::write_metis(&slow_and_fast(), &vec![0, 2, 1, 3].into()))
        .unwrap();
    let gpmetis = Command::new("gpmetis").args(["-tpwgts=shares", "path", "4"]).current_dir(&folder).output();
    assert!(gpmetis.unwrap().status.success());
    let parts = std::fs::read_to_string(folder.path().join("path.part.4")).unwrap();
    let sizes = parts.lines().counts();
    assert!(
        [("0", 100), ("1", 300), ("2", 100), ("3", 300)].iter().all(|(part, size)| sizes[part].abs_diff(*size) < 25)
    );
}

#[test]
fn a_platform_has_every_route_and_only_declared_links() {
    let xml = String::from_utf8(simgrid::write_platform(&two_leaves(4, "2 GB/s")).unwrap()).unwrap();
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(&xml, options).unwrap();
    let all = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
    assert_eq!((all("host").count(), all("route").count()), (4, 16));
    let across =
        all("route").find(|route| route.attribute("src") == Some("a1") && route.attribute("dst") == Some("b2"));
    let bandwidths = across.unwrap().children().map(|hop| {
        all("link").find(|link| link.attribute("id") == hop.attribute("id")).unwrap().attribute("bandwidth").unwrap()
    });
    assert_eq!(bandwidths.collect_vec(), ["1000000000Bps", "2000000000Bps", "2000000000Bps", "1000000000Bps"]);
}

#[test]
fn each_kind_of_core_is_a_host_of_its_own() {
    let mut hosts = slow_and_fast().hosts().to_vec();
    std::sync::Arc::make_mut(&mut hosts[0].shape).slots[1].speed = 2.0;
    let (machine, placement) = (Machine::flat(hosts).unwrap(), Placement::from(vec![3, 0, 1]));
    assert_eq!(simgrid::write_hosts(&machine, &placement).unwrap(), b"fast\nslow.kind1\nslow\n");
}

#[test]
fn names_that_could_steer_xml_or_a_shell_are_refused_or_replaced() {
    let error = simgrid::write_platform(&machine(&nodes("a$(b)", 1, ""))).unwrap_err();
    assert!(error.to_string().contains("a$(b)"), "{error}");
    let xml = simgrid::write_platform(&machine(&nodes("n[1-2]", 1, "switch = '\"><x'"))).unwrap();
    assert!(String::from_utf8(xml).unwrap().contains("NIC n1 to ___x"));
}

#[test]
fn the_command_writes_them() {
    let plan =
        |format| output(&["plan", "--pattern", "ring:4", "--machine", "topologies/mixed-tree.toml", "-f", format]);
    assert_eq!(plan("shares"), "0.25\n".repeat(4));
    assert_eq!(plan("simgrid-hosts"), "new1\n".repeat(4));
    assert!(plan("shares-metis").starts_with("0 = 0.25\n") && plan("simgrid").ends_with("</platform>\n"));
}
