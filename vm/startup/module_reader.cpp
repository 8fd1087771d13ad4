// The library's reader of the JDK's modules, served from the image that the VM has mapped already. The library's own
// way to open that file loads some two hundred classes and three native libraries.
#include "runtime/base/concat.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/image.h"
#include "vm/objects/buffers.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

std::span<const uint8_t> find(Thread& thread, Object* reader, Object* name) {
  if (name == nullptr) {
    throw_null_pointer(thread);
  } else if (jdk::system_module_reader.closed.get(reader)) {
    throw_new(thread, jdk::io_exception, "ModuleReader is closed");
  } else {
    return jdk_image.find(
        concat({"/", to_modified_utf8(jdk::system_module_reader.module.get(reader)), "/", to_modified_utf8(name)}));
  }
  return {};
}

bool contains(Thread& thread, Object* reader, Object* name) { return find(thread, reader, name).data() != nullptr; }

Value read(Thread& thread, Handle reader, Handle name) {
  if (jdk::optional.initialized(thread) == nullptr) return 0;
  std::span<const uint8_t> bytes = find(thread, reader.get(), name.get());
  Object* buffer = nullptr;
  if (bytes.data() != nullptr) buffer = new_direct_buffer(thread, bytes.data(), static_cast<int32_t>(bytes.size()));
  if (buffer != nullptr) buffer = call_java(thread, jdk::direct_byte_buffer.as_read_only_buffer.get(), buffer).as_ref;
  return thread.has_exception() ? 0 : call_java(thread, jdk::optional.of_nullable.get(), buffer);
}

void release(Thread& thread, Object* /*reader*/, Object* buffer) {
  if (buffer == nullptr) throw_null_pointer(thread);
}

constexpr BuiltinMethod kMethods[] = {builtin<contains>("containsImageLocation"), builtin<read>("read"),
                                      builtin<release>("release")};
const BuiltinTable kTable(jdk::system_module_reader, kMethods);

}  // namespace
}  // namespace demi
