// Graphs from text, for tests of passes. The text is that of to_text(), with names for ids and without the lists of
// predecessors, which are in the order in which they are written. A node that needs a state and has none gets an empty
// one. The classes are Point {int x, y; byte tag; Object next} and int[], spelled [I.
#pragma once

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "jit/ir/call_info.h"
#include "jit/ir/graph.h"
#include "runtime/objects/object.h"
#include "runtime/records/arena.h"

namespace demi::jit::test {

inline Class& make_class(std::string_view name, Class* super) {
  Class& klass = *Arena::permanent().make<Class>();
  klass.name = name;
  klass.super = super;
  klass.super_index = super == nullptr ? 0 : 1;
  klass.supers[0] = low_address(super);
  klass.supers.at(klass.super_index) = low_address(&klass);
  return klass;
}

inline Class* class_named(std::string_view name) {
  static Class& object = make_class("Object", nullptr);
  static Class& ints = make_class("[I", &object);
  static Class& point = make_class("Point", &object);
  if (point.fields.empty()) {
    ints.element_type = Type::kInt;
    point.instance_size = 24;
    point.fields = Arena::permanent().make_array<Field>(4);
    constexpr std::array<std::string_view, 8> kFields{"x", "I", "y", "I", "tag", "B", "next", "L"};
    for (uint32_t i = 0; i < point.fields.size(); ++i) {
      point.fields[i] = {{&point, kFields.at(size_t{2} * i), kFields.at(size_t{2} * i + 1)}, kHeaderSize + 4 * i};
    }
  }
  return name == point.name ? &point : name == ints.name ? &ints : nullptr;
}

class ParsedGraph {
 public:
  explicit ParsedGraph(const std::string& text) {
    std::vector<std::vector<std::string>> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
      if (std::vector<std::string> words = split(line.substr(0, line.find(';'))); !words.empty())
        lines.push_back(words);
    }
    std::vector<Node*> nodes;
    for (std::vector<std::string>& words : lines) nodes.push_back(declare(words));
    for (size_t i = 0; i < lines.size(); ++i) {
      if (nodes[i] != nullptr) fill(*nodes[i], lines[i]);
    }
    graph.analyze();
  }

  // With the names of the source in place of ids.
  std::string text() const {
    std::string text = to_text(graph);
    auto rename = [&](char prefix, uint32_t id, const std::string& name) {
      text = std::regex_replace(text, std::regex(std::string("\\b") + prefix + std::to_string(id) + "\\b"), name);
    };
    for (const auto& [name, node] : values_) rename('v', node->id, name);
    for (const auto& [name, block] : blocks_) rename('b', block->id, name);
    return text;
  }

  Graph graph;

 private:
  static std::vector<std::string> split(const std::string& line) {
    static const std::regex kWord(R"((@|after)\([^)]*\)|[A-Z]\[\]|\[I\b|[^\s\[\]:]+|:)");
    return {std::sregex_token_iterator(line.begin(), line.end(), kWord), {}};
  }

  // Takes the words up to the operands.
  Node* declare(std::vector<std::string>& words) {
    if (words.back() == ":") {
      blocks_[words[0]] = &graph.new_block(words.size() > 2 ? std::stod(words[1].substr(1)) : 1);
      return nullptr;
    }
    bool has_value = words.size() > 2 && words[1] == "=";
    std::string name = words[has_value ? 2 : 0];
    size_t dot = name.find('.');
    auto op = std::ranges::find(kOps, name.substr(0, dot), &OpInfo::name) - kOps.begin();
    if (op == std::ssize(kOps)) throw std::invalid_argument("no operation is called " + name);
    ValueType type = dot == std::string::npos ? Type::kVoid : static_cast<Type>(name[dot + 1]);
    if (dot != std::string::npos && name.size() > dot + 2) type.lanes = std::stoi(name.substr(dot + 3));
    Node& node = graph.new_node(static_cast<Op>(op), type);
    if (node.is(Op::kParameter)) {
      node.payload = ParameterIndex{static_cast<uint32_t>(graph.parameters.size())};
      graph.parameters.push_back(type);
    }
    if (node.is(Op::kCall)) node.payload = &graph.make<CallInfo>({CallForm::kDirect});
    append(*graph.blocks.back(), node);
    if (has_value) values_[words[0]] = &node;
    words.erase(words.begin(), words.begin() + (has_value ? 3 : 1));
    return &node;
  }

  Node* value(const std::string& word) {
    if (values_.contains(word)) return values_[word];
    if (word == "null") return &graph.null();
    if (Class* klass = class_named(word)) return &graph.constant(*klass);
    if (std::isdigit(word[word[0] == '-' ? 1 : 0]) == 0) return nullptr;
    return &graph.constant(word.back() == 'L' ? Type::kLong : Type::kInt, std::stoll(word));
  }

  static size_t most_inputs(const OpInfo& row) {
    if ((row.inputs[0] & accepts::kMany) != 0) return SIZE_MAX;
    return row.inputs.size() - std::ranges::count(row.inputs, 0);
  }

  void fill(Node& node, const std::vector<std::string>& words) {
    std::vector<Node*> inputs;
    if (node.has(kExits | kSafepoint)) node.state = &state("()");
    for (const std::string& word : words) {
      if (Node* input = inputs.size() < most_inputs(info(node.op)) ? value(word) : nullptr) {
        inputs.push_back(input);
      } else {
        set_detail(node, word);
      }
    }
    node.inputs = graph.keep<Node*>(inputs);
    if (node.is(Op::kArrayLength)) node.stamp.low = 0;
  }

  // Of the names between brackets.
  std::span<Node*> values_in(const std::string& word) {
    size_t start = word.find('(') + 1;
    std::vector<Node*> values;
    for (const std::string& name : split(word.substr(start, word.size() - start - 1))) values.push_back(value(name));
    return graph.keep<Node*>(values);
  }

  FrameState& state(const std::string& word) {
    return graph.make(FrameState{nullptr, nullptr, 0, Resume::kExecute, values_in(word), nullptr, nullptr});
  }

  void set_detail(Node& node, const std::string& word) {
    if (blocks_.contains(word)) {
      add_edge(*node.block, *blocks_[word]);
    } else if (word[0] == '@') {
      node.state = &state(word);
    } else if (word.starts_with("after(")) {
      node.guards = values_in(word);
    } else if (Class* klass = word[0] == '=' ? class_named(word.substr(1)) : nullptr) {
      node.stamp = Stamp::exactly(*klass);
    } else if (!std::visit([&](auto& payload) { return read(payload, word); }, node.payload)) {
      throw std::invalid_argument(std::string(info(node.op).name) + " takes no " + word);
    }
  }

  // Each says whether the word is part of such a payload.
  static bool read(auto& /*other*/, const std::string& /*word*/) { return false; }
  static bool read(Test& test, const std::string& word) { return pick(test.condition, kConditionNames, word); }
  static bool read(Rounding& mode, const std::string& word) { return pick(mode, kRoundingNames, word); }
  static bool read(Reason& reason, const std::string& word) { return pick(reason, kReasons, word, &ReasonInfo::name); }
  static bool read(Check& check, const std::string& word) { return read(check.test, word) || read(check.reason, word); }
  static bool read(Unordered& nan, const std::string& word) {
    nan = Unordered::kGreater;
    return word == "nan-greater";
  }
  static bool read(Ordering& ordering, const std::string& word) {
    ordering = Ordering::kFull;
    return word == "full";
  }
  static bool read(StoredType& stored, const std::string& word) {
    stored.type = static_cast<Type>(word[0]);
    return word.size() == 1;
  }
  static bool read(ByteCount& count, const std::string& word) {
    count.bytes = std::stoi(word.substr(1));
    return word[0] == '#';
  }
  static bool read(Choice& choice, const std::string& word) {
    if (word[0] == 'p') choice.probability = std::stof(word.substr(1));
    return word[0] == 'p' || read(choice.test, word);
  }
  static bool read(Access& access, const std::string& word) {
    auto element = static_cast<Type>(word[0]);
    if (word.ends_with("[]")) access = {element, kArrayDataOffset, array_alias(element)};
    for (const Field& field : class_named("Point")->fields) {
      if (word == "Point." + std::string(field.name))
        access = {field.type(), static_cast<int32_t>(field.offset), low_address(&field)};
    }
    return access.type != Type::kVoid;
  }

  template <typename Enum, typename Name = std::identity>
  static bool pick(Enum& value, const auto& table, std::string_view word, Name name = {}) {
    auto found = std::ranges::find(table, word, name);
    if (found != table.end()) value = static_cast<Enum>(found - table.begin());
    return found != table.end();
  }

  std::map<std::string, Node*> values_;
  std::map<std::string, Block*> blocks_;
};

}  // namespace demi::jit::test
