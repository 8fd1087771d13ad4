#include "tools/launcher/source_tree.h"

#include <algorithm>
#include <optional>

#include "runtime/objects/roots.h"
#include "runtime/records/names.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/source_key.h"
#include "tools/launcher/source_script.h"
#include "vm/library/builtins.h"
#include "vm/loader/image.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/startup/cache.h"

namespace demi {
namespace {

// The types are those that the file declares, between spaces. Then come the name and the bytes of each class.
enum Part : uint8_t { kTreeKey, kPackage, kTypes, kWarnings, kFirstClass };
using Parts = std::vector<std::string>;

// What the library's launcher makes javac's options of, beside the class path.
std::string relevant_flags(const CommandLine& line) {
  std::string text = line.enable_preview ? "preview" : "";
  for (const auto& [name, value] : line.vm.properties) {
    if (name.starts_with("jdk.module.") || name == "jdk.internal.javac.source" || name == "java.class.path") {
      text.append(1, '\0').append(name).append("=").append(value);
    }
  }
  return text;
}

// The context of the running program. Making javac ready takes longer than the rest of a start from the cache, so the
// context lacks it until the library asks for the options with which to compile another file.
Ref* bare_context = nullptr;
const CommandLine* running_line = nullptr;

Handle make_context(Script& java, const CommandLine& line, Handle out, Handle program) {
  return java.construct(jdk::memory_context.init, out, program,
                        java.call_static(jdk::javac_options.of, program, java.flags(line)));
}

// The program's loader holds its own lock meanwhile.
Object* options_for_later_files(Thread& thread, Handle options) {
  Script java(thread);
  auto& row = jdk::memory_context;
  if (jdk::javac_options.for_later_files.get(options.get()) == nullptr) {
    Handle context(bare_context);
    Handle whole = make_context(java, *running_line, java.get(context, row.out), java.get(context, row.program));
    Handle files = java.get(whole, row.standard_file_manager);
    java.set(context, row.compiler, java.get(whole, row.compiler));
    java.set(context, row.standard_file_manager, files);
    java.set(context, row.memory_file_manager,
             java.construct(jdk::memory_file_manager.init, java.get(context, row.in_memory_classes), files));
    java.set(options, jdk::javac_options.for_later_files,
             java.get(java.get(whole, row.options), jdk::javac_options.for_later_files));
  }
  return java.get(options, jdk::javac_options.for_later_files).get();
}

constexpr BuiltinMethod kMethods[] = {builtin<options_for_later_files>("forSubsequentCompilations")};
const BuiltinTable kTable(jdk::javac_options, kMethods);

class TreeRun {
 public:
  TreeRun(Thread& thread, const CommandLine& line) : thread_(thread), line_(line) {}

  int run() {
    std::optional<std::string> key = current_key();
    if (!key || !run_with_cache(*key)) {
      Parts arguments = line_.program_arguments;
      arguments.insert(arguments.begin(), line_.target);
      java_.call(launcher_, jdk::tree_launcher.run, java_.flags(line_), java_.words(arguments));
    }
    return java_.finish(jdk::tree_fault);
  }

 private:
  std::optional<std::string> current_key() const { return source_key(line_, relevant_flags(line_)); }
  std::optional<std::string> key_of_tree(Handle root) {
    std::string folder = java_.text_of(root);
    return thread_.has_exception() ? std::nullopt : source_tree_key(line_, folder);
  }

  // False if the cache cannot serve this program, and nothing has been compiled.
  bool run_with_cache(const std::string& key) {
    Handle path = java_.call(launcher_, jdk::tree_launcher.get_file, java_.words({&line_.target, 1}));
    Handle file = java_.call_static(jdk::program_file.of, path);
    CacheEntry entry(key);
    if (std::span<const std::string_view> parts = entry.parts(); !parts.empty()) {
      Handle root = java_.call_static(jdk::program_descriptor.compute_root, path, java_.text(parts[kPackage]));
      if (key_of_tree(root) == parts[kTreeKey]) {
        if (!parts[kWarnings].empty()) java_.print(java_.text(parts[kWarnings]));
        execute(describe(file, root, parts), parts.subspan(kFirstClass));
        return true;
      }
    }
    Handle program = java_.call_static(jdk::program_descriptor.of, file);
    Handle root = java_.get(program, jdk::program_descriptor.source_root);
    std::optional<std::string> tree_key = key_of_tree(root);
    if (!tree_key) return thread_.has_exception();
    Parts parts = compile(program, *tree_key);
    // Files may have changed meanwhile.
    if (key_of_tree(root) == tree_key && key == current_key()) entry.write(parts);
    execute(program, std::vector<std::string_view>(parts.begin() + kFirstClass, parts.end()));
    return true;
  }

  Parts compile(Handle program, const std::string& tree_key) {
    Handle output = java_.construct(jdk::string_writer.init);
    Handle context = make_context(java_, line_, java_.construct(jdk::print_writer.init, output), program);
    java_.call(context, jdk::memory_context.compile_program);
    Handle failure = new_handle(thread_, take_exception(thread_));
    if (output) java_.print(java_.call(output, jdk::object.to_string));
    if (failure) thread_.pending_exception = failure.get();

    Handle package = java_.get(java_.get(program, jdk::program_descriptor.package_name), jdk::optional.value);
    Handle types = java_.call(java_.get(program, jdk::program_descriptor.type_names), jdk::collection.to_array);
    Parts names;
    for (int32_t i = 0; types && i < types.array()->length; ++i)
      names.push_back(to_modified_utf8(types.array()->get(i)));
    Parts parts{tree_key, package ? java_.text_of(package) : "", join(names, " "), java_.text_of(output)};
    java_.save_classes(java_.get(context, jdk::memory_context.in_memory_classes), parts);
    return parts;
  }

  // What parsing the file would give.
  Handle describe(Handle file, Handle root, std::span<const std::string_view> parts) {
    Handle package = parts[kPackage].empty() ? new_handle(thread_, nullptr) : java_.text(parts[kPackage]);
    Parts names = split(parts[kTypes], ' ');
    Handle types = java_.keep([&] {
      return new_filled_array(thread_, jdk::string.get(), names.size(),
                              [&](int i) { return new_string(thread_, names[i]); });
    });
    return java_.construct(jdk::program_descriptor.init, file, java_.call_static(jdk::optional.of_nullable, package),
                           java_.call_static(jdk::list.of_array, types), root);
  }

  void execute(Handle program, std::span<const std::string_view> saved_classes) {
    auto& row = jdk::memory_context;
    Handle classes = java_.construct(jdk::hash_map.init);
    java_.load_classes(classes, saved_classes);
    Handle context = java_.allocate(row);
    java_.set(context, row.out, java_.get(launcher_, jdk::tree_launcher.out));
    java_.set(context, row.program, program);
    java_.set(context, row.options, java_.allocate(jdk::javac_options));
    java_.set(context, row.in_memory_classes, classes);
    bare_context = new_global(context.get());
    running_line = &line_;
    java_.call(launcher_, jdk::tree_launcher.execute, context, java_.words(line_.program_arguments));
  }

  Thread& thread_;
  const CommandLine& line_;
  Script java_{thread_};
  Handle launcher_ = java_.construct(jdk::tree_launcher.init, java_.standard_error());
};

}  // namespace

bool runs_source_trees() {
  std::string_view name = jdk::tree_launcher.class_name();
  return !jdk_image.find_class(jdk_image.module_of(package_name(name)), name).empty();
}

int run_source_tree(Thread& thread, const CommandLine& line) { return TreeRun(thread, line).run(); }

}  // namespace demi
