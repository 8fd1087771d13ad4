#include "tools/report/places.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <tuple>

#include "runtime/base/locks.h"
#include "runtime/heap/immovables.h"
#include "runtime/records/unicode.h"
#include "tools/report/records.h"
#include "vm/bytecode/instruction.h"
#include "vm/loader/loader.h"

namespace demi::report {
namespace {

// What classes have at a place.
struct Found {
  bool has_bytecode = false;
  bool has_virtual_call = false;
  bool has_run = false;
};

struct Watched {
  Found in_unloaded_classes;
  bool is_listed = false;
  // For each method and loop, the last code that held the place and was retired.
  std::map<std::tuple<std::string, std::string, std::string, int>, Code> retired;
};

Mutex lock{Rank::kReport};
// Its keys are fixed before boot.
std::map<std::string, Watched>* watched = nullptr;

bool may_be_at(const std::string& where, const Method& method) {
  return where.starts_with(to_utf8(method.holder->source_file) + ":") || where.ends_with(to_utf8(method.name));
}

bool has_run(const Method& method) {
  return method.translation != nullptr || method.profile != nullptr || method.compiled != nullptr;
}

// Adds to `found`, and returns the class's methods there that have run.
std::set<Method*> search(const std::string& where, const Class& klass, Found& found) {
  std::set<Method*> methods;
  for (Method& method : klass.methods) {
    if (!may_be_at(where, method)) continue;
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      if (!names_place(where, place_of(method, instruction.bci))) continue;
      found.has_bytecode = true;
      found.has_virtual_call |=
          instruction.opcode == Opcode::kInvokevirtual || instruction.opcode == Opcode::kInvokeinterface;
      if (has_run(method)) methods.insert(&method);
    }
  }
  found.has_run |= !methods.empty();
  return methods;
}

// In all classes there have been; but the methods are those that are still loaded.
std::pair<Found, std::set<Method*>> search(const std::string& where) {
  std::unique_lock guard(lock);
  Found found = watched->at(where).in_unloaded_classes;
  guard.unlock();
  std::set<Method*> methods;
  for (const Class* klass : loaded_classes()) methods.merge(search(where, *klass, found));
  return {found, methods};
}

Code code_of(const jit::CodeListing& listing) {
  Code code;
  if (listing.method != nullptr) static_cast<Place&>(code) = place_of(*listing.method, -1);
  code.title = listing.title;
  code.tier = listing.tier;
  code.compilation = listing.compilation;
  code.loop_bci = listing.loop_bci;
  code.address = listing.address;
  code.bytes = listing.bytes;
  for (const jit::CodeListing::Position& position : listing.positions) {
    code.positions.push_back({place_of(*position.method, position.bci), position.offset, callers_of(position.callers)});
  }
  for (const auto& [address, text] : listing.names) code.names.push_back({address, text});
  return code;
}

// The loaded methods there that have run. If all that ran are unloaded, their last code is added to `chosen`.
std::set<Method*> methods_to_list(const std::string& where, std::vector<Code>& chosen) {
  auto [found, methods] = search(where);
  if (!found.has_bytecode) throw std::runtime_error("no class that was loaded has code at " + where);
  if (!found.has_run) throw std::runtime_error(where + " never ran, so it has no machine code");
  if (!methods.empty()) return methods;
  std::lock_guard guard(lock);
  const auto& retired = watched->at(where).retired;
  if (retired.empty())
    throw std::runtime_error(where + " never got hot, and its class was unloaded; -Xnoclassgc keeps it to the end");
  for (const auto& [entry, code] : retired) chosen.push_back(code);
  return {};
}

// Returns the methods that had no code.
std::set<const Method*> compile_cold(Thread& thread, const std::set<Method*>& methods,
                                     const std::vector<jit::CodeListing>& installed) {
  std::set<const Method*> cold;
  for (const Method* method : methods) keep_loaded(*method->holder, Arena::permanent());
  for (Method* method : methods) {
    if (std::ranges::count(installed, method, &jit::CodeListing::method) != 0) continue;
    if (!jit::compile_now(thread, *method))
      throw std::runtime_error("the compiler refuses " + method->java_name() + "; --log=jit says why");
    cold.insert(method);
  }
  return cold;
}

// Then those that the stubs name, and so on.
void add_named_stubs(std::vector<Code>& chosen, const std::vector<jit::CodeListing>& listings) {
  std::vector<jit::CodeListing::Name> names = jit::stub_names();
  std::map<uint64_t, const jit::CodeListing*> stubs;
  for (const jit::CodeListing& listing : listings) {
    if (listing.method == nullptr) stubs[listing.address] = &listing;
  }
  for (size_t i = 0; i < chosen.size(); ++i) {
    for (const auto& [address, text] : names) chosen[i].names.push_back({address, text});
    for (const CodeName& name : std::vector(chosen[i].names)) {
      if (auto stub = stubs.extract(name.address)) chosen.push_back(code_of(*stub.mapped()));
    }
  }
}

}  // namespace

void watch_places(const std::vector<std::string>& places, const std::vector<std::string>& listed) {
  watched = new std::map<std::string, Watched>;
  for (const std::string& where : places) watched->try_emplace(where);
  for (const std::string& where : listed) (*watched)[where].is_listed = true;
  if (watched->empty()) return;
  subscribe(EventKind::kClassUnloaded, [](const Event& event) {
    std::lock_guard guard(lock);
    for (auto& [where, place] : *watched) search(where, *event.classes.front(), place.in_unloaded_classes);
  });
}

void add_retired_code_to_places(const jit::CodeListing& listing) {
  for (auto& [where, place] : *watched) {
    auto is_there = [&, &where = where](const jit::CodeListing::Position& position) {
      const Method& method = *position.method;
      return method.holder->is_collectable && may_be_at(where, method) &&
             names_place(where, place_of(method, position.bci));
    };
    if (!place.is_listed || std::ranges::none_of(listing.positions, is_there)) continue;
    Code code = code_of(listing);
    std::lock_guard guard(lock);
    place.retired[{code.klass, code.method, code.descriptor, code.loop_bci}] = code;
  }
}

void require_bytecode_at(const std::string& flag, const std::string& where) {
  if (!search(where).first.has_bytecode)
    throw std::runtime_error(flag + ": no class that was loaded has code at " + where);
}

void require_virtual_call_at(const std::string& where) {
  if (!search(where).first.has_virtual_call)
    throw std::runtime_error("--dispatch-at: no class that was loaded has a virtual or interface call at " + where);
}

std::vector<Code> code_at(Thread& thread, const std::vector<std::string>& places) {
  if (places.empty()) return {};
  std::vector<Code> chosen;
  std::set<Method*> methods;
  for (const std::string& where : places) methods.merge(methods_to_list(where, chosen));
  auto is_wanted = [&](const Method* method) { return methods.contains(const_cast<Method*>(method)); };

  // Installing code redirects the calls of its method, so the code that ran is listed first.
  std::vector<jit::CodeListing> installed = jit::inspect_code();
  for (const jit::CodeListing& listing : installed) {
    if (is_wanted(listing.method) ||
        std::ranges::any_of(listing.positions, is_wanted, &jit::CodeListing::Position::method))
      chosen.push_back(code_of(listing));
  }
  std::set<const Method*> cold = compile_cold(thread, methods, installed);
  if (!cold.empty()) installed = jit::inspect_code();
  for (const jit::CodeListing& listing : installed) {
    if (cold.contains(listing.method)) chosen.emplace_back(code_of(listing)).compiled_at_exit = true;
  }
  add_named_stubs(chosen, installed);
  return chosen;
}

}  // namespace demi::report
