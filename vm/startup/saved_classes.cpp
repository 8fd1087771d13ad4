// A program has one entry. With no bulk it is a list of uses; otherwise the bulk is the records, and the parts say
// which of them the VM's tables must know of.
#include "vm/startup/saved_classes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/threads/safepoint.h"
#include "vm/agents/agent.h"
#include "vm/linker/selection.h"
#include "vm/loader/dormant.h"
#include "vm/loader/loader.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/startup/cache.h"
#include "vm/startup/class_list.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

enum Part : uint8_t { kClasses, kSelectors };

// Empty if this run is to list nothing.
std::string key;
// Of those that have a class file.
size_t saved_count = 0;

bool saves_classes() {
  return !vm_options.cache_folder.empty() && vm_options.patches.empty() && vm_options.agents.empty() &&
         !maps_on_demand() && !is_watched();
}

// Besides the JDK, the records depend on these alone.
std::string key_of(std::string_view program, uintptr_t start) {
  Loader& boot = Loader::boot();
  std::array<uint64_t, 4> facts{start, low_address(&boot), low_address(boot.find_module("java.base")),
                                vm_options.finalizes};
  return std::string("classes").append(bytes_of_values(facts)).append(program);
}

void note_saved(std::span<Class* const> classes) {
  saved_count = std::ranges::count_if(classes, [](const Class* klass) { return klass->pool != nullptr; });
}

void restore(const CacheEntry& entry, uintptr_t start) {
  auto* records = static_cast<char*>(Arena::permanent().allocate(entry.bulk_size()));
  // If they are damaged, their memory is merely lost.
  if (low_address(records) != start || !entry.read_bulk(records)) return;
  std::span<Class* const> classes = values_in<Class*>(entry.parts()[kClasses]);
  adopt_classes(classes);
  adopt_selectors(values_in<Selector*>(entry.parts()[kSelectors]));
  note_saved(classes);
}

void make_and_save(Thread& thread, const CacheEntry& entry, uintptr_t start) {
  begin_loading_ahead();
  prepare_listed(thread, entry.parts());
  std::vector<Class*> classes = end_loading_ahead();
  std::array parts{std::string(bytes_of_values(classes)), std::string(bytes_of_values(interned_selectors()))};
  std::string_view records(at_address<char>(start), Arena::permanent().close_chunk() - start);
  entry.write(parts, Basis::kLoadedClasses, records);
  note_saved(classes);
}

// A list includes what was saved, so a program that has several ways to run ends up with the classes of all.
void list_at_exit() {
  // Native code may call exit() while the world runs. An agent that came late may have changed any class.
  if (key.empty() || !is_halted || first_agent != nullptr) return;
  std::vector<Class*> classes = loaded_base_classes();
  if (classes.size() <= saved_count + saved_count / tunables::unsaved_classes_divisor) return;
  CacheEntry entry(key);
  if (entry.is_writable()) entry.write(list_uses(classes));
}

}  // namespace

void use_saved_classes(Thread& thread, std::string_view program) {
  if (program.empty() || !saves_classes()) return;
  uintptr_t start = Arena::permanent().close_chunk();
  key = key_of(program, start);
  CacheEntry entry(key);
  if (entry.bulk_size() != 0) {
    restore(entry, start);
  } else if (!entry.parts().empty() && entry.is_writable()) {
    make_and_save(thread, entry, start);
  }
  // Unlike atexit(), it reaches the C library.
  on_exit([](int, void*) { list_at_exit(); }, nullptr);
}

void postpone_saving_classes() { key.clear(); }

}  // namespace demi
