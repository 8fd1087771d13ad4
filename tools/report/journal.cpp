#include "tools/report/journal.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "jit/observers.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "tools/report/bytecode_text.h"
#include "tools/report/records.h"
#include "vm/loader/loader.h"

namespace demi::report {
namespace {

// What is left of a full journal after making room. More at a time would lose more; less would sort more often.
constexpr double kShareLeft = 0.875;

size_t size_of(const JournalGraphs& graphs) {
  size_t bytes = graphs.origins.size() * sizeof(int);
  for (const JournalPass& pass : graphs.passes) bytes += sizeof pass + pass.changes.size();
  return bytes;
}

size_t size_of(const JournalCode& code) {
  size_t bytes = code.bytes.size() + (code.origins.size() + code.positions.size()) * sizeof(int);
  for (const CodeName& name : code.names) bytes += sizeof name + name.text.size();
  return bytes;
}

// It holds no pointer to a record but those of `indexes_`, which it drops as their classes are unloaded.
class Keeper {
 public:
  Keeper(size_t most_bytes, std::vector<std::string> kept) : most_bytes_(most_bytes), kept_(std::move(kept)) {}

  void add_history(uint32_t number, const Method& method, jit::Tier tier, jit::GraphHistory history) {
    std::lock_guard guard(lock_);
    const Place& place = methods_[index_of(method)];
    Entry& entry = entries_[number];
    entry.number = number;
    entry.is_full = tier == jit::Tier::kFull;
    entry.is_kept = std::ranges::any_of(kept_, [&](const std::string& name) { return names_place(name, place); });
    Origins& origins = entry.graphs.origins;
    for (const auto& [caller, inlined, bci] : history.origins)
      origins.insert(origins.end(), {caller, index_of(*inlined), bci, inlined->line_at(bci)});
    for (auto& [pass, changes] : history.steps) entry.graphs.passes.push_back({std::string(pass), std::move(changes)});
    count(entry, size_of(entry.graphs));
  }

  void add_code(const jit::CodeListing& listing, bool is_retired) {
    std::lock_guard guard(lock_);
    auto found = entries_.find(listing.compilation);
    if (found == entries_.end() || found->second.is_retired) return;
    Entry& entry = found->second;
    entry.is_retired = is_retired;
    entry.code = {listing.address, listing.bytes, {}, {}, {}};
    OriginWriter writer;
    auto add = [&](int caller, const Method& method, int bci) {
      return writer.add(caller, index_of(method), bci, method.line_at(bci));
    };
    for (const jit::CodeListing::Position& position : listing.positions) {
      int origin = -1;
      for (const auto& [method, bci] : position.callers) origin = add(origin, *method, bci);
      origin = add(origin, *position.method, position.bci);
      entry.code.positions.insert(entry.code.positions.end(), {static_cast<int>(position.offset), origin});
    }
    entry.code.origins = std::move(writer.origins);
    std::map<uint64_t, std::string_view> names;
    for (const auto& [address, text] : listing.names) names[address] = text;
    for (const auto& [address, text] : names) entry.code.names.push_back({address, std::string(text)});
    count(entry, size_of(entry.code));
  }

  // Classes may come and go for ever, so the bytecode of those that go has a limit of its own.
  void add_bytecode(const Class& klass, bool is_unloaded) {
    std::lock_guard guard(lock_);
    auto add = [&](const Method& method) {
      int index = index_of(method);
      indexes_.erase(&method);
      if (is_unloaded && unloaded_bytes_ > most_bytes_ / 4) return;
      methods_[index].bytecode = bytecode_text(method);
      unloaded_bytes_ += methods_[index].bytecode.size();
    };
    for (const Method& method : klass.methods) {
      if (method.translation != nullptr || indexes_.contains(&method)) add(method);
    }
    if (std::ranges::none_of(klass.methods, [](const Method& each) { return each.successor != nullptr; })) return;
    for (const auto& [method, index] : std::vector(indexes_.begin(), indexes_.end())) {
      if (method->holder == &klass) add(*method);
    }
  }

  Journal take() {
    std::lock_guard guard(lock_);
    Journal journal;
    journal.methods = methods_;
    for (auto& [number, entry] : std::exchange(entries_, {})) journal.compilations.push_back(std::move(entry));
    return journal;
  }

 private:
  struct Entry : JournalCompilation {
    bool is_kept = false;
    bool is_full = false;
    bool is_retired = false;
  };

  int index_of(const Method& method) {
    auto [known, is_new] = indexes_.try_emplace(&method, methods_.size());
    if (is_new) methods_.push_back({place_of(method, -1)});
    return known->second;
  }

  void count(const Entry& entry, size_t bytes) {
    if (!entry.is_kept) bytes_ += bytes;
    if (bytes_ > most_bytes_) make_room();
  }

  // Hot code is in the full tier, stays, and got there early. Graphs go before any code does.
  void make_room() {
    std::vector<Entry*> coldest_first;
    for (auto& [number, entry] : entries_) {
      if (!entry.is_kept && !(entry.graphs.passes.empty() && entry.code.bytes.empty())) coldest_first.push_back(&entry);
    }
    std::ranges::sort(coldest_first, {}, [](const Entry* entry) {
      return std::tuple(entry->is_full, !entry->is_retired, ~entry->number);
    });
    auto drop = [&](auto& part) {
      if (static_cast<double>(bytes_) > static_cast<double>(most_bytes_) * kShareLeft)
        bytes_ -= size_of(std::exchange(part, {}));
    };
    for (Entry* entry : coldest_first) drop(entry->graphs);
    for (Entry* entry : coldest_first) drop(entry->code);
  }

  const size_t most_bytes_;
  const std::vector<std::string> kept_;
  Mutex lock_{Rank::kReport};
  std::vector<JournalMethod> methods_;
  std::unordered_map<const Method*, int> indexes_;
  std::map<uint32_t, Entry> entries_;
  size_t bytes_ = 0;
  size_t unloaded_bytes_ = 0;
};

Keeper* keeper = nullptr;

}  // namespace

void start_journal(size_t most_bytes, std::vector<std::string> kept) {
  keeper = new Keeper(most_bytes, std::move(kept));
  jit::keep_history = [](uint32_t number, const Method& method, jit::Tier tier, jit::GraphHistory history) {
    keeper->add_history(number, method, tier, std::move(history));
  };
  subscribe(EventKind::kClassUnloaded, [](const Event& event) { keeper->add_bytecode(*event.classes.front(), true); });
}

void add_retired_code_to_journal(const jit::CodeListing& listing) {
  if (keeper != nullptr) keeper->add_code(listing, true);
}

Journal finish_journal() {
  int64_t duration_ns = uptime_ns();
  for (const jit::CodeListing& listing : jit::inspect_code()) keeper->add_code(listing, false);
  for (const Class* klass : loaded_classes()) keeper->add_bytecode(*klass, false);
  Journal journal = keeper->take();
  journal.duration_ns = duration_ns;
  for (const auto& [address, text] : jit::stub_names()) journal.names.push_back({address, text});
  return journal;
}

}  // namespace demi::report
