// The code and the profiles that a program's runs have saved, and the entry of the cache that they are kept in.
//
// An entry of a method has several *versions* of code, as it had in the run that compiled them: each needs more of the
// program to have been loaded than the one before.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jit/saved/answers.h"
#include "vm/startup/cache.h"

namespace demi::jit {

struct EntryName {
  ClassIdentity holder;
  uint32_t method;
  int32_t loop_bci;

  // Nothing if the method has no name that lasts.
  static std::optional<EntryName> of(const Method& method, int loop_bci);
  bool operator<(const EntryName& other) const {
    return std::tie(holder, method, loop_bci) < std::tie(other.holder, other.method, other.loop_bci);
  }
};

// One version of code, or one profile.
struct Item {
  enum Kind : uint16_t { kQuickCode, kFullCode, kProfile };

  // What the file holds of it.
  struct Label {
    EntryName name;
    uint32_t offset;
    uint32_t size;
    // That it took to compile.
    uint32_t micros;
    Kind kind;
    // How often the file has been written since a run last used it.
    uint16_t idle_writes;
  } label;

  bool was_used = false;
  // Why it could not be used when that was last tried: a class, or else another premise.
  std::optional<AwaitedClass> awaited{};
  uint32_t failures = 0;
  uint32_t rounds_to_skip = 0;
};

struct SavedEntry {
  std::vector<Item> versions;
  // This run has used or passed over those before it.
  size_t next = 0;
  std::optional<Item> profile;
};

class Store {
 public:
  // Reads the file, and touches no object.
  explicit Store(std::string_view key);

  // In the order in which they were first compiled.
  std::deque<SavedEntry>& entries() { return entries_; }
  SavedEntry* find(const EntryName& name);
  std::string_view bytes_of(const Item& item) const { return {&bytes_[item.label.offset], item.label.size}; }

  bool has_room() const;
  // The code comes before the versions that this run has yet to use, or with `is_last` after them all.
  void add_code(const EntryName& name, Item::Kind kind, std::string_view bytes, int64_t nanos, bool is_last);
  void set_profile(const EntryName& name, std::string_view bytes);

  // Whether enough has been added to pay for it.
  bool is_worth_writing() const;
  // It leaves out what has long been idle.
  void write();

 private:
  SavedEntry& entry_for(const EntryName& name);
  std::optional<Item> append(const EntryName& name, Item::Kind kind, std::string_view bytes);

  CacheEntry file_;
  // Those of the file, and then the new ones. It takes memory only where it is touched.
  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t size_of_file_ = 0;
  std::deque<SavedEntry> entries_;
  std::map<EntryName, SavedEntry*> by_name_;
};

}  // namespace demi::jit
