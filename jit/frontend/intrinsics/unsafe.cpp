// Unsafe's accesses. The address of null is zero, so base plus offset is right with or without an object.
#include <algorithm>

#include "jit/frontend/instructions.h"
#include "jit/frontend/intrinsics.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

constexpr std::array<std::pair<std::string_view, Type>, 9> kTypes{{{"Boolean", Type::kBoolean},
                                                                   {"Byte", Type::kByte},
                                                                   {"Char", Type::kChar},
                                                                   {"Short", Type::kShort},
                                                                   {"Int", Type::kInt},
                                                                   {"Long", Type::kLong},
                                                                   {"Float", Type::kFloat},
                                                                   {"Double", Type::kDouble},
                                                                   {"Reference", Type::kRef}}};

struct Spelling {
  Type type;
  // "Volatile", "Acquire", "Unaligned", or nothing.
  std::string_view mode;
};

// The type is kVoid if the name does not go on with one.
Spelling spelling_after(const Method& method, std::string_view verb) {
  std::string_view rest = method.name.substr(verb.size());
  auto known = std::ranges::find_if(kTypes, [&](const auto& each) { return rest.starts_with(each.first); });
  return known == kTypes.end() ? Spelling{Type::kVoid, {}} : Spelling{known->second, rest.substr(known->first.size())};
}

template <Ordering ordering>
Node* fence(const IntrinsicCall& call) {
  return &call.builder.effect(Op::kFence, {}, nullptr, ordering);
}

void order_access(const IntrinsicCall& call, Ordering ordering = Ordering::kAcquireRelease) {
  call.builder.effect(Op::kFence, {&call[1]}, nullptr, ordering);
}

bool is_ordered(std::string_view mode) { return !mode.empty() && mode != "Unaligned"; }

const Field* field_at(const Class& klass, bool is_static, int64_t offset) {
  for (const Class* holder = &klass; holder != nullptr; holder = is_static ? nullptr : holder->super) {
    for (const Field& field : holder->fields) {
      if (field.is_static() == is_static && field.offset == offset) return &field;
    }
  }
  return nullptr;
}

struct Place {
  Access access;
  Node* index;
};

// The more that is certain of the base, the less other memory the access may touch. Memory outside the heap shares
// the alias of byte arrays, since a buffer's base may be either such an array or null.
Place place_of(const IntrinsicCall& call, Type type) {
  Node& offset = call[2];
  Stamp base = call.builder.stamp(call[1]);
  Place anywhere{{type}, &offset};
  if (call[1].is_constant(0)) return {{type, 0, array_alias(Type::kByte)}, &offset};
  if (base.klass == nullptr) return anywhere;
  if (base.klass->is_array()) {
    Alias alias = array_alias(base.klass->element_type);
    bool is_header = offset.is_constant() && offset.bits() < int64_t{kArrayDataOffset};
    return !is_header && (base.is_non_null || alias == array_alias(Type::kByte)) ? Place{{type, 0, alias}, &offset}
                                                                                 : anywhere;
  }
  if (!base.is_non_null || !offset.is_constant()) return anywhere;
  Object* mirror = jdk::klass.is(*base.klass) ? Builder::object_of(call[1]) : nullptr;
  const Field* field =
      field_at(mirror != nullptr ? class_of_mirror(mirror) : *base.klass, mirror != nullptr, offset.bits());
  if (field == nullptr || field->type() != type || jdk::reference.referent.is(*field)) return anywhere;
  return {access_to(*field), nullptr};
}

Node* get(const IntrinsicCall& call) {
  auto [type, mode] = spelling_after(call.callee, "get");
  if (type == Type::kVoid || call.arguments.size() != 3) return nullptr;
  auto [access, index] = place_of(call, type);
  Node& value = call.builder.load(call[1], access, index);
  if (is_ordered(mode)) order_access(call);
  return type == Type::kBoolean ? &call.builder.truth({{Condition::kNotEqual}, &value, &call.builder.constant(0)})
                                : &value;
}

Node* put(const IntrinsicCall& call) {
  auto [type, mode] = spelling_after(call.callee, "put");
  if (type == Type::kVoid || call.arguments.size() != 4) return nullptr;
  if (is_ordered(mode)) order_access(call);
  auto [access, index] = place_of(call, type);
  call.builder.store(call[1], access, call[3], index);
  call.builder.tampered.insert(&call[1]);
  if (is_ordered(mode)) order_access(call, mode == "Volatile" ? Ordering::kFull : Ordering::kAcquireRelease);
  return call.done();
}

// The library builds the narrower and the floating ones on these.
template <Op op>
Node* atomic(const IntrinsicCall& call) {
  std::string_view name = call.callee.name;
  if (!name.ends_with("Int") && !name.ends_with("Long") && !name.ends_with("Reference")) return nullptr;
  Node& node = call.builder.make(op, call.arguments.back()->type);
  node.inputs = call.builder.graph().keep(call.arguments.subspan(1));
  Node& found = call.builder.add(node);
  call.builder.tampered.insert(&call[1]);
  return call.callee.result_type == Type::kBoolean ? &call.builder.truth({{Condition::kEqual}, &found, &call[3]})
                                                   : &found;
}

constexpr std::string_view kBaseAndOffset = "(*J";

constexpr Intrinsic kIntrinsics[] = {
    {jdk::unsafe, "get*", kBaseAndOffset, get},
    {jdk::unsafe, "put*", kBaseAndOffset, put},
    {jdk::unsafe, "compareAndSet*", kBaseAndOffset, atomic<Op::kCompareAndSwap>},
    {jdk::unsafe, "compareAndExchange*", kBaseAndOffset, atomic<Op::kCompareAndSwap>},
    {jdk::unsafe, "getAndAdd*", kBaseAndOffset, atomic<Op::kAtomicAdd>},
    {jdk::unsafe, "getAndSet*", kBaseAndOffset, atomic<Op::kAtomicSwap>},
    {jdk::unsafe, "loadFence", "", fence<Ordering::kAcquireRelease>},
    {jdk::thread, "onSpinWait", "", fence<Ordering::kAcquireRelease>},
    {jdk::unsafe, "storeFence", "", fence<Ordering::kAcquireRelease>},
    {jdk::unsafe, "fullFence", "", fence<Ordering::kFull>},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
