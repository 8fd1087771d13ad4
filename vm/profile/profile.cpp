#include "vm/profile/profile.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "vm/bytecode/instruction.h"
#include "vm/profile/key_pattern.h"

namespace demi {
namespace {

bool has_type_profile(Opcode opcode) {
  return opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface || opcode == Opcode::kCheckcast ||
         opcode == Opcode::kInstanceof;
}

bool has_key_pattern(int cases) { return cases >= tunables::jump_table_cases; }

size_t record_size(const Method& method, const Instruction& instruction) {
  if (is_conditional(instruction.opcode)) return sizeof(BranchProfile);
  if (has_type_profile(instruction.opcode)) return sizeof(TypeProfile);
  switch (instruction.opcode) {
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch: {
      int cases = SwitchTable(method.bytecode, instruction.bci).size();
      return (cases + 1) * sizeof(uint32_t) + (has_key_pattern(cases) ? sizeof(KeyPattern) : 0);
    }
    default: return 0;
  }
}

}  // namespace

struct MethodProfile::Callee {
  int bci;
  MethodProfile* profile;
  Callee* next;
};

MethodProfile& MethodProfile::of(Method& method) {
  MethodProfile* profile = method.profile.load(std::memory_order_acquire);
  if (profile != nullptr) return *profile;
  MethodProfile& made = create(method, Arena::of(&method));
  return method.profile.compare_exchange_strong(profile, &made) ? made : *profile;
}

MethodProfile& MethodProfile::create(Method& method, Arena& arena) {
  size_t count = 0;
  size_t bytes = 0;
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    size_t size = record_size(method, instruction);
    count += size == 0 ? 0 : 1;
    bytes += size;
  }
  auto& profile = *new (arena.allocate(sizeof(MethodProfile) + bytes)) MethodProfile;
  profile.method_ = &method;
  profile.size_ = sizeof(MethodProfile) + bytes;
  profile.invocation_limit = profile.back_edge_limit = first_limit;
  profile.older_ = newest.exchange(&profile);
  if (count == 0) return profile;
  profile.records_ = arena.make_array<Record>(count);
  auto* data = reinterpret_cast<uint8_t*>(&profile + 1);
  Record* record = profile.records_.data();
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    size_t size = record_size(method, instruction);
    if (size != 0)
      *record++ = {static_cast<uint32_t>(instruction.bci), has_type_profile(instruction.opcode),
                   std::exchange(data, data + size)};
  }
  return profile;
}

void* MethodProfile::record_at(int bci) const {
  auto found = std::lower_bound(records_.begin(), records_.end(), static_cast<uint32_t>(bci),
                                [](const Record& record, uint32_t wanted) { return record.bci < wanted; });
  DEMI_ASSERT(found != records_.end() && found->bci == static_cast<uint32_t>(bci));
  return found->address;
}

void MethodProfile::fade(double factor) {
  auto scale = [&](uint32_t& count) { count = static_cast<uint32_t>(std::ceil(count * factor)); };
  scale(invocations);
  scale(back_edges);
  for (const Record& record : records_) {
    if (record.holds_types) {
      auto& types = *static_cast<TypeProfile*>(record.address.get());
      for (TypeProfile::Row& row : types.rows) scale(row.count);
      scale(types.others);
      scale(types.nulls);
    } else {
      size_t counts = record_size(*method_, decode(method_->bytecode, record.bci)) / sizeof(uint32_t);
      std::for_each_n(static_cast<uint32_t*>(record.address.get()), counts, scale);
    }
  }
  for (Callee* each = callees_.load(std::memory_order_acquire); each != nullptr; each = each->next)
    each->profile->fade(factor);
}

void MethodProfile::postpone_limits(uint32_t by) {
  // Counts that never pass half their range can always be given a limit above them.
  for (uint32_t* count : {&invocations, &back_edges}) *count = std::min<uint32_t>(*count, INT32_MAX);
  invocation_limit = std::min<uint64_t>(uint64_t{invocations} + by, UINT32_MAX);
  back_edge_limit = std::min<uint64_t>(uint64_t{back_edges} + by, UINT32_MAX);
}

std::vector<Tally> MethodProfile::tallies() const {
  std::vector<Tally> all;
  auto note = [&](size_t bci, size_t slot, uint32_t count, Class* klass = nullptr) {
    if (count != 0) all.push_back({static_cast<uint16_t>(bci), static_cast<uint16_t>(slot), count, klass});
  };
  note(0, Tally::kInvocations, invocations);
  note(0, Tally::kBackEdges, back_edges);
  for (int bci = 0; marks_ != nullptr && bci < std::ssize(method_->bytecode); ++bci)
    note(bci, Tally::kMarks, marks(bci));
  for (const Record& record : records_) {
    const auto* words = static_cast<const uint32_t*>(record.address.get());
    size_t first = 0;
    size_t bytes = record_size(*method_, decode(method_->bytecode, record.bci));
    if (record.holds_types) {
      for (auto [klass, count] : static_cast<const TypeProfile*>(record.address.get())->rows) {
        if (klass != nullptr) note(record.bci, 0, count, klass);
      }
      first = offsetof(TypeProfile, others) / sizeof(uint32_t);
    } else if (bytes > sizeof(BranchProfile) && has_key_pattern(SwitchTable(method_->bytecode, record.bci).size())) {
      bytes -= sizeof(KeyPattern) - offsetof(KeyPattern, last);
    }
    for (size_t slot = first; slot < bytes / sizeof(uint32_t); ++slot) note(record.bci, slot, words[slot]);
  }
  return all;
}

void MethodProfile::add(const Tally& tally) {
  auto [bci, slot, count, klass] = tally;
  if (klass != nullptr) return types(bci).record(klass, count);
  if (slot == Tally::kMarks) return mark(bci, count);
  (slot == Tally::kInvocations ? invocations : slot == Tally::kBackEdges ? back_edges : cases(bci)[slot]) += count;
}

void MethodProfile::clear_all() {
  for (MethodProfile* each = newest; each != nullptr; each = each->older_) {
    each->invocations = each->back_edges = 0;
    each->postpone_limits(first_limit);
    std::fill_n(reinterpret_cast<uint8_t*>(each + 1), each->size_ - sizeof(MethodProfile), 0);
    if (uint16_t* marks = each->marks_) std::fill_n(marks, each->method_->bytecode.size(), 0);
  }
}

void MethodProfile::mark(int bci, uint16_t bits) {
  if ((marks(bci) & bits) == bits) return;
  if (marks_ == nullptr) {
    uint16_t* none = nullptr;
    marks_.compare_exchange_strong(none, Arena::of(this).make_array<uint16_t>(method_->bytecode.size()).data());
  }
  std::atomic_ref(marks_.load()[bci]).fetch_or(bits);
}

uint16_t MethodProfile::marks(int bci) const {
  uint16_t* all = marks_.load(std::memory_order_acquire);
  return all == nullptr ? 0 : std::atomic_ref(all[bci]).load(std::memory_order_relaxed);
}

MethodProfile& MethodProfile::add_callee(int bci, Method& callee) {
  Callee* added = nullptr;
  // Another compile may add the same one meanwhile.
  for (Callee* first = callees_.load();;) {
    if (MethodProfile* known = find_callee(bci, callee)) return *known;
    Arena& arena = Arena::shorter_lived(Arena::of(this), Arena::of(&callee));
    if (added == nullptr) added = arena.make<Callee>(Callee{bci, &create(callee, arena), nullptr});
    added->next = first;
    if (callees_.compare_exchange_weak(first, added)) return *added->profile;
  }
}

MethodProfile* MethodProfile::find_callee(int bci, const Method& callee) const {
  for (Callee* each = callees_.load(std::memory_order_acquire); each != nullptr; each = each->next) {
    if (each->bci == bci && each->profile->method_ == &callee) return each->profile;
  }
  return nullptr;
}

std::vector<std::pair<int, MethodProfile*>> MethodProfile::callees() const {
  std::vector<std::pair<int, MethodProfile*>> all;
  for (Callee* each = callees_.load(std::memory_order_acquire); each != nullptr; each = each->next)
    all.emplace_back(each->bci, each->profile);
  return all;
}

const UnloadHook MethodProfile::kHook(forget_dying_classes);

// Profiles are made only by threads that are running, so no list is growing.
void MethodProfile::forget_dying_classes() {
  auto is_lost = [](const MethodProfile* profile) { return is_dying(profile) || is_dying(profile->method_); };
  MethodProfile* kept = nullptr;
  for (MethodProfile* next = newest; next != nullptr;) {
    MethodProfile& profile = *std::exchange(next, next->older_);
    if (is_lost(&profile)) continue;
    profile.older_ = std::exchange(kept, &profile);
    profile.forget_dying_rows();
    for (Callee* other = profile.callees_.exchange(nullptr); other != nullptr;) {
      Callee& callee = *std::exchange(other, other->next);
      if (!is_lost(callee.profile)) callee.next = profile.callees_.exchange(&callee);
    }
  }
  newest = kept;
}

void MethodProfile::forget_dying_rows() {
  for (const Record& record : records_) {
    if (!record.holds_types) continue;
    auto& rows = static_cast<TypeProfile*>(record.address.get())->rows;
    auto is_lost = [](const TypeProfile::Row& row) { return is_dying(row.klass); };
    std::fill(std::remove_if(rows.begin(), rows.end(), is_lost), rows.end(), TypeProfile::Row{});
  }
}

}  // namespace demi
