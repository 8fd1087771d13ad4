#include "jit/dispatch/strategy.h"

#include <algorithm>

namespace demi::jit {
namespace {

constinit const Strategy* newest = nullptr;

}  // namespace

Strategy::Strategy(std::string_view name) noexcept : name_(name), next_(std::exchange(newest, this)) {}

const Strategy* Strategy::named(std::string_view name) {
  const Strategy* strategy = newest;
  while (strategy != nullptr && strategy->name_ != name) strategy = strategy->next_;
  return strategy;
}

std::vector<std::string_view> Strategy::all_names() {
  std::vector<std::string_view> names;
  for (const Strategy* strategy = newest; strategy != nullptr; strategy = strategy->next_)
    names.push_back(strategy->name_);
  std::ranges::sort(names);
  return names;
}

const Strategy& strategy_at(const Method& method, int bci, const Options& options) {
  std::string_view name = options.dispatch;
  for (const SiteStrategy& site : options.dispatch_at) {
    if (site.file == method.holder->source_file && site.line == method.line_at(bci)) name = site.strategy;
  }
  return *Strategy::named(name);
}

}  // namespace demi::jit
