// A graph as text, one node a line:
//   b2 <- b0 b4 x100 loop:                          predecessors, and runs for each entry of the method
//     v6 = Guard v5 u< v4 bounds @sum:12(v1 _ v5)   a state is method:offset(slots), then those of its callers
//     v7 = Load.I v1[v5] I[] after(v6) [0..9]       type, inputs, payload, guards, stamp
#include "jit/ir/print.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <concepts>

#include "jit/ir/call_info.h"
#include "runtime/objects/object.h"
#include "vm/linker/call_target.h"

namespace demi::jit {
namespace {

std::string_view short_name(const Class& klass) {
  return klass.is_array() ? klass.name : klass.name.substr(klass.name.rfind('/') + 1);
}

template <typename T, typename... Options>
concept is_one_of = (std::is_same_v<T, Options> || ...);

struct Text {
  std::string& text;

  void add(char letter) { text += letter; }
  // A name in a class file may hold a newline.
  void add(std::string_view word) {
    text += word;
    std::replace(text.end() - std::ssize(word), text.end(), '\n', ' ');
  }
  void add(std::integral auto number) { add_number(number); }
  void add(double number) { add_number(number, std::chars_format::general, 6); }

  void add_number(auto... number) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number...).ptr);
  }
};

struct Hash {
  uint64_t value = 0;

  void add(std::integral auto number) { value = (std::rotl(value, 23) ^ number) * 0x9E3779B97F4A7C15 + 1; }
  // Words are literals, or lie in class files: none moves or changes.
  void add(std::string_view word) { add(reinterpret_cast<uintptr_t>(word.data())); }
  void add(double number) { add(std::bit_cast<uint64_t>(number)); }
};

template <typename Sink>
struct Stream : Sink {
  Stream& operator<<(const auto& item) {
    Sink::add(item);
    return *this;
  }
};

// `Sink` is Text or Hash.
template <typename Sink>
class Printer {
 public:
  explicit Printer(Sink sink) : out_{sink} {}
  const Sink& sink() const { return out_; }

  void print(const Graph& graph) {
    is_brief_ = false;
    is_listed_.resize(graph.node_count());
    for (const Block* block : graph.blocks) {
      for (const Node* node : block->nodes) is_listed_[node->id] = true;
    }
    for (const Block* block : graph.blocks) {
      print(*block);
      for (const Node* phi : block->phis) print(*phi);
      for (const Node* node : block->nodes) print(*node);
    }
  }

  void print(const Block& block) {
    out_ << 'b' << block.id << (block.predecessors.empty() ? "" : " <-");
    for (const Block* predecessor : block.predecessors) out_ << " b" << predecessor->id;
    out_ << " x" << static_cast<float>(block.frequency) << (block.is_loop_header() ? " loop:" : ":") << '\n';
  }

  void print(const Node& node) {
    out_ << "  ";
    if (node.type != Type::kVoid || node.has(kTests)) out_ << 'v' << node.id << " = ";
    out_ << info(node.op).name;
    if (node.type != Type::kVoid) out_ << '.' << static_cast<char>(node.type.lane);
    if (node.type.is_vector()) out_ << 'x' << int{node.type.lanes};
    print_inputs(node);
    std::visit([&](const auto& payload) { print_payload(node, payload); }, node.payload);
    if (!is_brief_) print_guards(node);
    if (node.has(kEndsBlock) && node.block != nullptr) {
      for (const Block* successor : node.block->successors) out_ << " b" << successor->id;
    }
    print_stamp(node);
    for (const FrameState* state = node.state; state != nullptr; state = is_brief_ ? nullptr : state->caller)
      print_state(*state);
    out_ << '\n';
  }

 private:
  void print_inputs(const Node& node) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      bool is_index = is_access(node) && i == 1 && node.index() != nullptr;
      bool is_right = i == 1 && node.has(kTests);
      if (is_right) out_ << ' ' << kConditionNames.at(static_cast<size_t>(node.test().condition));
      if (is_right && node.test().if_special && (node.test().is_instance_test() || node.input(0).is_floating()))
        out_ << '?';
      out_ << (is_index ? '[' : ' ');
      bool is_class = is_right ? node.test().is_instance_test() || node.input(0).is(Op::kLoadClass)
                               : i == 0 && node.is(Op::kNewArray);
      print_value(node.inputs[i], is_class);
      if (is_index) out_ << ']';
    }
  }

  void print_guards(const Node& node) {
    std::vector<Node*> guards;
    std::ranges::copy_if(node.guards, std::back_inserter(guards),
                         [&](const Node* test) { return is_listed_[test->id]; });
    if (guards.empty()) return;
    out_ << " after(";
    print_values(guards);
    out_ << ')';
  }

  // Constants and Virtual nodes are printed where they are used, and an address would differ from run to run.
  template <typename T>
  requires is_one_of<T, None, Literal, Dissolved, Counter, TypeProfile*, MethodProfile*, const Boxing*, NativeCall>
  void print_payload(const Node& /*node*/, const T& /*payload*/) {}
  void print_payload(const Node& /*node*/, ParameterIndex parameter) { out_ << " #" << parameter.index; }
  void print_payload(const Node& /*node*/, ByteCount count) { out_ << " #" << count.bytes; }
  void print_payload(const Node& /*node*/, JumpTable table) {
    for (uint16_t successor : table.successors) out_ << " #" << successor;
  }
  void print_payload(const Node& /*node*/, Choice choice) { out_ << " p" << choice.probability; }
  void print_payload(const Node& node, Check check) { print_payload(node, check.reason); }
  void print_payload(const Node& /*node*/, Reason reason) { out_ << ' ' << info(reason).name; }
  void print_payload(const Node& /*node*/, Rounding mode) {
    out_ << ' ' << kRoundingNames.at(static_cast<size_t>(mode));
  }
  void print_payload(const Node& /*node*/, Unordered nan) {
    out_ << (nan == Unordered::kGreater ? " nan-greater" : "");
  }
  void print_payload(const Node& /*node*/, Ordering ordering) { out_ << (ordering == Ordering::kFull ? " full" : ""); }
  void print_payload(const Node& /*node*/, StoredType stored) { out_ << ' ' << static_cast<char>(stored.type); }

  void print_payload(const Node& node, const Access& access) {
    if (kRecordRegion.contains(access.alias)) {
      print_member(*at_address<Field>(access.alias));
    } else {
      bool is_element = access.alias > kImmutable;
      out_ << ' ' << static_cast<char>(access.type) << (is_element ? "[]" : "");
      if (!is_element || node.index() == nullptr || access.offset != kArrayDataOffset) out_ << '+' << access.offset;
      if (access.alias == kImmutable) out_ << " immutable";
    }
    if (access.skips_barrier && access.type == Type::kRef) out_ << " no-barrier";
  }

  void print_payload(const Node& /*node*/, const CallInfo* call) {
    out_ << ' ' << kCallFormNames.at(static_cast<size_t>(call->form));
    const Method* method = call->method == nullptr && call->target != nullptr ? call->target->method : call->method;
    if (method != nullptr) print_member(*method);
  }

  void print_member(const Member& member) { out_ << ' ' << short_name(*member.holder) << '.' << member.name; }

  void print_stamp(const Node& node) {
    const Stamp& stamp = node.stamp;
    if (stamp.klass != nullptr) out_ << (stamp.is_exact ? " =" : " :") << short_name(*stamp.klass);
    if (stamp.is_non_null) out_ << " non-null";
    if (node.type != Type::kInt || (stamp.low == INT32_MIN && stamp.high == INT32_MAX)) return;
    out_ << " [";
    if (stamp.low != INT32_MIN) out_ << stamp.low;
    out_ << "..";
    if (stamp.high != INT32_MAX) out_ << stamp.high;
    out_ << ']';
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
      out_ << short_name(*value->as<Dissolved>().shape->klass) << '{';
      print_values(value->inputs);
      out_ << '}';
      if (int locks = value->as<Dissolved>().locks; locks != 0) out_ << '#' << locks;
    } else if (value->is_deferred) {
      out_ << info(value->op).name << '(';
      print_values(value->inputs);
      out_ << ')';
    } else if (!value->is_constant()) {
      out_ << 'v' << value->id;
    } else if (is_class && kRecordRegion.contains(value->bits())) {
      out_ << short_name(value->as_class());
    } else {
      print_constant(*value);
    }
  }

  void print_constant(const Node& value) {
    switch (value.type) {
      case Type::kLong: out_ << value.bits() << 'L'; break;
      case Type::kFloat: out_ << std::bit_cast<float>(value.as_int()) << 'F'; break;
      case Type::kDouble: out_ << std::bit_cast<double>(value.bits()) << 'D'; break;
      case Type::kRef:
        if (value.is_constant(0)) {
          out_ << "null";
        } else {
          out_ << (value.stamp.klass == nullptr ? "object" : short_name(*value.stamp.klass)) << '#' << value.id;
        }
        break;
      default: out_ << value.bits();
    }
  }

  Stream<Sink> out_;
  bool is_brief_ = true;
  std::vector<bool> is_listed_;
};

uint64_t hash_of(const auto& item) {
  Printer printer(Hash{});
  printer.print(item);
  return printer.sink().value;
}

}  // namespace

std::string to_text(const Graph& graph) {
  std::string text;
  Printer(Text{text}).print(graph);
  return text;
}

void append_line(std::string& text, const Block& block) { Printer(Text{text}).print(block); }
void append_line(std::string& text, const Node& node) { Printer(Text{text}).print(node); }

uint64_t hash_of_line(const Block& block) { return hash_of(block); }
uint64_t hash_of_line(const Node& node) { return hash_of(node); }

}  // namespace demi::jit
