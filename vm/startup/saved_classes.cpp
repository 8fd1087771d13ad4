// A program has one entry. Either it is a list of uses, whose bulk is class files; or the bulk is the records, and the
// parts, which are fewer, say which of them the VM's tables must know of.
#include "vm/startup/saved_classes.h"

#include <algorithm>
#include <memory>

#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "vm/classfile/format_check.h"
#include "vm/linker/selection.h"
#include "vm/loader/dormant.h"
#include "vm/loader/image.h"
#include "vm/loader/loader.h"
#include "vm/options.h"
#include "vm/startup/cache.h"
#include "vm/startup/class_list.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

// Both kinds of entry begin with the class path.
enum ListPart : uint8_t { kSources, kPaths, kUses };
enum RecordsPart : uint8_t { kClasses = kSources + 1, kSelectors, kImageStamp, kRecordsPartCount };

// Empty if this run is to list nothing.
std::string key;
Region saved_records{};
std::vector<Class*> saved_classes;
std::vector<SavedSource> saved_sources;

bool saves_classes() {
  return !vm_options.cache_folder.empty() && vm_options.patches.empty() && vm_options.agents.empty() &&
         !maps_on_demand() && !is_watched();
}

// Besides the class files, the records depend on these alone.
std::string key_of(std::string_view program, uintptr_t start) {
  Loader& boot = Loader::boot();
  std::array<uint64_t, 5> facts{start, low_address(&boot), low_address(boot.find_module("java.base")),
                                vm_options.finalizes, accepts_preview_classes};
  return std::string("classes").append(bytes_of_values(facts)).append(program);
}

template <typename T>
std::vector<T> copy_of(std::string_view part) {
  std::span<const T> values = values_in<T>(part);
  return {values.begin(), values.end()};
}

void restore(CacheEntry& entry, uintptr_t start) {
  auto* records = static_cast<char*>(Arena::permanent().allocate(entry.bulk_size()));
  // If they are damaged, their memory is merely lost.
  if (low_address(records) != start || !entry.read_bulk(records)) return;
  saved_records = {start, start + entry.bulk_size()};
  saved_classes = copy_of<Class*>(entry.parts()[kClasses]);
  saved_sources = copy_of<SavedSource>(entry.parts()[kSources]);
  is_image_of_saved_classes = entry.parts()[kImageStamp] == image_stamp();
  adopt_classes(saved_classes);
  adopt_selectors(values_in<Selector*>(entry.parts()[kSelectors]));
}

void make_and_save(Thread& thread, CacheEntry& entry, uintptr_t start) {
  auto files = std::make_unique_for_overwrite<char[]>(entry.bulk_size());
  if (!entry.read_bulk(files.get())) return;
  // Else a program that changes before every run would be saved in every run.
  key.clear();
  begin_loading_ahead();
  prepare_listed(thread, entry.parts().subspan(kUses), {files.get(), entry.bulk_size()});
  saved_classes = end_loading_ahead();
  saved_sources = copy_of<SavedSource>(entry.parts()[kSources]);
  is_image_of_saved_classes = true;
  add_checksums(saved_sources, entry.parts()[kPaths]);
  std::array parts{std::string(bytes_of_values(saved_sources)), std::string(bytes_of_values(saved_classes)),
                   std::string(bytes_of_values(interned_selectors())), image_stamp()};
  saved_records = {start, Arena::permanent().close_chunk()};
  entry.write(parts, Basis::kLoadedClasses,
              std::array{std::string_view(at_address<char>(start), saved_records.size())});
}

bool lacks_many(std::span<Class* const> classes) {
  auto has_file = [](const Class* klass) { return klass->pool != nullptr; };
  auto saved = static_cast<size_t>(std::ranges::count_if(saved_classes, has_file));
  auto is_new = [](const Class* klass) { return !klass->is_hidden && !saved_records.contains(low_address(klass)); };
  return static_cast<size_t>(std::ranges::count_if(classes, is_new)) > saved / tunables::unsaved_classes_divisor;
}

// A list includes what was saved, so a program that has several ways to run ends up with the classes of all.
SavingJob plan_list() {
  if (key.empty()) return {};
  std::vector<Class*> classes = listable_classes();
  OpenClassPath path;
  if (classes.empty() || (!lacks_many(classes) && !path.has_changed())) return {};
  return [=] {
    CacheEntry entry(key);
    if (!entry.is_writable()) return;
    auto [parts, files] = list_uses(classes, saved_classes, path);
    parts.insert(parts.begin(), {std::string(bytes_of_values(path.sources())), path.paths()});
    entry.write(parts, Basis::kWholeImage, files);
  };
}

}  // namespace

void use_saved_classes(Thread& thread, std::string_view program) {
  if (program.empty() || !saves_classes()) return;
  uintptr_t start = Arena::permanent().close_chunk();
  key = key_of(program, start);
  CacheEntry entry(key);
  if (entry.parts().size() == kRecordsPartCount) {
    restore(entry, start);
  } else if (!entry.parts().empty() && entry.is_writable()) {
    make_and_save(thread, entry, start);
  }
  watch_class_path(saved_sources);
  save_at_exit(plan_list);
}

void postpone_saving_classes() { key.clear(); }

}  // namespace demi
