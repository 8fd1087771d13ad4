// The collector, its references and its sizing, on objects of hand-made classes.
#include <random>
#include <vector>

#include "runtime/heap/immovables.h"
#include "runtime/heap/sizing.h"
#include "runtime/heap/spaces.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/monitors.h"
#include "tests/runtime/small_heap.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

class Heap : public SmallHeap {
 public:
  Handle new_reference(ReferenceKind kind, Handle referent) {
    Handle reference = keep(try_allocate_instance(thread, make_class(Type::kVoid, kind)));
    reference->store_ref(kReferent, referent.get());
    return reference;
  }

  // Returns how many nodes fitted.
  size_t fill_heap() {
    HandleScope scope(thread);
    Handle list = scope.keep(nullptr);
    size_t count = 0;
    for (Object* node = nullptr; (node = new_node(thread)) != nullptr; ++count) {
      node->store_ref(kLeft, list.get());
      list.set(node);
    }
    return count;
  }

  static std::vector<Object*> pending() {
    std::vector<Object*> all;
    for (Object* next = take_pending_references(); next != nullptr; next = next->load_ref(kRight)) all.push_back(next);
    return all;
  }
};

TEST_F(Heap, AnObjectIsPromotedWhenItSurvivesTwice) {
  Handle node = keep(new_node(thread, 7));
  collect_young();
  EXPECT_TRUE(is_young(node.get()));
  collect_young();
  EXPECT_FALSE(is_young(node.get()));
  EXPECT_EQ(number_of(node.get()), 7);
}

TEST_F(Heap, ARandomGraphMatchesItsModelThroughCollections) {
  constexpr int32_t kRoots = 5000;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, to repeat
  Handle roots = keep(try_allocate_array(thread, *references_class, kRoots));
  // By number, the number of each node's left child. Zero is null.
  std::vector<int32_t> left_of{0};
  auto any_root = [&] { return static_cast<int32_t>(random() % kRoots); };
  auto number_or_zero = [](Object* node) { return node != nullptr ? number_of(node) : 0; };
  for (int step = 1; step <= 200'000; ++step) {
    try_allocate_array(thread, *bytes_class, static_cast<int32_t>(random() % 1000));
    Object* node = new_node(thread, step);
    left_of.push_back(0);
    roots.array()->set(any_root(), node);
    Object* child = roots.array()->get(any_root());
    if (Object* parent = roots.array()->get(any_root())) {
      parent->store_ref(kLeft, child);
      left_of[number_of(parent)] = number_or_zero(child);
    }
    if (step % 45'000 == 0) java_heap.collect_all(thread);
  }
  for (int32_t i = 0; i < kRoots; ++i) {
    Object* node = roots.array()->get(i);
    for (int depth = 0; node != nullptr && depth < 20; ++depth, node = node->load_ref(kLeft)) {
      ASSERT_EQ(number_or_zero(node->load_ref(kLeft)), left_of[number_of(node)]);
    }
  }
}

TEST_F(Heap, AStaticFieldFollowsItsObjectAndTheMirrorStays) {
  static constexpr std::array<uint32_t, 1> kStatics{2000};
  Class& klass = make_class(Type::kVoid);
  klass.static_reference_offsets = kStatics;
  Class& class_class = make_class(Type::kVoid);
  class_class.reference_offsets = {};
  Object* mirror = allocate_mirror(class_class, klass, 2004);
  mirror->store_ref(kStatics[0], new_node(thread, 9));
  collect_young();
  collect_young();
  java_heap.collect_all(thread);
  EXPECT_EQ(klass.mirror, mirror);
  EXPECT_EQ(number_of(mirror->load_ref(kStatics[0])), 9);
}

TEST_F(Heap, LargeArraysComeZeroed) {
  constexpr int32_t kLength = 9 << 20;
  for (int round = 0; round < 8; ++round) {
    Array* array = try_allocate_array(thread, *bytes_class, kLength);
    ASSERT_NE(array, nullptr);
    for (int32_t i = 0; i < kLength; i += 61) ASSERT_EQ(array->data<uint8_t>()[i]++, 0);
  }
}

TEST_F(Heap, NearlyAllOfItCanBeFilledAgainAndAgain) {
  for (int round = 0; round < 2; ++round) {
    size_t bytes = fill_heap() * node_class->instance_size;
    EXPECT_GT(bytes, kSmallHeapBytes * 95 / 100);
    EXPECT_LE(bytes, kSmallHeapBytes);
  }
  EXPECT_EQ(try_allocate_array(thread, *references_class, INT32_MAX), nullptr);
}

TEST_F(Heap, AHashOutlivesMovingLockingAndDeflation) {
  Handle node = keep(new_node(thread));
  enter_monitor(thread, node.get());
  int32_t hash = identity_hash(thread, node.get());
  collect_young();
  EXPECT_TRUE(exit_monitor(thread, node.get()));
  java_heap.collect_all(thread);
  EXPECT_EQ(node->lock_word & kLockTagMask, kHashedTag);
  EXPECT_EQ(identity_hash(thread, node.get()), hash);
}

TEST_F(Heap, AWeakReferenceFollowsItsReferentThenLetsGo) {
  Handle referent = keep(new_node(thread));
  Handle weak = new_reference(ReferenceKind::kWeak, referent);
  Ref* global = new_weak_global(referent.get());
  collect_young();
  EXPECT_EQ(weak->load_ref(kReferent), referent.get());
  EXPECT_EQ(*global, referent.get());
  referent.set(nullptr);
  collect_young();
  EXPECT_EQ(weak->load_ref(kReferent), nullptr);
  EXPECT_EQ(*global, nullptr);
  EXPECT_EQ(pending(), std::vector{weak.get()});
  release_global(global);
}

TEST_F(Heap, ASoftReferenceLetsGoOnlyWhenTheHeapIsFull) {
  Handle referent = keep(new_node(thread, 3));
  Handle soft = new_reference(ReferenceKind::kSoft, referent);
  referent.set(nullptr);
  java_heap.collect_all(thread);
  EXPECT_EQ(number_of(soft->load_ref(kReferent)), 3);
  fill_heap();
  EXPECT_EQ(soft->load_ref(kReferent), nullptr);
}

TEST_F(Heap, WeakComesBeforeFinalizationAndPhantomAfter) {
  Handle referent = keep(new_node(thread, 5));
  Handle phantom = new_reference(ReferenceKind::kPhantom, referent);
  Handle finalizer = new_reference(ReferenceKind::kFinal, referent);
  Handle weak = new_reference(ReferenceKind::kWeak, referent);
  referent.set(nullptr);
  java_heap.collect_all(thread);
  EXPECT_EQ(pending(), (std::vector{finalizer.get(), weak.get()}));
  java_heap.collect_all(thread);
  EXPECT_FALSE(has_pending_references());
  EXPECT_EQ(number_of(finalizer->load_ref(kReferent)), 5);
  finalizer->store_ref(kReferent, nullptr);
  java_heap.collect_all(thread);
  EXPECT_EQ(pending(), std::vector{phantom.get()});
}

TEST(Sizing, EdenGrowsWhileCollectingIsDearAndShrinksWhenItIsCheap) {
  Sizing sizing(1024 * kMiB, 0);
  size_t first = sizing.eden_bytes();
  sizing.resize_eden({0, 10'000'000, 20'000'000, 0.0});
  EXPECT_EQ(sizing.eden_bytes(), first);
  sizing.resize_eden({0, 10'000'000, 20'000'000, 0.9});
  EXPECT_GT(sizing.eden_bytes(), first);
  for (int i = 0; i < 100; ++i) sizing.resize_eden({0, 1000, 1'000'000'000, 1.0});
  EXPECT_EQ(sizing.eden_bytes(), first);
}

TEST(Sizing, EdenGrowsWhileThreadsAreSlowToStop) {
  Sizing sizing(1024 * kMiB, 0);
  for (int i = 0; i < 100; ++i) sizing.resize_eden({20'000'000, 10'000, 1'000'000, 1.0});
  EXPECT_EQ(sizing.eden_bytes(), kLargestEden);
}

TEST(Sizing, EdenShrinksWhenWhatSurvivesMakesPausesLong) {
  Sizing sizing(1024 * kMiB, 0);
  auto settle = [&](int64_t nanos_per_byte) {
    for (int i = 0; i < 200; ++i)
      sizing.resize_eden({0, nanos_per_byte * static_cast<int64_t>(sizing.eden_bytes()), 1000, 0.5});
    return sizing.eden_bytes();
  };
  EXPECT_EQ(settle(1), 64 * kMiB);
  EXPECT_EQ(settle(4), 16 * kMiB);
}

TEST(Sizing, SurvivorsThatLastArePromotedAtOnce) {
  Sizing sizing(1024 * kMiB, 0);
  sizing.resize_eden({0, 1000, 100'000, 0.5, 0.95});
  EXPECT_EQ(sizing.survivor_bytes(), 64 * kKiB);
  sizing.resize_eden({0, 1000, 100'000, 0.5, 0.2});
  EXPECT_EQ(sizing.survivor_bytes(), kMiB);
}

TEST(Sizing, AMarkingBeginsEarlierIfMoreWasPromotedDuringTheLast) {
  Sizing sizing(1024 * kMiB, 0);
  sizing.resize_old(100 * kMiB, 0);
  EXPECT_EQ(sizing.marking_limit(), 175 * kMiB);
  sizing.resize_old(100 * kMiB, 60 * kMiB);
  EXPECT_EQ(sizing.marking_limit(), 140 * kMiB);
}

TEST(Sizing, TheOldSpaceFollowsTheLiveData) {
  Sizing sizing(1024 * kMiB, 0);
  sizing.resize_old(100 * kMiB);
  EXPECT_EQ(sizing.old_limit(), 200 * kMiB);
  sizing.resize_old(1000 * kMiB);
  EXPECT_EQ(sizing.old_limit(), 1018 * kMiB);
  sizing.resize_old(0);
  EXPECT_LE(sizing.old_limit(), 32 * kMiB);
}

}  // namespace
}  // namespace demi
