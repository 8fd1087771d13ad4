// What the two ways to run a source program share: they call the steps of the library's launcher one by one, so that a
// cache entry can stand for the compiler.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/launcher/command_line.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/objects/strings.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {

// Java calls whose results are handles. Once one has thrown, the rest do nothing.
class Script {
 public:
  explicit Script(Thread& thread) : thread_(thread) {}

  template <typename Make>
  Handle keep(Make make) {
    return new_handle(thread_, thread_.has_exception() ? nullptr : make());
  }

  template <typename... Arguments>
  Handle call(Handle receiver, KnownMethod& known, Arguments... arguments) {
    return keep([&]() -> Object* {
      Method* method = select_override(thread_, known.get(), receiver.get());
      if (method == nullptr) return nullptr;
      Value result = call_java(thread_, *method, receiver, arguments...);
      return method->result_type == Type::kRef && !thread_.has_exception() ? result.as_ref.get() : nullptr;
    });
  }

  template <typename... Arguments>
  Handle call_static(KnownMethod& known, Arguments... arguments) {
    return keep([&]() -> Object* {
      Class* klass = load(known.holder());
      if (klass == nullptr || !initialize_class(thread_, *klass)) return nullptr;
      Value result = call_java(thread_, known.get(), arguments...);
      return thread_.has_exception() ? nullptr : result.as_ref.get();
    });
  }

  // Runs no constructor.
  Handle allocate(KnownClass& known);

  template <typename... Arguments>
  Handle construct(KnownMethod& constructor, Arguments... arguments) {
    Handle object = allocate(constructor.holder());
    call(object, constructor, arguments...);
    return object;
  }

  Handle get(Handle object, KnownField<Object*>& field) {
    return keep([&] { return field.get(object.get()); });
  }
  void set(Handle object, KnownField<Object*>& field, Handle value) {
    if (!thread_.has_exception()) field.set(object.get(), value.get());
  }

  Handle text(std::string_view utf8) {
    return keep([&] { return new_string(thread_, utf8); });
  }
  Handle words(std::span<const std::string> texts) {
    return keep([&] { return new_platform_strings(thread_, texts); });
  }

  // Of toString(), in modified UTF-8.
  std::string text_of(Handle object);

  Handle standard_error();
  void print(Handle text) { call(standard_error(), jdk::print_stream.print, text); }

  // Those of the VM, as the library's launcher expects them.
  Handle flags(const CommandLine& line);

  // Between a Map and parts of a cache entry: the name and then the bytes of each class.
  void save_classes(Handle classes, std::vector<std::string>& parts);
  void load_classes(Handle classes, std::span<const std::string_view> parts);

  // The exit status. A `fault` of the launcher is only a message; what the program threw is left to be reported as
  // uncaught.
  int finish(const KnownClass& fault);

 private:
  Class* load(KnownClass& known);

  Thread& thread_;
};

}  // namespace demi
