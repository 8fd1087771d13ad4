// The steps of the collector, taken one by one, so that a test can act between any two. The heap is checked after each.
#include "runtime/heap/generations.h"

#include <cstring>
#include <functional>
#include <future>
#include <optional>
#include <semaphore>
#include <thread>
#include <vector>

#include "runtime/base/machine.h"
#include "runtime/heap/immovables.h"
#include "tests/runtime/small_heap.h"

namespace demi {
namespace {

class Steps : public testing::Test {
 public:
  static void SetUpTestSuite() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    tunables::check_heap = 1;
    tunables::bytes_per_gc_thread = 16 * kKiB;
    machine_options.processors = 4;
    reference_layout = {.referent = kReferent, .next = kLeft, .discovered = kRight};
    heap();
  }

  ~Steps() override {
    thread.handles_top = thread.details->handles;
    take_pending_references();
    compact();
    detach_current_thread(thread);
  }

  static Generations& heap() {
    static Sizing sizing(256 * kMiB, 0);
    static Generations only(sizing, /*is_stressed=*/false);
    return only;
  }

  Handle keep(Object* object) { return new_handle(thread, object); }

  Object* make(Class& klass, size_t bytes) {
    Region stale = heap().take(thread, bytes);
    DEMI_CHECK(stale.begin != 0);
    std::memset(at_address<void>(stale.begin), 0, stale.size());
    object_at(stale.begin)->klass = &klass;
    return object_at(stale.begin);
  }
  Object* new_node(int32_t number) {
    Object* node = make(node_class, node_class.instance_size);
    node->at<int32_t>(kNumber) = number;
    return node;
  }
  Handle new_array(int32_t length) {
    Handle array = keep(make(array_class, array_size(Type::kRef, length)));
    array.array()->length = length;
    return array;
  }
  // Each has its index as its number.
  Handle old_nodes(int32_t count) {
    Handle nodes = new_array(count);
    for (int32_t i = 0; i < count; ++i) nodes.array()->set(i, new_node(i));
    promote();
    return nodes;
  }

  template <typename Step>
  void pause(size_t survivor_capacity, Step step) {
    StoppedWorld stopped(thread);
    drop_buffer(thread);
    heap().collect_young(survivor_capacity);
    step();
    heap().check();
    heap().open_eden();
  }
  void collect_young() {
    pause(kMiB, [] {});
  }
  void promote() {
    pause(0, [] {});
  }
  void compact() {
    pause(0, [] { heap().compact_old(false); });
  }
  // Leaves nothing but the last pause to do.
  void mark_meanwhile() {
    pause(0, [] {
      heap().begin_marking();
      heap().marking()->visit_more_threads(kNever);
    });
    std::promise<void> done;
    heap().marking()->go_on(1, [&] { done.set_value(); });
    done.get_future().wait();
    heap().marking()->halt();
  }
  void end_marking() {
    pause(0, [] {
      if (heap().marking() == nullptr) heap().begin_marking();
      ASSERT_TRUE(heap().try_to_end_marking(kNever));
    });
  }

  // Stores an object that the markers have not seen into one that they have finished with.
  template <typename Store>
  void hide_from_markers(Store store) {
    Handle holder = keep(new_node(1));
    Handle hidden = keep(new_node(2));
    promote();
    Object* unseen = hidden.get();
    hidden.set(nullptr);
    mark_meanwhile();
    store(holder->at<Ref>(kLeft), unseen);
    collect_young();
    end_marking();
    EXPECT_EQ(SmallHeap::number_of(holder->load_ref(kLeft)), 2);
  }

  Class& node_class = make_class(Type::kVoid);
  Class& array_class = make_class(Type::kRef);
  Thread& thread = *attach_current_thread();
};

TEST_F(Steps, AStoreDuringAMarkingKeepsItsObject) {
  hide_from_markers([](Ref& slot, Object* value) { slot.store(value); });
}

TEST_F(Steps, TheCheckFindsAStoreWithoutItsBarrier) {
  auto store_plainly = [](Ref& slot, Object* value) { slot = value; };
  EXPECT_DEATH(hide_from_markers(store_plainly), "heap check: offset 8 .* no object");
  Handle nodes = old_nodes(1);
  auto store_young = [&] {
    nodes.array()->data<Ref>()[0] = new_node(1);
    collect_young();
  };
  EXPECT_DEATH(store_young(), "heap check: offset 16 ");
}

TEST_F(Steps, WhatOnlyAYoungObjectHoldsIsMarked) {
  hide_from_markers([&](Ref& slot, Object* value) {
    Object* young = new_node(2);
    young->store_ref(kRight, value);
    slot.store(young);
  });
}

TEST_F(Steps, WhatAnArenaGainsDuringAMarkingIsMarked) {
  static constexpr std::array<uint32_t, 1> kStatics{32};
  auto new_mirror = [&] {
    Class& klass = *Arena::create().make<Class>();
    klass.static_reference_offsets = kStatics;
    Class& class_class = make_class(Type::kVoid);
    class_class.reference_offsets = {};
    return keep(allocate_mirror(class_class, klass, 40));
  };
  Handle with_static = new_mirror();
  Handle with_global = new_mirror();
  Handle nodes = old_nodes(2);
  std::array unseen{nodes.array()->get(0), nodes.array()->get(1)};
  nodes.set(nullptr);
  mark_meanwhile();
  with_static->store_ref(kStatics[0], unseen[0]);
  Ref* global = new_global(unseen[1], Arena::of(&class_of_mirror(with_global.get())));
  collect_young();
  end_marking();
  EXPECT_EQ(SmallHeap::number_of(with_static->load_ref(kStatics[0])), 0);
  EXPECT_EQ(SmallHeap::number_of(*global), 1);
}

TEST_F(Steps, GlobalsThatAreMadeOrChangedAfterTheMarkersHaveReadThemCount) {
  Handle nodes = old_nodes(5);
  std::array<Object*, 5> unseen{};
  std::copy_n(nodes.array()->data<Ref>(), unseen.size(), unseen.begin());
  Ref* variable = new_global(nullptr);
  Ref* dying_before = new_weak_global(unseen[0]);
  Ref* rescued = new_weak_global(unseen[1]);
  nodes.set(nullptr);
  mark_meanwhile();
  keep(*rescued);
  Ref* dying_after = new_weak_global(unseen[2]);
  Ref* made = new_global(unseen[3]);
  *variable = unseen[4];
  end_marking();
  EXPECT_EQ(*dying_before, nullptr);
  EXPECT_EQ(*dying_after, nullptr);
  EXPECT_EQ(SmallHeap::number_of(*rescued), 1);
  EXPECT_EQ(SmallHeap::number_of(*made), 3);
  EXPECT_EQ(SmallHeap::number_of(*variable), 4);
  for (Ref* global : {variable, dying_before, rescued, dying_after, made}) release_global(global);
}

// Holds objects in the handles of another thread, which is blocked between its errands.
class Sleeper {
 public:
  Sleeper() : native_([this] { serve(); }) {}
  ~Sleeper() { run(nullptr); }
  Handle keep(Object* object) {
    std::optional<Handle> kept;
    run([&](Thread& thread) { kept = new_handle(thread, object); });
    return *kept;
  }

 private:
  void run(std::function<void(Thread&)> errand) {
    errand_ = std::move(errand);
    given_.release();
    done_.acquire();
  }
  void serve() {
    given_.acquire();
    Thread& thread = *attach_current_thread();
    while (errand_) {
      errand_(thread);
      Blocked blocked(thread);
      done_.release();
      given_.acquire();
    }
    detach_current_thread(thread);
    done_.release();
  }

  std::function<void(Thread&)> errand_;
  std::binary_semaphore given_{0};
  std::binary_semaphore done_{0};
  std::jthread native_;
};

TEST_F(Steps, ASleepingThreadIsReadOnceInEachMarkingAndAgainIfItRuns) {
  // Their neighbours stay, so that the block is not sparse.
  Handle nodes = old_nodes(10'000);
  Sleeper sleeper;
  Handle early = sleeper.keep(nodes.array()->get(5000));
  Object* unseen = nodes.array()->get(5001);
  for (int32_t index : {5000, 5001}) nodes.array()->set(index, nullptr);
  mark_meanwhile();
  Handle late = sleeper.keep(unseen);
  end_marking();
  mark_meanwhile();
  end_marking();
  EXPECT_EQ(SmallHeap::number_of(early.get()), 5000);
  EXPECT_EQ(SmallHeap::number_of(late.get()), 5001);
}

// The list of pending references runs through an old one that the markers have finished with.
TEST_F(Steps, WhatTheLastYoungCollectionLinksIsMarked) {
  Class& weak_class = make_class(Type::kVoid, ReferenceKind::kWeak);
  Handle references = new_array(2000);
  for (int32_t i = 0; i < references.array()->length; ++i) references.array()->set(i, make(weak_class, 24));
  promote();
  std::vector<Object*> all(references.array()->data<Ref>(), references.array()->data<Ref>() + 2000);
  auto has_link_on_other_card = [](Object* each) { return (address_of(each) + kReferent) % kCardSize == 0; };
  auto seen = std::ranges::find_if(all.begin() + 1, all.end() - 1, has_link_on_other_card);
  keep(*seen);
  references.set(nullptr);
  mark_meanwhile();
  for (Object* reference : {all.front(), *seen, all.back()}) reference->store_ref(kReferent, new_node(0));
  end_marking();
  int count = 0;
  for (Object* next = take_pending_references(); next != nullptr; next = next->load_ref(kRight)) ++count;
  EXPECT_EQ(count, 3);
}

TEST_F(Steps, PromotionFillsTheHolesThatAMarkingLeaves) {
  constexpr int32_t kCount = 50'000;
  Handle nodes = old_nodes(kCount);
  size_t used = heap().old_used();
  size_t footprint = heap().old_footprint();
  for (int32_t round = 0; round < 6; ++round) {
    for (int32_t i = round % 3; i < kCount; i += 3) nodes.array()->set(i, nullptr);
    end_marking();
    EXPECT_LT(heap().old_used(), used * 4 / 5);
    for (int32_t i = round % 3; i < kCount; i += 3) nodes.array()->set(i, new_node(i));
    promote();
  }
  EXPECT_LT(heap().old_footprint(), footprint * 3 / 2);
  for (int32_t i = 0; i < kCount; ++i) ASSERT_EQ(SmallHeap::number_of(nodes.array()->get(i)), i);
}

TEST_F(Steps, SparseBlocksAreEmptiedAndEveryKindOfReferenceFollows) {
  constexpr int32_t kCount = 100'000;
  constexpr int32_t kStride = 100;
  Handle nodes = old_nodes(kCount);
  std::vector<Ref*> globals;
  Handle weak_references = new_array(kCount / kStride);
  Class& weak_class = make_class(Type::kVoid, ReferenceKind::kWeak);
  for (int32_t i = 0; i < kCount; ++i) {
    if (i % kStride != 0) {
      nodes.array()->set(i, nullptr);
      continue;
    }
    globals.push_back(i % (2 * kStride) == 0 ? new_global(nodes.array()->get(i))
                                             : new_weak_global(nodes.array()->get(i)));
    weak_references.array()->set(i / kStride, make(weak_class, weak_class.instance_size));
    weak_references.array()->get(i / kStride)->store_ref(kReferent, nodes.array()->get(i));
  }
  Sleeper sleeper;
  Handle held = sleeper.keep(nodes.array()->get(kCount / 2));
  end_marking();
  size_t footprint = heap().old_footprint();
  mark_meanwhile();
  end_marking();
  collect_young();
  EXPECT_LT(heap().old_footprint(), footprint / 2);
  EXPECT_EQ(held.get(), nodes.array()->get(kCount / 2));
  for (int32_t i = 0; i < kCount; i += kStride) {
    Object* node = nodes.array()->get(i);
    EXPECT_EQ(SmallHeap::number_of(node), i);
    EXPECT_EQ(*globals[i / kStride], node);
    EXPECT_EQ(weak_references.array()->get(i / kStride)->load_ref(kReferent), node);
  }
  std::ranges::for_each(globals, release_global);
}

TEST_F(Steps, ALargeArrayAgesInPlaceAndADeadOneIsFreedWhileYoung) {
  constexpr int32_t kLength = 200'000;
  Handle kept = new_array(kLength);
  Handle dropped = new_array(kLength);
  Object* place = kept.get();
  kept.array()->set(kLength - 1, new_node(5));
  dropped.array()->set(0, dropped.get());
  collect_young();
  EXPECT_TRUE(is_young(kept.get()));
  size_t used = heap().used();
  dropped.set(nullptr);
  kept.array()->set(7, new_node(6));
  collect_young();
  EXPECT_LT(heap().used(), used - kLength * sizeof(Ref) + kKiB);
  EXPECT_FALSE(is_young(kept.get()));
  collect_young();
  EXPECT_EQ(kept.get(), place);
  EXPECT_EQ(SmallHeap::number_of(kept.array()->get(kLength - 1)), 5);
  EXPECT_EQ(SmallHeap::number_of(kept.array()->get(7)), 6);
}

TEST_F(Steps, ACompactionMayInterruptAMarking) {
  Handle nodes = old_nodes(60'000);
  mark_meanwhile();
  for (int32_t i = 0; i < 60'000; i += 2) nodes.array()->set(i, nullptr);
  compact();
  EXPECT_EQ(heap().marking(), nullptr);
  EXPECT_EQ(heap().old_used(), size_of(nodes.get()) + 30'000 * node_class.instance_size);
  for (int32_t i = 1; i < 60'000; i += 2) ASSERT_EQ(SmallHeap::number_of(nodes.array()->get(i)), i);
}

}  // namespace
}  // namespace demi
