// Throwing linkage errors, and throwing them again.
#include "vm/linker/errors.h"

#include <unordered_map>

#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

Mutex failures_lock{Rank::kFailures};
std::unordered_map<const void*, Ref*> failures;

const UnloadHook kHook([] {
  std::lock_guard guard(failures_lock);
  std::erase_if(failures, [](const auto& entry) { return is_dying(entry.first); });
});

Ref* find_failure(const void* what) {
  std::lock_guard guard(failures_lock);
  auto found = failures.find(what);
  return found == failures.end() ? nullptr : found->second;
}

}  // namespace

Failure fail(Thread& thread, KnownClass& error, std::initializer_list<std::string_view> message) {
  throw_new(thread, error, concat(message));
  return {};
}

void remember_failure(Thread& thread, const void* what) {
  if (!pending_is(thread, jdk::linkage_error)) return;
  std::lock_guard guard(failures_lock);
  Ref*& failure = failures[what];
  if (failure == nullptr) failure = new_global(thread.pending_exception, Arena::of(what));
}

// A new error has the stack trace of this attempt.
bool repeat_failure(Thread& thread, const void* what) {
  Ref* first = find_failure(what);
  if (first == nullptr) return false;
  Class& error = *(*first)->klass;
  Object* message = jdk::throwable.detail_message.get(*first);
  throw_new(thread, error, message == nullptr ? nullptr : to_modified_utf8(message).c_str());
  Object* cause = jdk::throwable.cause.get(*first);
  if (thread.pending_exception->klass == &error && cause != *first)
    jdk::throwable.cause.set(thread.pending_exception, cause);
  return true;
}

}  // namespace demi
