// A graph as text, one node a line:
//   b2 <- b0 b4 x100 loop:                     predecessors, and runs for each entry of the method
//     v7 = Load.I v1[v5] I[] [0..9]            the letter is the type; last comes the stamp
//     Guard v5 u< v6 bounds @sum:12(v1 _ v5)   a state is method:offset(slots), then those of its callers
#include <sstream>

#include "jit/ir/call_info.h"
#include "jit/ir/graph.h"
#include "runtime/objects/object.h"
#include "vm/linker/call_target.h"

namespace demi::jit {
namespace {

constexpr std::array<std::string_view, 12> kConditions{
    "==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<=", "is", "!is"};
constexpr std::array<std::string_view, 6> kCallForms{"direct", "entry", "table", "lookup", "cache", "computed"};

std::string_view short_name(const Class& klass) {
  return klass.is_array() ? klass.name : klass.name.substr(klass.name.rfind('/') + 1);
}

class Printer {
 public:
  std::string print(const Graph& graph) {
    for (const Block* block : graph.blocks) print(*block);
    return out_.str();
  }

 private:
  void print(const Block& block) {
    out_ << 'b' << block.id << (block.predecessors.empty() ? "" : " <-");
    for (const Block* predecessor : block.predecessors) out_ << " b" << predecessor->id;
    out_ << " x" << static_cast<float>(block.frequency) << (block.is_loop_header() ? " loop:\n" : ":\n");
    for (const Node* phi : block.phis) print(*phi);
    for (const Node* node : block.nodes) print(*node);
  }

  void print(const Node& node) {
    out_ << "  ";
    if (node.type != Type::kVoid) out_ << 'v' << node.id << " = ";
    out_ << info(node.op).name;
    bool is_vector = node.lane_type != Type::kVoid;
    if (node.type != Type::kVoid || is_vector) out_ << '.' << static_cast<char>(is_vector ? node.lane_type : node.type);
    if (is_vector) out_ << 'x' << (node.lanes * sizeof(Value) >> size_shift(node.lane_type));
    print_inputs(node);
    print_details(node);
    print_stamp(node);
    for (const FrameState* state = node.state; state != nullptr; state = state->caller) print_state(*state);
    out_ << '\n';
  }

  void print_inputs(const Node& node) {
    bool is_access = node.is(Op::kLoad) || node.is(Op::kStore);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      bool is_index = is_access && i == 1 && node.index() != nullptr;
      bool is_right = i == 1 && node.has(kTests);
      if (is_right) out_ << ' ' << kConditions.at(static_cast<size_t>(node.test.condition));
      if (is_right && node.test.if_special && (node.test.is_instance_test() || node.input(0).is_floating()))
        out_ << '?';
      out_ << (is_index ? '[' : ' ');
      bool is_class = is_right ? node.test.is_instance_test() || node.input(0).is(Op::kLoadClass)
                               : i == 0 && node.is(Op::kNewArray);
      print_value(node.inputs[i], is_class);
      if (is_index) out_ << ']';
    }
  }

  void print_details(const Node& node) {
    if (node.is(Op::kLoad) || node.is(Op::kStore)) print_access(node.access, node.index() != nullptr);
    if (node.is(Op::kNarrow)) out_ << ' ' << static_cast<char>(node.access.type);
    if (node.is(Op::kGuard) || node.is(Op::kDeoptimize)) out_ << ' ' << info(node.reason).name;
    if (node.is(Op::kCall) && node.call != nullptr) print_call(*node.call);
    if (node.number != 0 || node.is(Op::kParameter)) out_ << " #" << node.number;
    if (node.skips_card && node.access.type == Type::kRef) out_ << " no-card";
    if (node.is(Op::kIf) || node.is(Op::kSelect)) out_ << " p" << node.probability;
    if (!node.has(kEndsBlock) || node.block == nullptr) return;
    for (const Block* successor : node.block->successors) out_ << " b" << successor->id;
  }

  void print_access(const Access& access, bool is_indexed) {
    if (kRecordRegion.contains(access.alias)) {
      print_member(*at_address<Field>(access.alias));
      return;
    }
    bool is_element = access.alias > kImmutable;
    out_ << ' ' << static_cast<char>(access.type) << (is_element ? "[]" : "");
    if (!is_element || !is_indexed || access.offset != kArrayDataOffset) out_ << '+' << access.offset;
    if (access.alias == kImmutable) out_ << " immutable";
  }

  void print_member(const Member& member) { out_ << ' ' << short_name(*member.holder) << '.' << member.name; }

  void print_call(const CallInfo& call) {
    out_ << ' ' << kCallForms.at(static_cast<size_t>(call.form));
    const Method* method = call.method == nullptr && call.target != nullptr ? call.target->method : call.method;
    if (method != nullptr) print_member(*method);
  }

  void print_stamp(const Node& node) {
    const Stamp& stamp = node.stamp;
    if (stamp.klass != nullptr) out_ << (stamp.is_exact ? " =" : " :") << short_name(*stamp.klass);
    if (stamp.is_non_null) out_ << " non-null";
    if (node.type != Type::kInt || (stamp.low == INT32_MIN && stamp.high == INT32_MAX)) return;
    out_ << " [" << (stamp.low == INT32_MIN ? "" : std::to_string(stamp.low)) << ".."
         << (stamp.high == INT32_MAX ? "" : std::to_string(stamp.high)) << ']';
  }

  void print_state(const FrameState& state) {
    out_ << " @" << (state.method == nullptr ? "" : state.method->name) << ':' << state.bci << '(';
    print_values(state.slots);
    if (state.locked != nullptr) {
      out_ << " locked ";
      print_value(state.locked);
    }
    out_ << ')';
  }

  void print_values(std::span<Node* const> values) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (i != 0) out_ << ' ';
      print_value(values[i]);
    }
  }

  void print_value(const Node* value, bool is_class = false) {
    if (value == nullptr) {
      out_ << '_';
    } else if (value->is(Op::kVirtual)) {
      out_ << short_name(*value->shape->klass) << '{';
      print_values(value->inputs);
      out_ << '}';
      if (value->number != 0) out_ << '#' << value->number;
    } else if (!value->is_constant()) {
      out_ << 'v' << value->id;
    } else if (is_class && kRecordRegion.contains(value->number)) {
      out_ << short_name(value->as_class());
    } else {
      print_constant(*value);
    }
  }

  void print_constant(const Node& value) {
    switch (value.type) {
      case Type::kLong: out_ << value.number << 'L'; break;
      case Type::kFloat: out_ << std::bit_cast<float>(value.as_int()) << 'F'; break;
      case Type::kDouble: out_ << std::bit_cast<double>(value.number) << 'D'; break;
      case Type::kRef:
        if (value.is_constant(0)) {
          out_ << "null";
        } else {
          out_ << (value.stamp.klass == nullptr ? "object" : short_name(*value.stamp.klass)) << '#' << value.id;
        }
        break;
      default: out_ << value.number;
    }
  }

  std::ostringstream out_;
};

}  // namespace

std::string to_text(const Graph& graph) { return Printer().print(graph); }

}  // namespace demi::jit
