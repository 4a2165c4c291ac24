//! Reading rankfiles. The expected cores are those that Open MPI binds to.

use rhomap::formats::launcher::Launcher;
use rhomap::formats::{Source, placement};
use rhomap::{Placement, Result};

use crate::support::*;

fn read(tasks: usize, text: &str) -> Result<Placement> {
    placement::parse(&Source::new("rf", text), &ring(tasks), &alike(&["n1", "n2.example.org"], &node_x()))
}

#[test]
fn every_form_of_slot_list_is_understood() {
    let forms: [(&str, &[u32]); 6] =
        [("1", &[1]), ("2-3", &[2, 3]), ("4,7", &[4, 7]), ("1:2", &[6]), ("1:*", &[4, 5, 6, 7]), ("0:1;1:1", &[1, 5])];
    for (list, slots) in forms {
        assert_eq!(read(1, &format!("rank 0=n1 slot={list}")).unwrap().slots_of(0).collect::<Vec<_>>(), slots);
    }
}

#[test]
fn files_as_people_write_them_are_read() {
    let text =
        "\u{feff}# mine\r\n\r\nRANK 2 = N1.example.org\tSLOTS = 3 # last\r\nrank 0=+n1 slot=1\r\nrank 1=me@n2 slot=0";
    assert_eq!(read(3, text).unwrap().slots, [9, 8, 3]);
}

#[test]
fn faults_are_named_with_their_line() {
    for (second, reason) in [
        ("rank 0=n1 slot=1", "rf:2: rank 0 is listed twice"),
        ("rank 2=n1 slot=1", "rf:2: rank 1 is missing"),
        ("rank 1=n1", "rf:2: expected `rank N=HOST slot=CORES`"),
        ("rank 1=n1 slot=0:5", "rf:2: package 0 has no core 5"),
        ("rank 1=n1 slot=1:1:1", "rf:2: \"1:1:1\" names a hardware thread"),
        ("rank 1=n1 slot=0-999999999999", "rf:2: "),
        ("rank 1=n1 slot=", "rf:2: "),
        ("rank 1=n1 slot=8", "task 1 is on core 8 of \"n1\", which is not there"),
        ("rank 1=n2.other.org slot=0", "host \"n2.other.org\", which the machine does not have"),
        ("", "the placement has 1 tasks, but the job has 2"),
    ] {
        assert_refused(read(2, &format!("rank 0=n1 slot=0\n{second}\n")), reason);
    }
}

#[test]
fn what_we_write_is_read_back() {
    for shape in [node_x(), node_x().with_thread_slots(2)] {
        let (machine, placed) = (alike(&["a", "b"], &shape), wide(&[&[9, 10, 11], &[1], &[2, 5]]));
        let file = written(Launcher::OpenMpi4, &stored(&machine, placed.clone())).unwrap().0;
        assert_eq!(placement::parse(&Source::new("rf", file), &ring(3), &machine).unwrap(), placed);
    }
}
