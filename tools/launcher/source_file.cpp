#include "tools/launcher/source_file.h"

#include <optional>

#include "tools/launcher/source_key.h"
#include "tools/launcher/source_script.h"
#include "vm/objects/exceptions.h"
#include "vm/startup/cache.h"

namespace demi {
namespace {

// Then the name and the bytes of each class.
enum Part : uint8_t { kMainClass, kWarnings, kFirstClass };

class SourceRun {
 public:
  SourceRun(Thread& thread, const CommandLine& line) : thread_(thread), line_(line) {}

  int run() {
    Handle options = java_.call(launcher_, jdk::source_launcher.get_javac_opts, java_.flags(line_));
    std::string options_text = java_.text_of(options);
    if (thread_.has_exception()) return java_.finish(jdk::source_fault);
    auto current_key = [&] { return source_key(line_, options_text); };
    std::optional<std::string> key = current_key();
    CacheEntry entry(key.value_or(""));
    Handle main_class = entry.parts().empty() ? compile(options) : load(entry.parts());
    // Files may have changed meanwhile.
    if (key && entry.parts().empty() && !thread_.has_exception() && key == current_key()) save(entry, main_class);
    java_.call(launcher_, jdk::source_launcher.execute, main_class, java_.words(line_.program_arguments), context_);
    return java_.finish(jdk::source_fault);
  }

 private:
  Handle classes() { return java_.get(context_, jdk::source_context.in_memory_classes); }

  Handle compile(Handle options) {
    Handle file = java_.call(launcher_, jdk::source_launcher.get_file, java_.words({&line_.target, 1}));
    Handle main_class = java_.call(launcher_, jdk::source_launcher.compile, file, options, context_);
    Handle failure = new_handle(thread_, take_exception(thread_));
    if (output_) java_.print(java_.call(output_, jdk::object.to_string));
    if (failure) thread_.pending_exception = failure.get();
    return main_class;
  }

  void save(const CacheEntry& entry, Handle main_class) {
    std::vector<std::string> parts{java_.text_of(main_class), java_.text_of(output_)};
    java_.save_classes(classes(), parts);
    if (!thread_.has_exception()) entry.write(parts);
  }

  Handle load(std::span<const std::string_view> parts) {
    java_.load_classes(classes(), parts.subspan(kFirstClass));
    if (!parts[kWarnings].empty()) java_.print(java_.text(parts[kWarnings]));
    return java_.text(parts[kMainClass]);
  }

  Handle make_context() {
    Handle name = java_.keep([&] { return new_platform_string(thread_, line_.target); });
    Handle path = java_.call(java_.construct(jdk::file.init, name), jdk::file.to_path);
    return java_.construct(jdk::source_context.init, java_.call(path, jdk::path.to_absolute_path));
  }

  Thread& thread_;
  const CommandLine& line_;
  Script java_{thread_};
  Handle output_ = java_.construct(jdk::string_writer.init);
  Handle launcher_ = java_.construct(jdk::source_launcher.init, java_.construct(jdk::print_writer.init, output_));
  Handle context_ = make_context();
};

}  // namespace

int run_source_file(Thread& thread, const CommandLine& line) { return SourceRun(thread, line).run(); }

}  // namespace demi
