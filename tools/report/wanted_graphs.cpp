#include "tools/report/wanted_graphs.h"

#include <cstdio>
#include <mutex>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/records/unicode.h"
#include "tools/report/places.h"
#include "tools/report/records.h"
#include "vm/compiler.h"

namespace demi::report {
namespace {

struct Wanted {
  std::string flag;
  std::string name;
  bool was_compiled = false;
  // What the compiler did with it instead.
  std::string instead{};
};

Mutex lock{Rank::kReport};
std::vector<Wanted>* all_wanted = nullptr;

void note(const Event& event) {
  std::lock_guard guard(lock);
  for (Wanted& wanted : *all_wanted) {
    if (!names_method(wanted.name, event.kind == EventKind::kInlined ? *event.callee : *event.method)) continue;
    if (event.kind == EventKind::kCompiled) {
      wanted.was_compiled = true;
    } else if (event.kind == EventKind::kRefused) {
      wanted.instead = "the compiler refused it: " + event.reason;
    } else {
      const Method& host = event.callers.empty() ? *event.method : *event.callers.front().method;
      wanted.instead = "it was compiled only as a part of others, such as " + host.java_name();
    }
  }
}

}  // namespace

bool names_method(const std::string& name, const Method& method) {
  return name.ends_with(to_utf8(method.name)) && names_place(name, place_of(method, -1));
}

void expect_graphs(const std::string& flag, const std::string& name) {
  if (all_wanted == nullptr) {
    all_wanted = new std::vector<Wanted>;
    for (EventKind kind : {EventKind::kCompiled, EventKind::kRefused, EventKind::kInlined}) subscribe(kind, note);
  }
  all_wanted->push_back({flag, name});
}

void explain_missing_graphs() {
  if (all_wanted == nullptr) return;
  std::unique_lock guard(lock);
  std::vector<Wanted> all = *all_wanted;
  guard.unlock();
  for (const auto& [flag, name, was_compiled, instead] : all) {
    if (was_compiled) continue;
    require_bytecode_at(flag, name);
    const char* why = !instead.empty()          ? instead.c_str()
                      : the_compiler == nullptr ? "the compiler is off"
                                                : "it was not compiled before the program ended; with --jit-sync and a "
                                                  "low --jit-threshold, a method that runs is compiled sooner";
    std::fprintf(stderr, "demi: %s: %s has no graph: %s\n", flag.c_str(), name.c_str(), why);
  }
}

}  // namespace demi::report
