// The library's reader of the JDK's modules, served from the image that the VM has mapped already. The library's own
// way to open that file loads some two hundred classes and three native libraries.
#include "runtime/base/concat.h"
#include "vm/library/builtins.h"
#include "vm/loader/image.h"
#include "vm/objects/buffers.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr std::string_view kReaderName = "jdk/internal/module/SystemModuleFinders$SystemModuleReader";

constinit KnownClass reader_class{kReaderName};
constinit KnownField<Object*> reader_module{reader_class, "module"};
constinit KnownField<bool> reader_is_closed{reader_class, "closed"};
constinit KnownMethod as_read_only{direct_buffer_class, "asReadOnlyBuffer", "()Ljava/nio/ByteBuffer;"};
constinit KnownClass optional_class{"java/util/Optional"};
constinit KnownMethod optional_of{optional_class, "ofNullable", "(Ljava/lang/Object;)Ljava/util/Optional;"};

std::span<const uint8_t> find(Thread& thread, Object* reader, Object* name) {
  if (name == nullptr) {
    throw_null_pointer(thread);
  } else if (reader_is_closed.get(reader)) {
    throw_new(thread, "java/io/IOException", "ModuleReader is closed");
  } else {
    return jdk_image.find(concat({"/", to_modified_utf8(reader_module.get(reader)), "/", to_modified_utf8(name)}));
  }
  return {};
}

bool contains(Thread& thread, Object* reader, Object* name) { return find(thread, reader, name).data() != nullptr; }

Value read(Thread& thread, Handle reader, Handle name) {
  if (optional_class.initialized(thread) == nullptr) return 0;
  std::span<const uint8_t> bytes = find(thread, reader.get(), name.get());
  Object* buffer = nullptr;
  if (bytes.data() != nullptr) buffer = new_direct_buffer(thread, bytes.data(), static_cast<int32_t>(bytes.size()));
  if (buffer != nullptr) buffer = call_java(thread, as_read_only.get(), buffer).as_ref;
  return thread.has_exception() ? 0 : call_java(thread, optional_of.get(), buffer);
}

void release(Thread& thread, Object* /*reader*/, Object* buffer) {
  if (buffer == nullptr) throw_null_pointer(thread);
}

constexpr BuiltinMethod kMethods[] = {builtin<contains>("containsImageLocation"), builtin<read>("read"),
                                      builtin<release>("release")};
const BuiltinTable kTable(kReaderName, kMethods);

}  // namespace
}  // namespace demi
