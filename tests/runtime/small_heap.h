// A heap of 32 MiB with a few hand-made classes and no class library, and a fixture whose thread is attached to it.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <future>

#include "runtime/heap/heap.h"
#include "runtime/heap/references.h"
#include "runtime/records/arena.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/waiting.h"

namespace demi {

inline constexpr size_t kSmallHeapBytes = 32 * kMiB;

// Every instance has these fields. In a Reference they are `next`, `discovered` and `referent`; in a thread the last
// two are its interrupt flag and its status.
inline constexpr uint32_t kLeft = 8;
inline constexpr uint32_t kRight = 12;
inline constexpr uint32_t kReferent = 16;
inline constexpr uint32_t kNumber = 20;
inline constexpr std::array<uint32_t, 2> kReferenceOffsets{kLeft, kRight};

inline Class& make_class(Type element, ReferenceKind kind = ReferenceKind::kNone) {
  Class& klass = *Arena::permanent().make<Class>();
  klass.supers[0] = low_address(&klass);
  klass.element_type = element;
  klass.reference_kind = kind;
  if (!klass.is_array()) {
    klass.instance_size = 24;
    klass.reference_offsets = kReferenceOffsets;
  }
  return klass;
}

class SmallHeap : public testing::Test {
 public:
  static void SetUpTestSuite() {
    if (node_class != nullptr) return;
    java_heap.initialize({.max_bytes = kSmallHeapBytes});
    reference_layout = {.referent = kReferent, .next = kLeft, .discovered = kRight};
    thread_layout = {.status = kNumber, .interrupted = kReferent};
    node_class = &make_class(Type::kVoid);
    references_class = &make_class(Type::kRef);
    bytes_class = &make_class(Type::kByte);
  }

  ~SmallHeap() override {
    take_pending_references();
    detach_current_thread(thread);
  }

  static Object* new_node(Thread& on, int32_t number = 0) {
    Object* node = try_allocate_instance(on, *node_class);
    if (node != nullptr) node->at<int32_t>(kNumber) = number;
    return node;
  }
  static int32_t number_of(Object* node) { return node->at<int32_t>(kNumber); }

  Handle keep(Object* object) { return new_handle(thread, object); }

  // Makes garbage until the next collection.
  void collect_young() {
    for (uint64_t before = java_heap.usage().collections; java_heap.usage().collections == before;) {
      try_allocate_array(thread, *bytes_class, 1000);
    }
  }

  struct Worker {
    Thread* thread;
    std::future<void> end;
  };

  Worker spawn(std::function<void(Thread&)> body) {
    auto task = std::make_shared<std::packaged_task<void(Thread&)>>(std::move(body));
    Object* java_thread = new_node(thread);
    Worker worker{new_thread(0), task->get_future()};
    worker.thread->java_thread = java_thread;
    EXPECT_TRUE(start_thread(*worker.thread, [task](Thread& started) { (*task)(started); }));
    return worker;
  }

  void join(Worker& worker) {
    Blocked blocked(thread);
    worker.end.get();
  }

  static inline Class* node_class = nullptr;
  static inline Class* references_class = nullptr;
  static inline Class* bytes_class = nullptr;
  Thread& thread = *attach_current_thread();
};

}  // namespace demi
