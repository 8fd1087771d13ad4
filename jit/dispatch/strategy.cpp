#include "jit/dispatch/strategy.h"

#include <algorithm>

namespace demi::jit {
namespace {

constinit const Strategy* newest = nullptr;

}  // namespace

Strategy::Strategy(std::string_view name, std::string_view description, std::string_view forms) noexcept
    : name_(name), description_(description), forms_(forms), next_(std::exchange(newest, this)) {}

const Strategy* Strategy::named(std::string_view name) {
  const Strategy* strategy = newest;
  while (strategy != nullptr && strategy->name_ != name) strategy = strategy->next_;
  return strategy;
}

std::vector<const Strategy*> Strategy::all() {
  std::vector<const Strategy*> strategies;
  for (const Strategy* strategy = newest; strategy != nullptr; strategy = strategy->next_)
    strategies.push_back(strategy);
  std::ranges::sort(strategies, {}, &Strategy::name);
  return strategies;
}

const Strategy& strategy_at(const Method& method, int bci, const Options& options) {
  std::string_view name = options.dispatch;
  for (const SiteStrategy& site : options.dispatch_at) {
    if (site.file == method.holder->source_file && site.line == method.line_at(bci)) name = site.strategy;
  }
  return *Strategy::named(name);
}

}  // namespace demi::jit
