// The one stream of what the VM decided, and why. The log and the JSON report are views of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace demi {

struct Class;
struct Method;

//  kind          name           --log topic
#define DEMI_EVENTS(X)                     \
  X(kCompiled, "compiled", "jit")          \
  X(kRefused, "refused", "jit")            \
  X(kInlined, "inlined", "jit")            \
  X(kNotInlined, "not-inlined", "jit")     \
  X(kIntrinsic, "intrinsic", "jit")        \
  X(kDispatched, "dispatched", "dispatch") \
  X(kCacheChanged, "cache", "dispatch")    \
  X(kDeoptimized, "deoptimized", "deopt")  \
  X(kInvalidated, "invalidated", "deopt")  \
  X(kCollected, "collected", "gc")         \
  X(kClassLoaded, "class-loaded", "class") \
  X(kClassUnloaded, "class-unloaded", "class")

#define DEMI_EVENT_KIND(kind, name, topic) kind,
enum class EventKind : uint8_t { DEMI_EVENTS(DEMI_EVENT_KIND) };
#undef DEMI_EVENT_KIND

std::string_view event_name(EventKind kind);
std::string_view event_topic(EventKind kind);

struct Event {
  struct Caller {
    const Method* method;
    int bci;
  };

  EventKind kind;
  // Where: the call site, the failed guess, the compiled method, or the code that caused a class to be loaded.
  const Method* method = nullptr;
  int bci = -1;
  // The compilation that this belongs to, counted from 1.
  uint32_t compilation = 0;
  // One word for what was chosen: a tier, a call's form ("direct", "vtable", ...), a deoptimization's reason.
  std::string_view choice{};
  // The classes concerned: tested, cached, loaded, unloaded, or the one that failed a guard.
  std::vector<const Class*> classes{};
  std::string reason{};
  int64_t duration_ns = 0;
  // Since the process started. emit() sets it.
  int64_t time_ns = 0;
  // If `method` is inlined, the calls that lead to it: the compiled method's first.
  std::vector<Caller> callers{};
  // What was inlined, or was not, or was built from the compiler's own operations.
  const Method* callee = nullptr;
};

// A sink is called under a lock, on any thread, perhaps during a collection: it must not touch the Java heap.
using EventSink = void (*)(const Event&);
void subscribe(EventKind kind, EventSink sink);

// Ask before building an event: most runs have no sink.
bool is_wanted(EventKind kind);
void emit(Event event);

}  // namespace demi
