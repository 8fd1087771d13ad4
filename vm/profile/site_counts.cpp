#include "vm/profile/site_counts.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace demi {
namespace {

std::mutex lock;

auto& sites() {
  static auto* map = new std::map<std::pair<const Method*, int>, SiteCounts*>;
  return *map;
}

}  // namespace

SiteCounts& site_counts(const Method& method, int bci) {
  std::lock_guard guard(lock);
  SiteCounts*& site = sites()[{&method, bci}];
  if (site == nullptr) site = new_record<SiteCounts>(SiteCounts{&method, bci});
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
  if (found == site.receivers.end()) found = site.receivers.insert(found, {receiver, 0});
  ++found->count;
}

void count_miss(SiteCounts& site) {
  std::lock_guard guard(lock);
  ++site.misses;
}

std::vector<SiteCounts> all_site_counts() {
  std::lock_guard guard(lock);
  std::vector<SiteCounts> all;
  for (const auto& [place, site] : sites()) all.push_back(*site);
  return all;
}

}  // namespace demi
