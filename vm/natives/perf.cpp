// The natives of jdk.internal.perf.Perf. The library's counters work, but no other process can read them.
#include "runtime/base/clock.h"
#include "runtime/records/arena.h"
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

void refuse(Thread& thread) {
  throw_new(thread, jdk::unsupported_operation_exception, "shared performance data is not supported");
}

int64_t ticks_per_second() { return kNanosPerSecond; }

constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<create_long>("createLong"),
    builtin<refuse>("createByteArray"),
    builtin<refuse>("attach").native_in(until(17)),
    builtin<refuse>("attach0").in(since(21)),
    builtin<uptime_ns>("highResCounter"),
    builtin<ticks_per_second>("highResFrequency"),
};
const BuiltinTable kTable(jdk::perf, kMethods);

}  // namespace
}  // namespace demi
