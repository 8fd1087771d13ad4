// The Vector API runs as the Java code that the library has for every operation. It only asks what shapes to prefer.
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

// The same on every processor, since no vector register is involved.
constexpr int32_t kPreferredBytes = 32;

int32_t most_lanes(Class& element) { return element.is_primitive() ? kPreferredBytes >> size_shift(element.type) : -1; }

// The library looks up a routine of its mathematical library by these, and fails if there is none for the preferred
// shape. It never calls the routine.
Object* features(Thread& thread) { return new_string(thread, "avx avx2"); }

constexpr BuiltinMethod kMethods[] = {builtin<constant<0>>("registerNatives"), builtin<most_lanes>("getMaxLaneCount"),
                                      builtin<features>("getCPUFeatures").in(since(25))};
const BuiltinTable kTable(jdk::vector_support, kMethods);

}  // namespace
}  // namespace demi
