#include "vm/loader/boot_path.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>

#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "runtime/base/files.h"
#include "runtime/base/locks.h"
#include "runtime/records/names.h"
#include "vm/classfile/format_check.h"
#include "vm/classfile/parser.h"
#include "vm/loader/image.h"
#include "vm/loader/loader.h"
#include "vm/loader/module.h"
#include "vm/options.h"

namespace demi {
namespace {

Mutex lock{Rank::kBootPath};
// Null for a path that is no jar.
std::map<std::string, void*> jars;
std::map<std::string, std::string> package_locations;
// Each version lasts for ever.
constinit std::atomic<const std::vector<std::string>*> appended_path = &vm_options.boot_path;

template <typename Function>
Function* zip_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(zip_library(), name));
}

// The library's own readers of jars need the classes that are being loaded.
std::optional<std::string> read_from_jar(const std::string& path, std::string name) {
  std::lock_guard guard(lock);
  auto [known, is_new] = jars.try_emplace(path);
  const char* problem = nullptr;
  if (is_new) known->second = zip_function<void*(const char*, const char**)>("ZIP_Open")(path.c_str(), &problem);
  void* jar = known->second;
  if (jar == nullptr) return std::nullopt;
  int32_t size = 0;
  int32_t name_length = 0;
  void* entry =
      zip_function<void*(void*, char*, int32_t*, int32_t*)>("ZIP_FindEntry")(jar, name.data(), &size, &name_length);
  if (entry == nullptr || size < 0) return std::nullopt;
  std::string bytes(size, '\0');
  name.resize(name_length);
  if (!zip_function<bool(void*, void*, char*, char*)>("ZIP_ReadEntry")(jar, entry, bytes.data(), name.data()))
    return std::nullopt;
  return bytes;
}

std::optional<ClassOnPath> search(const std::vector<std::string>& path, std::string_view name) {
  // No class has such a name, and it could lead out of a folder.
  if (name.find('.') != std::string_view::npos) return std::nullopt;
  std::string file = concat({name, ".class"});
  for (const std::string& entry : path) {
    if (entry.empty()) continue;
    std::optional<std::string> text = read_file(concat({entry, "/", file}), INT32_MAX);
    if (!text && errno == ENOTDIR) text = read_from_jar(entry, file);
    if (text) return ClassOnPath{std::move(*text), entry};
  }
  return std::nullopt;
}

[[noreturn]] void refuse_patch(const ClassOnPath& found, std::string_view problem) {
  std::fprintf(stderr, "%s\n", concat({"demi: --patch-module: in ", found.entry, ": ", problem}).c_str());
  std::_Exit(1);
}

LibraryFile find_patched_class(std::string_view module, std::string_view name) {
  auto patch = std::ranges::find(vm_options.patches, module, &ModulePatch::module);
  std::optional<ClassOnPath> found = patch != vm_options.patches.end() ? search(patch->path, name) : std::nullopt;
  if (!found) return {};
  if (auto fault = check_format(found->bytes(), name)) refuse_patch(*found, fault->message);
  std::span<uint8_t> kept = Arena::permanent().make_array<uint8_t>(found->text.size());
  std::ranges::copy(found->bytes(), kept.begin());
  if (parse_class_file(kept.data(), false, Arena::permanent()).name() != name)
    refuse_patch(*found, concat({name, ".class holds another class"}));
  return {kept, found->entry};
}

}  // namespace

bool is_patched(std::string_view module) {
  return std::ranges::count(vm_options.patches, module, &ModulePatch::module) != 0;
}

LibraryFile find_library_file(std::string_view name) {
  const Module* module = Loader::boot().module_of_package(package_name(name));
  if (module == nullptr) return {};
  LibraryFile patched = find_patched_class(module->name, name);
  return !patched.bytes.empty() ? patched : LibraryFile{jdk_image.find_class(module->name, name), {}};
}

void extend_boot_path(const std::string& entry) {
  std::lock_guard guard(lock);
  auto* longer = Arena::permanent().make<std::vector<std::string>>(*appended_path.load());
  longer->push_back(entry);
  appended_path = longer;
}

std::optional<ClassOnPath> find_appended_class(std::string_view name) {
  const std::vector<std::string>& path = *appended_path;
  if (path.empty()) return std::nullopt;
  Loader& boot = Loader::boot();
  // Nothing can be appended to a package of a module.
  const Module* module = boot.module_of_package(package_name(name));
  if (module != nullptr && module != &boot.unnamed_module()) return std::nullopt;
  std::optional<ClassOnPath> found = search(path, name);
  if (!found) return std::nullopt;
  std::lock_guard guard(lock);
  package_locations.emplace(package_name(name), found->entry);
  return found;
}

std::string appended_package_location(const std::string& package) {
  std::lock_guard guard(lock);
  auto known = package_locations.find(package);
  return known != package_locations.end() ? known->second : "";
}

}  // namespace demi
