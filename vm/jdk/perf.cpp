// The natives of jdk.internal.perf.Perf. The library's counters work, but no other process can read them.
#include "runtime/base/clock.h"
#include "vm/exceptions/allocation.h"
#include "vm/exceptions/exceptions.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/known.h"

namespace demi {
namespace {

constinit KnownClass buffer_class{"java/nio/DirectByteBuffer"};
constinit KnownMethod init_buffer{buffer_class, "<init>", "(JI)V"};

Object* create_long(Thread& thread, Object* /*perf*/, Object* /*name*/, int32_t /*variability*/, int32_t /*units*/,
                    int64_t value) {
  if (buffer_class.initialized(thread) == nullptr) return nullptr;
  Handle buffer = new_handle(thread, new_instance(thread, buffer_class.get()));
  if (!buffer) return nullptr;
  call_java(thread, init_buffer.get(), buffer, int64_t{low_address(new_record<int64_t>(value))}, int32_t{sizeof value});
  return buffer.get();
}

void refuse(Thread& thread) {
  throw_new(thread, "java/lang/UnsupportedOperationException", "shared performance data is not supported");
}

int64_t ticks_per_second() { return kNanosPerSecond; }

constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("registerNatives"), builtin<create_long>("createLong"),
    builtin<refuse>("createByteArray"),     builtin<refuse>("attach"),
    builtin<uptime_ns>("highResCounter"),   builtin<ticks_per_second>("highResFrequency"),
};
const BuiltinTable kTable("jdk/internal/perf/Perf", kMethods);

}  // namespace
}  // namespace demi
