#include "vm/profile/site_counts.h"

#include <algorithm>
#include <map>

#include "runtime/base/locks.h"
#include "runtime/records/arena.h"

namespace demi {
namespace {

Mutex lock{Rank::kSiteCounts};

auto& sites() {
  static std::map<std::pair<const Method*, int>, SiteCounts*> map;
  return map;
}

void merge_dying_receivers(SiteCounts& site) {
  std::map<std::string, uint64_t> unloaded;
  std::erase_if(site.receivers, [&](const SiteCounts::Receiver& each) {
    bool is_gone = each.klass == nullptr || is_dying(each.klass);
    if (is_gone) unloaded[each.name] += each.count;
    return is_gone;
  });
  for (const auto& [name, count] : unloaded) site.receivers.push_back({nullptr, name, count});
}

const UnloadHook kHook([] {
  std::lock_guard guard(lock);
  std::erase_if(sites(), [](const auto& entry) {
    SiteCounts& site = *entry.second;
    merge_dying_receivers(site);
    if (is_dying(&site) && before_site_is_lost != nullptr) before_site_is_lost(site);
    return is_dying(&site);
  });
});

}  // namespace

SiteCounts& site_counts(const Method& method, int bci) {
  std::lock_guard guard(lock);
  SiteCounts*& site = sites()[{&method, bci}];
  if (site == nullptr) site = Arena::of(&method).make<SiteCounts>(SiteCounts{&method, bci});
  return *site;
}

void count_call(SiteCounts& site, const Class* receiver, Outcome outcome) {
  std::lock_guard guard(lock);
  ++site.calls;
  if (outcome == Outcome::kHit) ++site.hits;
  if (outcome == Outcome::kMiss) ++site.misses;
  if (receiver == nullptr) return;
  auto found = std::find_if(site.receivers.begin(), site.receivers.end(),
                            [&](const SiteCounts::Receiver& each) { return each.klass == receiver; });
  if (found == site.receivers.end()) found = site.receivers.insert(found, {receiver, receiver->java_name(), 0});
  ++found->count;
}

void count_miss(SiteCounts& site) {
  std::lock_guard guard(lock);
  ++site.misses;
}

void recount_as_miss(SiteCounts& site) {
  std::lock_guard guard(lock);
  // It was counted otherwise if another thread was just ending the cache in the table.
  if (site.hits == 0) return;
  --site.hits;
  ++site.misses;
}

std::vector<SiteCounts> all_site_counts() {
  std::lock_guard guard(lock);
  std::vector<SiteCounts> all;
  for (const auto& [place, site] : sites()) all.push_back(*site);
  return all;
}

}  // namespace demi
