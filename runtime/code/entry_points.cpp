#include "runtime/code/entry_points.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <unordered_set>
#include <vector>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/tunables.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/compiled_code.h"
#include "runtime/records/arena.h"

namespace demi {

// What leads to a method, apart from vtables.
struct MethodLinks {
  CodeAddress trampoline = 0;
  std::unordered_set<CodeAddress> displacements;
  std::vector<InterfaceSlot*> interface_slots;
};

namespace {

constexpr size_t kTrampolineBytes = 11;

bool entries_are_used = false;

void free_trampoline(void* address) { free_code(kTrampolineCode, low_address(address), kTrampolineBytes); }

// mov r11d, method; jmp kInterpreterBridge
CodeAddress make_trampoline(const Method& method) {
  std::array<uint8_t, kTrampolineBytes> bytes{0x41, 0xbb, 0, 0, 0, 0, 0xe9};
  CodeAddress address = allocate_code(kTrampolineCode, bytes.size());
  // A method's record is over ten times as large as its trampoline, so the records run out first.
  DEMI_CHECK(address != 0);
  uint32_t record = low_address(&method);
  uint32_t distance = kInterpreterBridge - (address + bytes.size());
  std::memcpy(&bytes[2], &record, sizeof record);
  std::memcpy(&bytes[7], &distance, sizeof distance);
  write_code(address, bytes);
  Arena::of(&method).at_free(free_trampoline, at_address<void>(address));
  return address;
}

std::vector<Class*>& published() {
  static auto& classes = *new std::vector<Class*>;
  return classes;
}

MethodLinks& links_of(Method& method) {
  // Until a method has links it has never been compiled, so its entry is the trampoline.
  if (method.links == nullptr)
    method.links = Arena::of(&method).make<MethodLinks>(MethodLinks{entry_of(method), {}, {}});
  return *method.links;
}

auto& overflows() {
  static std::map<std::pair<const Class*, const Selector*>, const Overflow*> map;
  return map;
}

void update_vtables(Method& method, size_t slot) {
  std::vector<Class*> pending{method.holder};
  while (!pending.empty()) {
    Class& klass = *pending.back();
    pending.pop_back();
    if (klass.vtable_methods[slot] != &method) continue;
    std::atomic_ref(klass.vtable()[slot]).store(method.entry, std::memory_order_release);
    for (Class* sub = klass.first_subclass; sub != nullptr; sub = sub->next_sibling) pending.push_back(sub);
  }
}

void redirect_callers(Method& method, CodeAddress entry) {
  MethodLinks& links = links_of(method);
  method.entry = entry;
  for (CodeAddress displacement : links.displacements) patch_displacement(displacement, entry);
  for (InterfaceSlot* slot : links.interface_slots) std::atomic_ref(slot->code).store(entry);
  // A method that overrides a package-private one may have several slots.
  const auto& own = method.holder->vtable_methods;
  for (size_t slot = 0; slot < own.size(); ++slot) {
    if (own[slot] == &method) update_vtables(method, slot);
  }
}

// A method stays marked as overridden, which only makes hierarchy analysis look further.
void forget_dying_classes() {
  std::lock_guard guard(hierarchy_lock());
  std::unordered_set<Class*> bereft;
  std::unordered_set<const Method*> selected;
  std::erase_if(published(), [&](const Class* klass) {
    if (!is_dying(klass)) return false;
    if (!is_dying(klass->super)) bereft.insert(klass->super);
    for (const Method* method : klass->interface_methods) {
      if (method != nullptr && !is_dying(method)) selected.insert(method);
    }
    return true;
  });
  for (Class* super : bereft) {
    for (Class** link = &super->first_subclass; *link != nullptr;) {
      if (is_dying(*link)) {
        *link = (*link)->next_sibling;
      } else {
        link = &(*link)->next_sibling;
      }
    }
  }
  for (const Method* method : selected) std::erase_if(method->links->interface_slots, is_dying);
  if (std::erase_if(overflows(), [](const auto& entry) { return is_dying(entry.second); }) != 0) {
    std::ranges::replace_if(recent_overflows(), is_dying, nullptr);
  }
}

const UnloadHook kHook(forget_dying_classes);

}  // namespace

Mutex& hierarchy_lock() {
  static Mutex lock{Rank::kHierarchy};
  return lock;
}

void publish_vtable(Class& klass) {
  size_t inherited = klass.super == nullptr ? 0 : klass.super->vtable_methods.size();
  for (size_t slot = 0; slot < klass.vtable_methods.size(); ++slot) {
    Method& method = *klass.vtable_methods[slot];
    klass.vtable()[slot] = entry_of(method);
    if (slot < inherited && klass.super->vtable_methods[slot] != &method) {
      klass.super->vtable_methods[slot]->is_overridden = true;
    }
  }
  if (klass.super != nullptr) klass.next_sibling = std::exchange(klass.super->first_subclass, &klass);
  published().push_back(&klass);
  klass.is_published = true;
}

std::span<Class* const> published_classes() { return published(); }

CodeAddress entry_of(Method& method) {
  if (method.entry == 0 && entries_are_used) {
    method.entry.store(make_trampoline(method), std::memory_order_release);
    if (method.links != nullptr) method.links->trampoline = method.entry;
  }
  return method.entry;
}

// The program goes on linking classes meanwhile, and those fill their own tables.
void start_using_entries() {
  std::unique_lock guard(hierarchy_lock());
  entries_are_used = true;
  for (const auto& [key, overflow] : overflows()) entry_of(*overflow->method);
  for (size_t index = published().size(); index-- > 0; guard.unlock(), guard.lock()) {
    Class& klass = *published()[index];
    for (size_t slot = 0; slot < klass.vtable_methods.size(); ++slot)
      klass.vtable()[slot] = entry_of(*klass.vtable_methods[slot]);
    for (size_t slot = 0; slot < kInterfaceTableSize; ++slot) {
      if (Method* selected = klass.interface_methods[slot]) klass.interface_table[slot].code = entry_of(*selected);
    }
  }
}

void set_compiled_code(Method& method, CompiledCode* code) {
  MethodLinks& links = links_of(method);
  CodeAddress entry = code == nullptr ? links.trampoline : code->begin;
  // Whoever sees that there is code may call the entry, and must not be sent back to the interpreter again and again.
  if (code == nullptr) method.compiled = nullptr;
  redirect_callers(method, entry);
  method.compiled = code;
  if (method.revision != nullptr) redirect_callers(*method.revision->original, entry);
}

void install_revision(Method& revision) {
  Method& original = *revision.revision->original;
  if (original.successor != nullptr) original.successor->successor = &original;
  original.successor = &revision;
  if (entries_are_used) redirect_callers(original, entry_of(revision));
}

void link_call(CodeAddress displacement, Method& callee) {
  links_of(callee).displacements.insert(displacement);
  patch_displacement(displacement, callee.entry);
}

void unlink_call(CodeAddress displacement, Method& callee) { links_of(callee).displacements.erase(displacement); }

std::span<Low<const Overflow>> recent_overflows() {
  static const auto table = Arena::permanent().make_array<Low<const Overflow>>(size_t{1} << kOverflowBits);
  return table;
}

Method* find_in_overflow(const Class& receiver, const Selector& selector) {
  uint32_t hash = (low_address(&receiver) ^ low_address(&selector)) * kOverflowMixer;
  std::atomic_ref recent(recent_overflows()[hash >> (32 - kOverflowBits)]);
  const Overflow* found = recent.load(std::memory_order_acquire);
  if (found != nullptr && found->receiver == &receiver && found->selector == &selector) return found->method;
  std::lock_guard guard(hierarchy_lock());
  auto known = overflows().find({&receiver, &selector});
  if (known == overflows().end()) return nullptr;
  recent.store(known->second, std::memory_order_release);
  return known->second->method;
}

void add_to_interface_table(Class& receiver, Selector& selector, Method& selected) {
  std::lock_guard guard(hierarchy_lock());
  for (uint32_t probe = 0; probe < tunables::interface_probes; ++probe) {
    uint32_t index = (selector.home_slot + probe) % kInterfaceTableSize;
    InterfaceSlot& slot = receiver.interface_table[index];
    if (slot.selector == &selector) return;
    if (slot.selector != nullptr) continue;
    links_of(selected).interface_slots.push_back(&slot);
    receiver.interface_methods[index] = &selected;
    slot.code = selected.entry;
    std::atomic_thread_fence(std::memory_order_release);
    slot.selector = &selector;
    return;
  }
  entry_of(selected);
  const Overflow*& overflow = overflows()[{&receiver, &selector}];
  if (overflow == nullptr) overflow = Arena::of(&receiver).make<Overflow>(Overflow{&receiver, &selector, &selected});
}

}  // namespace demi
