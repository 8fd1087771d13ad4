#include "vm/linker/circularity.h"

#include <unordered_map>

#include "runtime/base/locks.h"

namespace demi {
namespace {

// For the lists of all loaders. Of the threads that make a cycle, the last to take it sees the whole.
Mutex underway_lock{Rank::kUnderway};

}  // namespace

Underway::Underway(Thread& thread, Loader& loader, std::string_view name, std::string_view supertype)
    : thread_(thread), loader_(loader), name_(name), supertype_(supertype) {
  std::lock_guard guard(underway_lock);
  older_ = std::exchange(loader.underway, this);
  is_circular_ = closes_cycle();
}

Underway::~Underway() {
  std::lock_guard guard(underway_lock);
  Underway** link = &loader_.underway;
  while (*link != this) link = &(*link)->older_;
  *link = older_;
}

// A thread on its own goes on until it meets a class again, which is the one that `java` then names.
bool Underway::closes_cycle() const {
  bool has_company = false;
  for (const Underway* other = older_; other != nullptr; other = other->older_) {
    if (&other->thread_ == &thread_ && other->name_ == name_) return true;
    has_company |= &other->thread_ != &thread_;
  }
  if (!has_company) return false;
  std::unordered_map<std::string_view, std::string_view> awaited;
  for (const Underway* other = older_; other != nullptr; other = other->older_)
    awaited.emplace(other->name_, other->supertype_);
  std::string_view next = supertype_;
  while (auto step = awaited.extract(next)) {
    next = step.mapped();
    if (next == name_) return true;
  }
  return false;
}

}  // namespace demi
