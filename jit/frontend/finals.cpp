#include "jit/frontend/finals.h"

#include <algorithm>

#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/instruction.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

// The library publishes these only when they are complete, and does not change them afterwards.
bool is_promised_by_library(const Field& field) {
  std::string_view holder = field.holder->name;
  if (!field.holder->loader->is_boot()) return false;
  const jdk::Box* box = jdk::box_of(*field.holder);
  if (jdk::string.value.is(field) || jdk::string.coder.is(field) || (box != nullptr && box->value.is(field)))
    return true;
  return std::ranges::any_of(jdk::kSettledPrefixes, [&](auto start) { return holder.starts_with(start); }) ||
         std::ranges::any_of(jdk::kSettledSuffixes, [&](auto end) { return holder.ends_with(end); });
}

// It goes by name alone, so it may say yes for a field of another class.
bool writes_final(const Class& klass, const Instruction& instruction, Opcode put) {
  if (instruction.opcode != put) return false;
  auto [name, descriptor] = klass.pool->member(instruction.operand);
  const Field* field = klass.declared_field(name, descriptor);
  return field != nullptr && field->is_final();
}

bool writes_finals(const Method& method, Opcode put) {
  if (std::ranges::find(method.bytecode, static_cast<uint8_t>(put)) == method.bytecode.end()) return false;
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    if (writes_final(*method.holder, instruction, put)) return true;
  }
  return false;
}

// Whether a constructor uses `this` only for `super()` and for `this.field = variable`, and writes no other object's
// finals. Lambdas do just that, as do records with no canonical constructor or a compact one that calls none of their
// own methods.
bool keeps_this_to_itself(Method& constructor) {
  const Class& klass = *constructor.holder;
  std::span<const int> joins = FrameAnalysis::of(constructor).block_starts();
  for (size_t bci = 0; bci < constructor.bytecode.size();) {
    bool is_joined = false;
    auto next = [&] {
      is_joined = std::ranges::binary_search(joins, static_cast<int>(bci));
      Instruction instruction = decode(constructor.bytecode, static_cast<int>(bci));
      bci = instruction.next();
      return instruction;
    };
    Instruction first = next();
    if (writes_final(klass, first, Opcode::kPutfield) || (is_store(first.opcode) && first.operand == 0)) return false;
    if (first.opcode != Opcode::kAload || first.operand != 0) continue;
    if (bci == constructor.bytecode.size()) return false;
    Instruction second = next();
    if (is_joined) return false;
    if (second.opcode == Opcode::kInvokespecial && klass.pool->member(second.operand).name == "<init>" &&
        klass.pool->member_class_name(second.operand) == klass.super->name) {
      continue;
    }
    if (!is_load(second.opcode) || second.operand == 0 || bci == constructor.bytecode.size()) return false;
    if (next().opcode != Opcode::kPutfield || is_joined) return false;
  }
  return true;
}

}  // namespace

bool Finals::is_settled(const Field& field) {
  Class& klass = *field.holder;
  // The VM sets System.in, out and err, and a call site's target.
  if (!field.is_final() || jdk::system.is(klass) || jdk::call_site.is(klass)) return false;
  if (field.is_static()) return klass.is_initialized() && is_well_behaved(klass, true);
  return is_promised_by_library(field) || (field.has(kTrustedFinal) && is_well_behaved(klass, false));
}

std::vector<const Class*> Finals::inspected() const {
  std::vector<const Class*> classes;
  for (const auto& [question, answer] : known_) classes.push_back(question.first);
  return classes;
}

bool Finals::is_well_behaved(Class& klass, bool statics) {
  // In an older class file, any method may write the class's finals.
  bool only_initializers_write = klass.major_version >= kModuleVersion;
  if (statics && only_initializers_write) return true;
  if (!statics && klass.super->super != nullptr && !jdk::record.is(*klass.super)) return false;
  auto [known, is_new] = known_.try_emplace({&klass, statics});
  if (!is_new) return known->second;
  return known->second = std::ranges::all_of(klass.methods, [&](Method& method) {
           if (method.successor != nullptr) return false;
           if (statics) return method.name == "<clinit>" || !writes_finals(method, Opcode::kPutstatic);
           if (!method.is_constructor()) return only_initializers_write || !writes_finals(method, Opcode::kPutfield);
           return !writes_finals(method, Opcode::kPutfield) || keeps_this_to_itself(method);
         });
}

}  // namespace demi::jit
