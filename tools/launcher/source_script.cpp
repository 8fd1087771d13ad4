#include "tools/launcher/source_script.h"

#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"

namespace demi {

Class* Script::load(KnownClass& known) {
  if (known.exists()) return &known.get();
  Class* klass = load_class(thread_, application_loader(), known.class_name());
  if (klass != nullptr) known.bind(*klass);
  return klass;
}

Handle Script::allocate(KnownClass& known) {
  return keep([&]() -> Object* {
    Class* klass = load(known);
    return klass != nullptr ? instantiate(thread_, *klass) : nullptr;
  });
}

std::string Script::text_of(Handle object) {
  Handle string = call(object, jdk::object.to_string);
  return string ? to_modified_utf8(string.get()) : "";
}

Handle Script::standard_error() {
  return keep([] { return jdk::system.err.get(jdk::system.get().mirror); });
}

Handle Script::flags(const CommandLine& line) {
  std::vector<std::string> all = line.vm.arguments;
  if (!line.class_path->empty()) all.push_back("--class-path=" + *line.class_path);
  return words(all);
}

void Script::save_classes(Handle classes, std::vector<std::string>& parts) {
  Handle names = call(call(classes, jdk::map.key_set), jdk::collection.to_array);
  Handle files = call(call(classes, jdk::map.values), jdk::collection.to_array);
  for (int32_t i = 0; files && i < names.array()->length; ++i) {
    parts.push_back(to_modified_utf8(names.array()->get(i)));
    Array* file = as_array(files.array()->get(i));
    parts.emplace_back(file->data<char>(), file->length);
  }
}

void Script::load_classes(Handle classes, std::span<const std::string_view> parts) {
  for (size_t i = 0; i < parts.size(); i += 2) {
    HandleScope scope(thread_);
    std::span bytes(reinterpret_cast<const uint8_t*>(parts[i + 1].data()), parts[i + 1].size());
    call(classes, jdk::map.put, text(parts[i]), keep([&] { return new_byte_array(thread_, bytes); }));
  }
}

int Script::finish(const KnownClass& fault) {
  if (!thread_.has_exception()) return 0;
  Handle error = new_handle(thread_, take_exception(thread_));
  if (error->klass->name == fault.class_name()) {
    call(standard_error(), jdk::print_stream.println, call(error, jdk::throwable.get_message));
  } else {
    bool is_wrapped = jdk::invocation_target_exception.is(*error->klass);
    thread_.pending_exception = (is_wrapped ? call(error, jdk::throwable.get_cause) : error).get();
  }
  return 1;
}

}  // namespace demi
