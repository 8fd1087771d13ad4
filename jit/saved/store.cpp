// The entry's one part is the labels, with the versions of each entry in order. Its bulk is the items.
#include "jit/saved/store.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/base/tunables.h"

namespace demi::jit {

std::optional<EntryName> EntryName::of(const Method& method, int loop_bci) {
  ClassIdentity holder = identity_of(*method.holder);
  std::optional<uint32_t> index = index_in_holder(method);
  return holder != ClassIdentity::kNone && index ? std::optional(EntryName{holder, *index, loop_bci}) : std::nullopt;
}

Store::Store(std::string_view key)
    : file_(key), bytes_(std::make_unique_for_overwrite<char[]>(tunables::most_saved_code_bytes)) {
  if (file_.bulk_size() == 0 || file_.bulk_size() > tunables::most_saved_code_bytes || !file_.read_bulk(bytes_.get()))
    return;
  size_ = size_of_file_ = file_.bulk_size();
  for (const Item::Label& label : values_in<Item::Label>(file_.parts().front())) {
    SavedEntry& entry = entry_for(label.name);
    label.kind == Item::kProfile ? entry.profile.emplace(Item{label}) : entry.versions.emplace_back(Item{label});
  }
}

SavedEntry* Store::find(const EntryName& name) {
  auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

SavedEntry& Store::entry_for(const EntryName& name) {
  SavedEntry*& entry = by_name_[name];
  if (entry == nullptr) entry = &entries_.emplace_back();
  return *entry;
}

bool Store::has_room() const { return size_ < tunables::most_saved_code_bytes; }

std::optional<Item> Store::append(const EntryName& name, Item::Kind kind, std::string_view bytes) {
  if (bytes.size() > tunables::most_saved_code_bytes - size_) return std::nullopt;
  size_t offset = std::exchange(size_, size_ + bytes.size());
  bytes.copy(&bytes_[offset], bytes.size());
  return Item{{name, static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes.size()), 0, kind, 0}, true};
}

void Store::add_code(const EntryName& name, Item::Kind kind, std::string_view bytes, int64_t nanos, bool is_last) {
  std::optional<Item> item = append(name, kind, bytes);
  if (!item) return;
  item->label.micros = nanos / kNanosPerMicro;
  SavedEntry& entry = entry_for(name);
  if (is_last) entry.next = entry.versions.size();
  entry.versions.insert(entry.versions.begin() + static_cast<ptrdiff_t>(entry.next++), *item);
}

void Store::set_profile(const EntryName& name, std::string_view bytes) {
  if (std::optional<Item> item = append(name, Item::kProfile, bytes)) entry_for(name).profile = item;
}

bool Store::is_worth_writing() const {
  size_t added = size_ - size_of_file_;
  size_t least = std::max(tunables::least_saved_code_bytes, size_of_file_ / tunables::unsaved_code_divisor);
  // Only writing makes room in a full one.
  return (added >= least || (added != 0 && size_ + least > tunables::most_saved_code_bytes)) && file_.is_writable();
}

void Store::write() {
  std::vector<Item::Label> labels;
  std::vector<std::string_view> kept;
  uint32_t size = 0;
  auto keep = [&](Item item) {
    item.label.idle_writes = item.was_used ? 0 : item.label.idle_writes + 1;
    if (item.label.idle_writes > tunables::idle_code_writes) return;
    kept.push_back(bytes_of(item));
    item.label.offset = std::exchange(size, size + item.label.size);
    labels.push_back(item.label);
  };
  for (SavedEntry& entry : entries_) {
    while (entry.versions.size() > tunables::saved_versions) {
      auto uselessness = [](const Item& item) { return item.was_used ? 0 : item.label.idle_writes + 1; };
      entry.versions.erase(std::ranges::max_element(entry.versions, {}, uselessness));
    }
    std::ranges::for_each(entry.versions, keep);
    if (entry.profile) keep(*entry.profile);
  }
  file_.write(std::array{std::string(bytes_of_values(labels))}, Basis::kNothing, kept);
}

}  // namespace demi::jit
