// Smalltalk-80's global method cache: one table for all calls, indexed by a hash of class and selector. An entry holds
// both and the method, and a miss replaces it. The original has one thread, and keeps the three in the table. Here the
// table points at entries that never change, so that no thread sees half of one.
#include "jit/backend/stub_writer.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// What hash_of() tells apart. Only the first tunables::global_cache_slots are used.
constexpr uint32_t kMostSlots = 1 << 16;

struct Entry {
  Low<Class> klass;
  Low<const void> selector;
  Low<Method> method;
  // Another entry of the same class.
  Low<Entry> next;
};

constinit Table<Entry> cached(kMostSlots);
// An entry that has been replaced is used again when its turn comes.
constinit PerClass<Entry> entries;

// A slot is this xor the class's number. It is the same at every call of a selector, so the stub has it as a constant.
uint32_t hash_of(const CallTarget& target) { return low_address(selector_of(target)) * 0x9e3779b1 >> 16; }

Entry& entry_for(const Miss& miss) {
  for (Entry* entry = entries.get(miss.klass); entry != nullptr; entry = entry->next) {
    if (entry->selector == selector_of(miss.target)) return *entry;
  }
  Entry& entry = make_records_for<Entry>(miss.klass, 1)[0];
  entry = {&miss.klass, selector_of(miss.target), &miss.selected, entries.get(miss.klass)};
  entries.set(miss.klass, entry);
  return entry;
}

class Global final : public Strategy {
 public:
  Global() noexcept : Strategy("global", "one cache for all calls, by class and selector, as in Smalltalk", "global") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{}, DispatchPlan::kCache, "every call probes the global method cache"};
  }

  std::string on_miss(CacheContents& /*cache*/, const Miss& miss, const Options& /*options*/) const override {
    cached.set((class_number(miss.klass) ^ hash_of(miss.target)) % tunables::global_cache_slots, entry_for(miss));
    return "its method is cached";
  }

  void emit(StubWriter& code, const CacheContents& /*cache*/) const override {
    constexpr auto kSlot = StubWriter::kA, kEntry = StubWriter::kB;
    code.load_class_number(kSlot);
    code.xor_(kSlot, hash_of(code.target));
    code.and_(kSlot, tunables::global_cache_slots - 1);
    code.load(kEntry, cached, kSlot);
    code.test(kEntry, kEntry);
    code.je(code.otherwise);
    code.cmp(code.field(kEntry, offsetof(Entry, klass)), code.kClass);
    code.jne(code.otherwise);
    code.cmp(code.field(kEntry, offsetof(Entry, selector)), code.selector_id());
    code.jne(code.otherwise);
    code.mov(kEntry, code.field(kEntry, offsetof(Entry, method)));
    code.jump_to_method(kEntry);
  }
};

const Global kGlobal;

}  // namespace
}  // namespace demi::jit
