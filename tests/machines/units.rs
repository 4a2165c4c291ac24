use rhomap::formats::units::Dimension::{Bandwidth, Bytes, Power, Time};

#[test]
fn reads_the_usual_spellings() {
    let cases = [
        (Bandwidth, "100 Gbit/s", 12.5e9),
        (Bandwidth, "100Gbps", 12.5e9),
        (Bandwidth, "100 Gb/s", 12.5e9),
        (Bandwidth, "12.5 GB/s", 12.5e9),
        (Bandwidth, "1e9 B/s", 1e9),
        (Bandwidth, "1 GiB/s", 1073741824.0),
        (Time, "1.5 us", 1.5e-6),
        (Time, " 1.5µs ", 1.5e-6),
        (Time, "2 h", 7200.0),
        (Bytes, "64 GiB", 68719476736.0),
        (Bytes, "64gb", 64e9),
        (Power, "1.2 kW", 1200.0),
    ];
    for (dimension, text, value) in cases {
        assert!((dimension.parse("key", text).unwrap() / value - 1.0).abs() < 1e-12, "{text}");
    }
}

#[test]
fn a_missing_wrong_or_unclear_unit_is_an_error_that_names_the_key() {
    let bandwidths = ["100", "100 us", "100 GB", "100 gb/s", "0 Gbit/s", "-1 Gbit/s", "nan Gbit/s", "inf B/s", "fast"];
    let others = [(Time, "1,5 us"), (Time, "3 GB"), (Bytes, "64 G"), (Bytes, "64 Gbit"), (Power, "5 mW")];
    for (dimension, text) in bandwidths.map(|text| (Bandwidth, text)).into_iter().chain(others) {
        assert!(dimension.parse("the_key", text).unwrap_err().to_string().starts_with("the_key is"), "{text}");
    }
}
