// The JSON form of the report's records. This header is heavy: only the files that read and write JSON include it.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "tools/report/recording.h"
#include "tools/report/schema.h"

namespace demi::report {

using Json = nlohmann::ordered_json;

// Two keys are keywords of C++.
constexpr const char* json_key(std::string_view member) {
  return member == "klass" ? "class" : member == "inlining" ? "inline" : member.data();
}

// Class names and source text need not be valid UTF-8.
inline std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Files of this format that were stored before the key was added lack it.
inline constexpr std::string_view kAddedKeys[] = {
    "why",      "callee",     "compiled_at_exit", "strategies", "samples", "callers",   "sort",   "brief",
    "path",     "left_out",   "library_left_out", "date",       "commit",  "jdk",       "load",   "cpus",
    "complete", "stopped",    "cautions",         "contrasts",  "control", "axes",      "values", "vm",
    "floor_ns", "warm_up_ms", "unsettled",        "forwards",   "made_at", "in_bridge", "times",  "saved_code"};
constexpr bool is_optional(std::string_view key) { return std::ranges::count(kAddedKeys, key) > 0; }

// The library would cast any number to an integer member, which is undefined or wrong for one that does not fit.
template <class T>
void read_member(const Json& record, const char* key, T& member) {
  if (is_optional(key) && !record.contains(key)) return;
  const Json& value = record.at(key);
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    bool fits = value.is_number_unsigned() ? std::in_range<T>(value.get<uint64_t>())
                                           : value.is_number_integer() && std::in_range<T>(value.get<int64_t>());
    if (!fits) throw std::runtime_error(std::string("'") + key + "' is not a whole number within its range");
  }
  value.get_to(member);
}

#define DEMI_JSON_WRITE(member) json[::demi::report::json_key(#member)] = record.member;
#define DEMI_JSON_READ(member) ::demi::report::read_member(json, ::demi::report::json_key(#member), record.member);
#define DEMI_JSON_VISIT(member) visit(::demi::report::json_key(#member), record.member);
#define DEMI_JSON(Record, ...)                                                                          \
  template <class Same, class Visit>                                                                    \
  requires std::is_same_v<const Same, const Record>                                                     \
  void for_each_member(Same& record, Visit visit) { NLOHMANN_JSON_PASTE(DEMI_JSON_VISIT, __VA_ARGS__) } \
  inline void to_json(::demi::report::Json& json, const Record& record) {                               \
    NLOHMANN_JSON_PASTE(DEMI_JSON_WRITE, __VA_ARGS__)                                                   \
  }                                                                                                     \
  inline void from_json(const ::demi::report::Json& json, Record& record) {                             \
    NLOHMANN_JSON_PASTE(DEMI_JSON_READ, __VA_ARGS__)                                                    \
  }

#define DEMI_PLACE klass, method, descriptor, file, line, bci, library

DEMI_JSON(Caller, klass, method, line, bci, descriptor)
DEMI_JSON(Decision, DEMI_PLACE, kind, time_ns, duration_ns, compilation, choice, classes, reason, callers, callee,
          times)
DEMI_JSON(Receiver, klass, count)
DEMI_JSON(Site, DEMI_PLACE, instruction, callee, calls, hits, misses, receivers, history)
DEMI_JSON(CodePosition, DEMI_PLACE, offset, callers)
DEMI_JSON(CodeName, address, text)
DEMI_JSON(Code, DEMI_PLACE, title, tier, compilation, loop_bci, address, bytes, positions, names, compiled_at_exit)
DEMI_JSON(MethodName, klass, name, descriptor)
DEMI_JSON(Slot, index, offset, name, descriptor, owner, parent_owner, origin, abstract, forwards)
DEMI_JSON(InterfaceEntry, interface, name, descriptor, home_slot, owner, error, forwards)
DEMI_JSON(Unslotted, name, descriptor, why, forwards)
DEMI_JSON(ClassTables, klass, parent, slots, interface_table, no_slot)
DEMI_JSON(Lookup, klass, path, owner, error, forwards, made_at)
DEMI_JSON(Call, DEMI_PLACE, instruction, pool_index, named_class, named_method, named_descriptor, rivals, owner, error,
          bound_by, why, table, slot, receivers, forwards, in_bridge)
DEMI_JSON(SampledFrame, DEMI_PLACE, tier, inlined, compilation, symbol)
DEMI_JSON(SampledStack, thread, activity, frames, count)
DEMI_JSON(SampledInstruction, compilation, offset, count)
DEMI_JSON(Samples, interval_ns, taken, frames, stacks, instructions)
DEMI_JSON(RecordedClass, klass, owner)
DEMI_JSON(RecordedSite, DEMI_PLACE, callee, call, calls, receivers, sequence)
DEMI_JSON(Recording, calls, program, exit_status, sites)
DEMI_JSON(Report, format, version, saved_code, events, sites, code, tables, calls, samples)

}  // namespace demi::report
