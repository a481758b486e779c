//! The cross-check against Golly, which needs `bgolly` on the PATH.

use super::column;
use crate::harness::Scratch;

#[test]
#[ignore = "needs bgolly on the PATH"]
fn golly_gives_the_same_cells_in_the_same_places() {
    let scratch = Scratch::new();
    scratch.ok("run acorn -g 77 -o later.rle");
    for start in [
        "r-pentomino -g 1103",
        "gosper-gun -g 2^100",
        "gosper-gun -g 1000001",
        "soup:9x9:6 -g 20 --rule W30",
        "soup:9x9:6 -g 20 --rule MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAABAA",
        "diehard -g 130",
        "glider -g 0",
        "later.rle --to 5206",
        "soup:64x64:1 -g 3000 --set -10^30,7 --set -10^30,8 --set -10^30,9",
        "soup:64x64:2 -g 512 --rule B36/S23",
        "soup:30x30:3 -g 100 --rule B2-a/S12",
        "soup:30x30:4 -g 100 --rule B2/S34H",
        "r-pentomino -g 300 --torus 100x37",
        "soup:20x20:5 -g 100 --rule B3/S23:K31*,20",
    ] {
        let words = format!("compare {start} --engines hashlife,stream,bgolly --json");
        let report = scratch.run(&words).json(0);
        assert_eq!(column(&report, "status"), ["agrees"; 3], "{start}");
    }
}
