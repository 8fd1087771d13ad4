#include "vm/objects/allocation.h"

#include <algorithm>
#include <string>

#include "runtime/threads/safepoint.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi {
namespace {

// As in HotSpot, for programs tell the two errors apart.
constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

}  // namespace

Object* new_instance(Thread& thread, Class& klass) {
  Object* object = try_allocate_instance(thread, klass);
  return object != nullptr ? object : throw_out_of_memory(thread);
}

Object* register_finalizer(Thread& thread, Object* object) {
  if (!object->klass->has_finalizer) return object;
  HandleScope scope(thread);
  Handle kept = scope.keep(object);
  if (jdk::finalizer.initialized(thread) != nullptr) call_java(thread, jdk::finalizer.register_object.get(), kept);
  return thread.has_exception() ? nullptr : kept.get();
}

Array* new_array(Thread& thread, Class& array_class, int32_t length) {
  if (length < 0) return throw_negative_size(thread, length);
  if (length > kMaxArrayLength) return throw_out_of_memory(thread, "Requested array size exceeds VM limit");
  Array* array = try_allocate_array(thread, array_class, length);
  return array != nullptr ? array : throw_out_of_memory(thread);
}

Array* new_multi_array(Thread& thread, Class& array_class, std::span<const int32_t> lengths) {
  auto negative = std::find_if(lengths.begin(), lengths.end(), [](int32_t length) { return length < 0; });
  if (negative != lengths.end()) return throw_negative_size(thread, *negative);
  HandleScope scope(thread);
  Handle array = scope.keep(new_array(thread, array_class, lengths[0]));
  if (!array || lengths.size() == 1) return array.array();
  for (int32_t index = 0; index < lengths[0]; ++index) {
    Array* row = new_multi_array(thread, *array_class.component, lengths.subspan(1));
    if (row == nullptr) return nullptr;
    array.array()->set(index, row);
    poll(thread);
  }
  return array.array();
}

Object* instantiate(Thread& thread, Class& klass) {
  if (klass.is_abstract() || klass.is_interface() || klass.is_array() || klass.is_primitive() || jdk::klass.is(klass)) {
    return throw_new(thread, jdk::instantiation_exception, klass.java_name());
  }
  return initialize_class(thread, klass) ? new_instance(thread, klass) : nullptr;
}

}  // namespace demi
