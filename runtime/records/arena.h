// How long a record lives. Each lies in an arena, which is freed whole when the collector finds it unreachable.
//
// The built-in loaders share the permanent arena. Any other loader has its own, and so has a hidden class that may go
// before its loader. An arena is reached through an instance of one of its classes, one of its immovable objects (see
// immovables.h), or a frame that runs one of its methods. A record that points into another arena either keeps that
// alive, by a global of its own arena that holds a mirror, or forgets the pointer in an UnloadHook.
#pragma once

#include <atomic>
#include <span>
#include <type_traits>
#include <vector>

#include "runtime/base/address_space.h"
#include "runtime/base/value.h"

namespace demi {

struct RecordUsage {
  size_t bytes;
  size_t collectable_bytes;
  size_t peak_bytes;
};

class Arena {
 public:
  static Arena& permanent();
  // The caller is running, and makes it reachable before it next polls.
  static Arena& create();
  // The permanent one for whatever lies in no other, null and the C++ heap included.
  static Arena& of(const void* record);
  // Where to put a record that is of no use once either has gone: the one that is likely to go first.
  static Arena& shorter_lived(Arena& one, Arena& other) { return one.serial_ > other.serial_ ? one : other; }

  // Of them all.
  static RecordUsage usage();
  static void reset_peak();

  bool is_collectable() const { return serial_ != 0; }

  // Zeroed and 8-aligned, in kRecordRegion. Any thread may call these, at any time.
  void* allocate(size_t bytes);

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    T* made = new (allocate(sizeof(T))) T{std::forward<Arguments>(arguments)...};
    if constexpr (!std::is_trivially_destructible_v<T>) {
      at_free([](void* record) { static_cast<T*>(record)->~T(); }, made);
    }
    return made;
  }

  template <typename T>
  std::span<T> make_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* first = static_cast<T*>(allocate(sizeof(T) * count));
    for (size_t i = 0; i < count; ++i) new (first + i) T;
    return {first, count};
  }

  // Gives up the rest of the chunk in use, and returns the end of all records. Until a second arena is made, what is
  // allocated next starts there, and everything between two such calls is one piece of memory.
  uintptr_t close_chunk();

  // Has `release(what)` called just before the arena's memory goes, with the world stopped.
  void at_free(void (*release)(void*), void* what);

  // The rest is the collector's, with the world stopped.
  static void unmark_all();
  static std::vector<Arena*> marked_and_changed();
  // Calls the hooks, if any arena is unmarked, and then frees those that are.
  static void free_unmarked();
  // One that is made while a marking goes on counts as marked.
  bool is_marked = true;
  // It may keep something alive that a marker has not seen there.
  std::atomic<bool> has_changed = true;
  // What a marked arena keeps alive. The permanent one lists no globals, for its own are plain roots.
  std::vector<Ref> mirrors;
  std::vector<Ref*> globals;

 private:
  struct Cleanup;

  constexpr explicit Arena(uint64_t serial) : serial_(serial) {}
  void adopt(Region chunk);
  void* allocate_in_new_chunk(size_t bytes);
  void free();

  static Arena permanent_;

  uint64_t serial_;
  // What is left of the chunk in use: its end in the upper half, its top in the lower.
  std::atomic<uint64_t> room_ = 0;
  size_t bytes_ = 0;
  std::vector<Region> chunks_;
  std::atomic<Cleanup*> cleanups_ = nullptr;
};

// Define one as a global beside any table that points at records without keeping them. `forget` is called with the
// world stopped, while the dying records can still be read, and removes whatever is_dying(). Hooks run in no order.
class UnloadHook {
 public:
  explicit UnloadHook(void (*forget)()) noexcept : forget_(forget), next_(std::exchange(first, this)) {}

 private:
  friend class Arena;
  static inline constinit const UnloadHook* first = nullptr;
  void (*forget_)();
  const UnloadHook* next_;
};

inline bool is_dying(const void* record) { return !Arena::of(record).is_marked; }

// False once the region is nearly full. Defining a class asks first and throws OutOfMemoryError, which leaves the rest
// for the classes that exist.
bool records_have_room(size_t bytes);
// -XX:MaxMetaspaceSize: there is no room once the records have grown by this much.
void limit_further_records(size_t bytes);

}  // namespace demi
