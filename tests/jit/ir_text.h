// Graphs from text, for tests of passes. The text is that of to_text(), with names for ids and without the lists of
// predecessors, which are in the order in which they are written. A node that needs a state and has none gets an empty
// one. The classes are Point {int x, y; byte tag; Object next} and int[], spelled [I.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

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
    static const std::regex kWord(R"(@\([^)]*\)|[A-Z]\[\]|\[I\b|[^\s\[\]:]+|:)");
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
    auto op = std::ranges::find(kOps, name.substr(0, name.find('.')), &OpInfo::name) - kOps.begin();
    Node& node = graph.new_node(static_cast<Op>(op), has_value ? static_cast<Type>(name.back()) : Type::kVoid);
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

  void fill(Node& node, const std::vector<std::string>& words) {
    std::vector<Node*> inputs;
    if (node.has(kExits | kSafepoint)) node.state = &state("");
    for (const std::string& word : words) {
      if (Node* input = value(word)) {
        inputs.push_back(input);
      } else {
        set_detail(node, word);
      }
    }
    node.inputs = graph.keep<Node*>(inputs);
    if (node.is(Op::kArrayLength)) node.stamp.low = 0;
  }

  FrameState& state(const std::string& names) {
    std::vector<Node*> slots;
    for (const std::string& name : split(names)) slots.push_back(value(name));
    return graph.make(FrameState{nullptr, nullptr, 0, Resume::kExecute, graph.keep<Node*>(slots), nullptr, nullptr});
  }

  void set_detail(Node& node, const std::string& word) {
    constexpr std::array<std::string_view, 8> kConditions{"==", "!=", "<", ">=", ">", "<=", "u<", "u>="};
    const auto* condition = std::ranges::find(kConditions, word);
    const auto* reason = std::ranges::find(kReasons, word == "null-check" ? "null" : word, &ReasonInfo::name);
    if (blocks_.contains(word)) {
      add_edge(*node.block, *blocks_[word]);
    } else if (condition != kConditions.end()) {
      node.test.condition = static_cast<Condition>(condition - kConditions.begin());
    } else if (reason != kReasons.end()) {
      node.reason = static_cast<Reason>(reason - kReasons.begin());
    } else if (word[0] == '@') {
      node.state = &state(word.substr(2, word.size() - 3));
    } else if (word[0] == '=') {
      node.stamp = Stamp::exactly(*class_named(word.substr(1)));
    } else if (word[0] == 'p') {
      node.probability = std::stof(word.substr(1));
    } else if (word.ends_with("[]")) {
      node.access = {static_cast<Type>(word[0]), kArrayDataOffset, array_alias(static_cast<Type>(word[0]))};
    } else {
      const Field& field =
          *std::ranges::find(class_named("Point")->fields, word.substr(word.find('.') + 1), &Field::name);
      node.access = {field.type(), static_cast<int32_t>(field.offset), low_address(&field)};
    }
  }

  std::map<std::string, Node*> values_;
  std::map<std::string, Block*> blocks_;
};

// Runs the passes on the graph and holds its text to the comments, in their order: what follows "; CHECK:" must come
// next, and what follows "; CHECK-NOT:" must not come before the next match. A star stands for any part of a line.
inline void expect_after(std::initializer_list<bool (*)(Graph&)> passes, const std::string& source) {
  ParsedGraph parsed(source);
  ASSERT_EQ(verify(parsed.graph), "");
  for (auto* pass : passes) {
    pass(parsed.graph);
    ASSERT_EQ(verify(parsed.graph), "") << parsed.text();
  }
  const std::string whole = parsed.text();
  std::string rest = whole;
  std::vector<std::string> unwanted;
  auto as_regex = [](const std::string& pattern) {
    std::string escaped = std::regex_replace(pattern, std::regex(R"([.()\[\]{}+?])"), R"(\$&)");
    return std::regex(std::regex_replace(escaped, std::regex(R"(\*)"), ".*?"));
  };
  auto expect_none_in = [&](const std::string& part) {
    for (const std::string& pattern : std::exchange(unwanted, {})) {
      EXPECT_FALSE(std::regex_search(part, as_regex(pattern))) << "unwanted: " << pattern << "\n" << whole;
    }
  };
  const std::regex check(R"(; CHECK(-NOT)?: +(.*))");
  for (std::sregex_iterator each(source.begin(), source.end(), check), end; each != end; ++each) {
    if ((*each)[1].matched) {
      unwanted.push_back((*each)[2]);
      continue;
    }
    std::smatch match;
    ASSERT_TRUE(std::regex_search(rest, match, as_regex((*each)[2]))) << "missing: " << (*each)[2] << "\n" << whole;
    expect_none_in(match.prefix());
    rest = match.suffix();
  }
  expect_none_in(rest);
}

}  // namespace demi::jit::test
