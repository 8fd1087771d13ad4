#include "jit/passes/vector_code.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "jit/ir/target.h"

namespace demi::jit {
namespace {

Type integer_lane(int shift) { return std::array{Type::kByte, Type::kShort, Type::kInt, Type::kLong}.at(shift); }
bool is_floating_lane(Type lane) { return lane == Type::kFloat || lane == Type::kDouble; }
int bits_of(Type lane) { return 8 << size_shift(lane); }
int64_t sign_of(Type lane) { return static_cast<int64_t>(~uint64_t{0} << (bits_of(lane) - 1)); }
bool is_widened_int(const Node& node) { return node.is(Op::kConvert) && node.input(0).type == Type::kInt; }

}  // namespace

VectorCode::VectorCode(Graph& graph, const Loop& loop, int lanes, std::function<Node&(Node&)> vector_of_phi)
    : graph_(graph),
      loop_(loop),
      vector_of_phi_(std::move(vector_of_phi)),
      lanes_(lanes),
      int_lane_(integer_lane(std::min(std::countr_zero<unsigned>(vector_bytes() / lanes), size_shift(Type::kInt)))) {}

bool VectorCode::is_usable() const { return is_possible_ && std::cmp_equal(widest_, vector_bytes()); }

Node& VectorCode::add(Node& node) {
  code_.push_back(&node);
  if (!node.is_vector()) return node;
  Type lane = node.is(Op::kStore) ? node.stored().type.lane : node.type.lane;
  require(has_vector_form(node));
  uint32_t bytes = ValueType(lane, lanes_).bytes();
  require(bytes >= sizeof(int32_t));
  widest_ = std::max(widest_, bytes);
  return node;
}

Node& VectorCode::add(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload) {
  Node& node = graph_.new_node(op, type, inputs, payload);
  node.origin = origin_;
  return add(node);
}

Node& VectorCode::apply(Op op, Node& left, Node& right) {
  if (left.type.is_vector() && left.type.lane == Type::kLong && (op == Op::kMin || op == Op::kMax)) {
    return blend(compare({op == Op::kMin ? Condition::kLess : Condition::kGreater}, left, right), left, right);
  }
  return add(op, left.type, {&left, &right});
}

Node& VectorCode::prepare(Op op, Node& left, Node& right) {
  std::swap(setup_, code_);
  Node& result = apply(op, left, right);
  std::swap(setup_, code_);
  return result;
}

Node& VectorCode::broadcast(Node& scalar, ValueType type) {
  Node*& vector = broadcasts_[{scalar.id, type.lane}];
  require(scalar.type != Type::kRef);
  if (vector == nullptr) setup_.push_back(vector = &graph_.new_node(Op::kBroadcast, type, {&scalar}));
  return *vector;
}

Node& VectorCode::splat(ValueType type, int64_t bits) {
  return broadcast(graph_.constant(bits_of(type.lane) == 64 ? Type::kLong : Type::kInt, bits), type);
}

Node& VectorCode::constants(ValueType type, const std::function<int64_t(int)>& value_of) {
  std::vector<Node*> values(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) values[lane] = &graph_.constant(Type::kLong, value_of(lane));
  return *setup_.emplace_back(&graph_.new_node(Op::kConstants, type, values));
}

Node& VectorCode::vector_of(Node& scalar) {
  if (auto known = vectors_.find(&scalar); known != vectors_.end()) return *known->second;
  if (!loop_.defines(scalar)) return broadcast(scalar, type_for(scalar.type));
  Origin user = std::exchange(origin_, scalar.origin);
  Node& vector = translate(scalar);
  origin_ = user;
  define(scalar, vector);
  return vector;
}

bool VectorCode::fits(const Node& scalar, bool is_signed) const {
  if (scalar.type != Type::kInt || int_lane_ == Type::kInt) return true;
  int32_t least = is_signed ? static_cast<int32_t>(sign_of(int_lane_)) : 0;
  return scalar.stamp.low >= least && scalar.stamp.high < least + (1 << bits_of(int_lane_));
}

Node& VectorCode::translate(Node& scalar) {
  ValueType type = type_for(scalar.type);
  auto input = [&](size_t index) -> Node& { return vector_of(scalar.input(index)); };
  switch (scalar.op) {
    case Op::kPhi: return vector_of_phi_(scalar);
    case Op::kMin:
    case Op::kMax: require(fits(scalar.input(0), true) && fits(scalar.input(1), true)); [[fallthrough]];
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kDiv:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kFloatMin:
    case Op::kFloatMax: {
      Node& left = input(0);
      return apply(scalar.op, left, input(1));
    }
    case Op::kNeg:
      if (scalar.is_floating()) return apply(Op::kXor, input(0), splat(type, sign_of(type.lane)));
      return apply(Op::kSub, splat(type, 0), input(0));
    case Op::kAbs: return apply(Op::kAnd, input(0), splat(type, ~sign_of(type.lane)));
    case Op::kSqrt:
    case Op::kRound:
    case Op::kBitcast: return add(scalar.op, type, {&input(0)}, scalar.payload);
    case Op::kMulAdd: return add(Op::kMulAdd, type, {&input(0), &input(1), &input(2)});
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: return translate_shift(scalar);
    case Op::kConvert: return translate_conversion(scalar);
    case Op::kNarrow: {
      Type kept = scalar.as<StoredType>().type;
      int spare = bits_of(type.lane) - bits_of(kept);
      if (spare <= 0) return input(0);
      if (declared_stamp(kept).low == 0) return apply(Op::kAnd, input(0), splat(type, declared_stamp(kept).high));
      return shift(Op::kShr, shift(Op::kShl, input(0), spare), spare);
    }
    case Op::kSelect: {
      Mask mask = test(Comparison::of(scalar));
      Node& if_true = input(2);
      return blend(mask, if_true, input(3));
    }
    default: require(false); return splat(type, 0);
  }
}

Node& VectorCode::shift(Op op, Node& vector, int distance) {
  if (op == Op::kShr && vector.type.lane == Type::kLong) {
    Node& sign = splat(vector.type, static_cast<int64_t>(uint64_t{1} << (63 - distance)));
    return apply(Op::kSub, apply(Op::kXor, shift(Op::kUshr, vector, distance), sign), sign);
  }
  return add(op, vector.type, {&vector, &graph_.constant(distance)});
}

Node& VectorCode::translate_shift(Node& scalar) {
  Node& value = vector_of(scalar.input(0));
  Node& distance = scalar.input(1);
  int width = bits_of(scalar.type);
  bool is_whole = bits_of(value.type.lane) == width;
  Op op = scalar.op;
  if (!distance.is_constant()) {
    require(is_whole);
    Node& whole = vector_of(distance);
    Node& most = splat(whole.type, width - 1);
    return apply(op, value,
                 resize(loop_.defines(distance) ? apply(Op::kAnd, whole, most) : prepare(Op::kAnd, whole, most),
                        value.type.lane));
  }
  int by = distance.as_int() & (width - 1);
  if (op == Op::kRotateLeft) {
    require(is_whole && by != 0);
    Node& up = shift(Op::kShl, value, by);
    return apply(Op::kOr, up, shift(Op::kUshr, value, width - by));
  }
  if (op == Op::kShr && !is_whole && fits(scalar.input(0), false)) op = Op::kUshr;
  require(op == Op::kShl || fits(scalar.input(0), op == Op::kShr));
  return shift(op, value, by);
}

// (int) ((long) x * constant >> 32 or more), which is what a division by a constant has become.
Node* VectorCode::translate_high_product(Node& scalar) {
  const Node& shifted = scalar.input(0);
  if (scalar.type != Type::kInt || !shifted.is(Op::kShr) || !shifted.input(1).is_constant()) return nullptr;
  const Node& product = shifted.input(0);
  int distance = (shifted.input(1).as_int() & 63) - 32;
  if (distance < 0 || !product.is(Op::kMul) || !is_widened_int(product.input(0)) || !product.input(1).is_constant()) {
    return nullptr;
  }
  int64_t factor = product.input(1).bits();
  if (factor < INT32_MIN || factor > UINT32_MAX) return nullptr;
  Node& value = vector_of(product.input(0).input(0));
  Node& high = apply(Op::kMulHigh, value, splat(value.type, factor));
  return &shift(Op::kShr, factor > INT32_MAX ? apply(Op::kAdd, high, value) : high, distance);
}

Node& VectorCode::translate_conversion(Node& scalar) {
  if (Node* high = translate_high_product(scalar)) return *high;
  Node& from = scalar.input(0);
  Node& value = vector_of(from);
  ValueType type = type_for(scalar.type);
  require(fits(from, true));
  Node& converted = add(Op::kConvert, type, {&value});
  if (!from.is_floating() || scalar.is_floating()) return converted;
  int64_t too_large = from.type == Type::kDouble ? std::bit_cast<int64_t>(0x1p31) : std::bit_cast<int32_t>(0x1p31F);
  Mask overflows = compare({Condition::kGreaterOrEqual}, value, splat(value.type, too_large));
  Node& saturated = apply(Op::kXor, converted, resize(*overflows.lanes, type.lane));
  return apply(Op::kAnd, saturated, resize(*compare({Condition::kEqual}, value, value).lanes, type.lane));
}

Node& VectorCode::resize(Node& vector, Type lane) {
  return vector.type.lane == lane ? vector : add(Op::kConvert, {lane, lanes_}, {&vector});
}

VectorCode::Mask VectorCode::compare(Test test, Node& left, Node& right) {
  bool is_inverted = !is_floating_lane(left.type.lane) && static_cast<int>(test.condition) % 2 == 1;
  ValueType type{integer_lane(size_shift(left.type.lane)), lanes_};
  return {&add(Op::kMask, type, {&left, &right}, Choice{is_inverted ? test.negated() : test}), is_inverted};
}

VectorCode::Mask VectorCode::test(const Comparison& comparison) {
  Test test = comparison.test;
  std::array sides{comparison.left, comparison.right};
  auto both_fit = [&](bool is_signed) { return fits(*sides[0], is_signed) && fits(*sides[1], is_signed); };
  bool is_unsigned = test.condition >= Condition::kBelow;
  require(!test.is_instance_test() && (both_fit(true) || both_fit(false)));
  bool is_biased = test.condition >= Condition::kLess && (is_unsigned || !both_fit(true));
  if (is_unsigned) test.condition = static_cast<Condition>(static_cast<int>(test.condition) - 4);
  for (Node*& side : sides) {
    bool is_varying = loop_.defines(*side);
    side = &vector_of(*side);
    if (!is_biased) continue;
    Node& sign = splat(side->type, sign_of(side->type.lane));
    side = is_varying ? &apply(Op::kXor, *side, sign) : &prepare(Op::kXor, *side, sign);
  }
  return compare(test, *sides[0], *sides[1]);
}

Node& VectorCode::blend(Mask mask, Node& if_true, Node& if_false) {
  Node& lanes = resize(*mask.lanes, integer_lane(size_shift(if_true.type.lane)));
  return add(Op::kBlend, if_true.type,
             {mask.is_inverted ? &if_false : &if_true, mask.is_inverted ? &if_true : &if_false, &lanes});
}

Access VectorCode::access_for(const Node& scalar, bool ends_at_index) const {
  Access access = scalar.access();
  if (ends_at_index) access.offset -= (lanes_ - 1) << size_shift(access.type);
  return access;
}

Node& VectorCode::load(const Node& scalar, Node& index, bool ends_at_index, bool is_reversed) {
  Node& loaded = add(Op::kLoad, type_for(scalar.type), {scalar.inputs[0], &index}, access_for(scalar, ends_at_index));
  loaded.origin = scalar.origin;
  return is_reversed ? add(Op::kReverseLanes, loaded.type, {&loaded}) : loaded;
}

void VectorCode::store(const Node& scalar, Node& index, bool ends_at_index, bool is_reversed) {
  origin_ = scalar.origin;
  Node* value = &vector_of(scalar.stored());
  int shift = size_shift(scalar.access().type);
  require(shift <= size_shift(value->type.lane));
  if (shift < size_shift(value->type.lane)) value = &resize(*value, integer_lane(shift));
  if (is_reversed) value = &add(Op::kReverseLanes, value->type, {value});
  add(Op::kStore, Type::kVoid, {scalar.inputs[0], &index, value}, access_for(scalar, ends_at_index));
}

}  // namespace demi::jit
