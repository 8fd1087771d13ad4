// The natives of jdk.internal.perf.Perf. The library's counters work, but no other process can read them.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "runtime/base/clock.h"
#include "runtime/records/arena.h"
#include "vm/diagnostics/listing.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/buffers.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

Object* create_long(Thread& thread, Object* /*perf*/, Object* /*name*/, int32_t /*variability*/, int32_t /*units*/,
                    int64_t value) {
  return new_direct_buffer(thread, Arena::permanent().make<int64_t>(value), sizeof value);
}

Object* create_bytes(Thread& thread, Object* /*perf*/, Object* /*name*/, int32_t /*variability*/, int32_t /*units*/,
                     Array* value, int32_t capacity) {
  if (value == nullptr) return throw_null_pointer(thread);
  if (capacity < 0) return throw_negative_size(thread, capacity);
  void* bytes = Arena::permanent().allocate(capacity + size_t{1});
  std::memcpy(bytes, value->data<char>(), std::min(value->length, capacity));
  return new_direct_buffer(thread, bytes, capacity);
}

// Zero is this process.
Object* attach(Thread& thread, Object* /*perf*/, int32_t pid) {
  std::span<const char> file = map_listing(pid != 0 ? pid : getpid());
  if (file.empty()) return throw_new(thread, jdk::illegal_argument_exception, "Process not found");
  return new_direct_buffer(thread, file.data(), std::ssize(file));
}
Object* attach_as_user(Thread& thread, Object* perf, Object* /*user*/, int32_t pid) {
  return attach(thread, perf, pid);
}

void detach(Object* /*perf*/, Object* buffer) {
  munmap(at_address<void>(jdk::buffer.address.get(buffer)), jdk::buffer.capacity.get(buffer));
}

int64_t ticks_per_second() { return kNanosPerSecond; }

constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("registerNatives"),   builtin<create_long>("createLong"),
    builtin<create_bytes>("createByteArray"), builtin<attach_as_user>("attach").native_in(until(17)),
    builtin<attach>("attach0").in(since(21)), builtin<detach>("detach"),
    builtin<uptime_ns>("highResCounter"),     builtin<ticks_per_second>("highResFrequency"),
};
const BuiltinTable kTable(jdk::perf, kMethods);

}  // namespace
}  // namespace demi
