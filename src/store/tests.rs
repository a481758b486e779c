use super::*;
use crate::error::Error;
use crate::leaf::LeafKind;

fn numbered_leaf(number: u32) -> Leaf {
    let mut leaf = Leaf::EMPTY;
    leaf.bit_rows_mut()[number as usize % 32] = number;
    leaf
}

/// A node over the leaves numbered `first` to `first + 3`.
pub(super) fn numbered_node(store: &mut Store, first: u32) -> Id {
    let quad = [0, 1, 2, 3].map(|i| store.add_leaf(&numbered_leaf(first + i)).unwrap());
    store.join(quad).unwrap()
}

#[test]
fn equal_squares_keep_one_id_while_the_store_grows() {
    let mut store = Store::new(&Limits::new(usize::MAX), LeafKind::Bits);
    let ids: Vec<_> = (1..20_000).map(|first| numbered_node(&mut store, first)).collect();
    let size = store.len();
    for (first, id) in (1..).zip(ids) {
        assert_eq!(numbered_node(&mut store, first), id);
        assert_eq!(store.leaf(store.children(id)[2]), &numbered_leaf(first + 2));
    }
    assert_eq!(store.len(), size);
    assert_eq!(store.add_leaf(&Leaf::EMPTY), Ok(Id::EMPTY));
    assert_eq!(store.join([Id::EMPTY; 4]), Ok(Id::EMPTY));
}

#[test]
fn racing_threads_agree_on_every_id() {
    let leaves: Vec<_> = (1..6000).map(numbered_leaf).collect();
    let mut store = Store::new(&Limits::new(usize::MAX), LeafKind::Bits);
    store.resize([1 << 13, 1 << 13, 16], false, None).unwrap();
    store.open();
    let shared = store.share();
    let barrier = std::sync::Barrier::new(16);
    let add_all = || {
        let (mut writer, mut leaf_ids, mut node_ids) = (shared.writer(), Vec::new(), Vec::new());
        for leaves in leaves.chunks(100) {
            barrier.wait();
            writer.add_leaves(leaves, &mut leaf_ids).unwrap();
        }
        let quads: Vec<Quad> = leaf_ids.windows(4).map(|ids| ids.try_into().unwrap()).collect();
        for quads in quads.chunks(100) {
            barrier.wait();
            writer.join_all(quads, &mut node_ids).unwrap();
        }
        node_ids
    };
    let answers = std::thread::scope(|scope| {
        [(); 16].map(|()| scope.spawn(add_all)).map(|thread| thread.join().unwrap())
    });

    assert!(answers.iter().all(|answer| *answer == answers[0]));
    for (first, &id) in (1..).zip(&answers[0]) {
        assert_eq!(numbered_node(&mut store, first), id);
    }
}

#[test]
fn a_collection_keeps_the_roots_and_as_many_results_as_the_budget_allows() {
    for (budget, survivors) in [(0, 5), (1 << 20, 10)] {
        let mut store = Store::new(&Limits::new(usize::MAX), LeafKind::Bits);
        let [_garbage, result, mut root] =
            [100, 200, 300].map(|first| numbered_node(&mut store, first));
        root.slot(&store).set(result);

        store.collect(&mut [&mut root], &[], budget, None);

        assert_eq!(store.len(), survivors);
        assert_eq!(numbered_node(&mut store, 300), root);
        let kept_result = root.slot(&store).get();
        assert_eq!(kept_result, (budget > 0).then(|| numbered_node(&mut store, 200)));
    }
}

#[test]
fn a_full_store_says_so_and_stays_within_its_limit() {
    const LIMIT: usize = 1 << 20;
    let mut store = Store::new(&Limits::new(LIMIT), LeafKind::Bits);
    let refusal = (1..).find_map(|number| store.add_leaf(&numbered_leaf(number)).err());
    assert!(matches!(refusal, Some(Error::OutOfMemory { .. })));
    assert!((LIMIT * 3 / 4..=LIMIT).contains(&store.peak_bytes()), "{}", store.peak_bytes());
}

#[test]
fn stores_share_a_budget_and_pay_only_for_what_they_fill() {
    let limits = Limits::new(8 << 20);
    let (mut first, mut second) =
        (Store::new(&limits, LeafKind::Bits), Store::new(&limits, LeafKind::Bits));
    (1..5000).for_each(|number| _ = first.add_leaf(&numbered_leaf(number)).unwrap());
    let filled = (1..).take_while(|&number| second.add_leaf(&numbered_leaf(number)).is_ok());
    assert!(filled.count() > 20_000);
    assert!(first.bytes() + second.bytes() <= limits.memory_limit());
    drop((first, second));
    assert_eq!(limits.memory_available(), limits.memory_limit());
}

/// No address space has room for this, so the system refuses at once.
#[test]
#[cfg(target_pointer_width = "64")]
fn a_refused_allocation_leaves_the_store_whole() {
    let mut store = Store::new(&Limits::new(usize::MAX), LeafKind::Bits);
    let ids: Vec<_> = (1..3000).map(|first| numbered_node(&mut store, first)).collect();
    let refusal = store.resize([1 << 50; 3], false, None).unwrap_err();
    assert!(matches!(refusal, Error::OutOfMemory { needed } if needed < 1 << 20), "{refusal}");
    assert!((1..).zip(ids).all(|(first, id)| numbered_node(&mut store, first) == id));
    (3000..20_000).for_each(|first| _ = numbered_node(&mut store, first));
}

#[test]
fn many_small_additions_up_to_the_limit_seldom_rebuild_the_indexes() {
    for limit in [700_000, 1_000_000, 1_500_000] {
        let mut store = Store::new(&Limits::new(limit), LeafKind::Bits);
        let (mut id, mut rebuilds) = (numbered_node(&mut store, 1), 0);
        loop {
            store.close();
            let before = store.capacities();
            let Ok(larger) = store.join([id; 4]) else { break };
            (id, rebuilds) = (larger, rebuilds + usize::from(store.capacities() != before));
        }
        assert!(store.content_bytes() > limit / 4 * 3, "{limit}: {}", store.content_bytes());
        assert!(rebuilds <= 12, "{limit}: {rebuilds}");
    }
}
