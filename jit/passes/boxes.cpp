// Turns each Box that escape analysis has left into what valueOf does.
// After: there is no Box.
#include "jit/passes/boxes.h"

#include <algorithm>

#include "jit/passes/passes.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

void expand(BlockWriter& writer, Node& box) {
  const Boxing& boxing = *box.as<const Boxing*>();
  auto allocate = [&] {
    Node& fresh = writer.add(Op::kNew, Type::kRef, {});
    fresh.stamp = box.stamp;
    fresh.state = box.state;
    writer.add(Op::kStore, Type::kVoid, {&fresh, box.inputs[0]}, boxing.value);
    return &fresh;
  };
  auto take_cached = [&](Node& cached) {
    cached.stamp = box.stamp;
    return &cached;
  };
  writer.take_out(box);
  box.replacement = &choose_by_cache(writer, boxing, box.input(0), take_cached, allocate);
  box.replacement->stamp = box.stamp;
}

}  // namespace

Node& choose_by_cache(BlockWriter& writer, const Boxing& boxing, Node& value,
                      const std::function<Node*(Node&)>& if_cached, const std::function<Node*()>& otherwise) {
  Graph& graph = writer.graph();
  Node& place = writer.add(Op::kAdd, value.type, {&value, &graph.constant(value.type, -boxing.low)});
  auto load = [&] {
    Node& index = value.type == Type::kInt ? place : writer.add(Op::kConvert, Type::kInt, {&place});
    Access element{.type = Type::kRef, .offset = kArrayDataOffset, .alias = kImmutable, .is_pinned = true};
    return if_cached(writer.add(Op::kLoad, Type::kRef, {boxing.cache, &index}, element));
  };
  return *writer.choose({{Condition::kBelow}, &place, &graph.constant(value.type, boxing.count)}, boxing.cached_share,
                        load, otherwise);
}

bool expand_boxes(Graph& graph) {
  std::vector<Node*> boxes;
  for (const Block* block : graph.blocks)
    std::ranges::copy_if(block->nodes, std::back_inserter(boxes), [](const Node* node) { return node->is(Op::kBox); });
  if (boxes.empty()) return false;
  BlockWriter writer(graph);
  for (Node* box : boxes) expand(writer, *box);
  writer.finish();
  graph.apply_replacements();
  return true;
}

}  // namespace demi::jit
