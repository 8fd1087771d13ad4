// The natives of Object that need no monitor, and those of the numbers.
#include <bit>

#include "runtime/heap/bulk.h"
#include "runtime/threads/monitors.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

Class* get_class(Object* object) { return object->klass; }
int32_t hash_code(Object* object) { return object != nullptr ? identity_hash(*Thread::current(), object) : 0; }

Object* clone(Thread& thread, Handle original) {
  Class& klass = *original->klass;
  if (!klass.is_array() && !jdk::cloneable.is_supertype_of(klass)) {
    return throw_new(thread, jdk::clone_not_supported_exception, klass.java_name());
  }
  int32_t length = klass.is_array() ? original.array()->length : 0;
  Object* copy = klass.is_array() ? new_array(thread, klass, length) : new_instance(thread, klass);
  if (copy == nullptr) return nullptr;
  size_t bytes = (klass.is_array() ? array_size(klass.element_type, length) : klass.instance_size) - kHeaderSize;
  bool has_references = klass.element_type == Type::kRef || !klass.reference_offsets.empty();
  copy = move_bytes(thread, original.get(), kHeaderSize, copy, kHeaderSize, bytes, has_references);
  return register_finalizer(thread, copy);
}

constexpr BuiltinMethod kObjectMethods[] = {builtin<get_class>("getClass"), builtin<hash_code>("hashCode"),
                                            builtin<clone>("clone"), builtin<register_finalizer>("<init>")};
const BuiltinTable kObject(jdk::object, kObjectMethods);
constexpr BuiltinMethod kSystemMethods[] = {builtin<hash_code>("identityHashCode")};
const BuiltinTable kSystem(jdk::system, kSystemMethods);

template <typename To, typename From>
To same_bits(From value) {
  return std::bit_cast<To>(value);
}

constexpr BuiltinMethod kFloatMethods[] = {builtin<same_bits<int32_t, float>>("floatToRawIntBits"),
                                           builtin<same_bits<float, int32_t>>("intBitsToFloat")};
const BuiltinTable kFloat(jdk::boxed_float, kFloatMethods);
constexpr BuiltinMethod kDoubleMethods[] = {builtin<same_bits<int64_t, double>>("doubleToRawLongBits"),
                                            builtin<same_bits<double, int64_t>>("longBitsToDouble")};
const BuiltinTable kDouble(jdk::boxed_double, kDoubleMethods);

}  // namespace
}  // namespace demi
