// Each use that needs a real object is traced up to the nearest node with a state that can be run again, and from there
// further up until no path leads on to a use that it does not dominate. So a real object never meets its virtual self
// at a merge. Objects that meet each other in phis form a group, which is taken apart as a whole or not at all.
// Groups whose phis take other references too are tried last, since each of their uses needs a test.
#include "jit/passes/escape_analysis.h"

#include <algorithm>

#include "jit/ir/mixed_objects.h"
#include "jit/passes/editing.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

struct Candidate : LocalObject {
  // A phi's use of it is the last node of the predecessor, here and in `merges`.
  std::vector<Node*> escaping_uses{};
  struct Merge {
    Node* phi;
    Node* edge;
  };
  std::vector<Merge> merges{};
  std::vector<Node*> accesses{};
  std::vector<Node*> monitors{};
  std::vector<Block*> used_in{};
  // Towards the first of its group.
  Candidate* leader = nullptr;
  std::vector<Candidate*> members{};

  Candidate& group() { return leader == nullptr ? *this : *(leader = &leader->group()); }
};

int size_of(const Access& access) { return 1 << size_shift(access.type); }

bool offers_state(const Node& node) {
  bool may_leave = node.is(Op::kGuard) || node.is(Op::kCheckpoint) || node.is(Op::kPoll) || makes_object(node);
  return may_leave && node.state->resume == Resume::kExecute;
}

std::optional<LocalObject> as_object(Node& node) {
  if (node.is(Op::kBox)) return LocalObject{&node, node.stamp.klass, 0, node.as<const Boxing*>()};
  if (node.is(Op::kNew)) {
    Class& klass = *node.stamp.klass;
    if (klass.has_finalizer || klass.reference_kind != ReferenceKind::kNone) return std::nullopt;
    return LocalObject{&node, &klass, 0};
  }
  if (!node.is(Op::kNewArray) || !node.input(0).is_constant() || !node.input(1).is_constant()) return std::nullopt;
  int32_t length = node.input(1).as_int();
  if (length < 0 || length > tunables::virtual_array_length) return std::nullopt;
  return LocalObject{&node, &node.input(0).as_class(), length};
}

// False if two accesses disagree about a place, as they may in code that cannot run.
bool collect_fields(std::span<Candidate* const> group) {
  std::vector<Access> fields;
  if (std::ranges::any_of(group, &Candidate::is_mixed)) fields = {kExistsField, kExistingField};
  if (group[0]->boxing != nullptr) fields.push_back(group[0]->boxing->value);
  for (Op op : {Op::kStore, Op::kLoad}) {
    for (const Candidate* member : group) {
      for (const Node* access : member->accesses) {
        if (!access->is(op)) continue;
        Access place = *field_of(*access, *member);
        auto known = std::ranges::find_if(fields, [&](const Access& field) {
          return field.offset < place.offset + size_of(place) && place.offset < field.offset + size_of(field);
        });
        if (known != fields.end() && (known->offset != place.offset || known->type != place.type)) return false;
        if (known == fields.end() && op == Op::kStore) fields.push_back(place);
      }
    }
  }
  for (Candidate* member : group) member->fields = fields;
  return true;
}

class EscapeAnalysis {
 public:
  EscapeAnalysis(const Graph& graph, bool mixes)
      : graph_(graph),
        mixes_(mixes),
        nodes_(graph.node_count()),
        live_for_(graph.block_count()),
        seen_(graph.block_count()) {}

  LocalObjects run() {
    find_candidates();
    if (candidates_.empty()) return {};
    find_phis();
    bool has_mixed_phis = find_mixed_phis();
    for (Block* block : graph_.blocks) collect_uses(*block);
    for (Candidate& candidate : candidates_) {
      if (candidate_of(*candidate.origin) != nullptr) candidate.group().members.push_back(&candidate);
    }
    for (Candidate& leader : candidates_) {
      if (mixes_) {
        if (std::ranges::any_of(leader.members, &Candidate::is_mixed) && is_worth_mixing(leader.members))
          accept(leader.members);
      } else if (!leader.members.empty() && !accept(leader.members) && leader.members.size() > 1) {
        for (Candidate* member : leader.members) accept_alone(*member);
      }
    }
    return {std::move(accepted_), has_mixed_phis};
  }

 private:
  struct NodeInfo {
    Candidate* candidate = nullptr;
    uint32_t position = 0;
    // The last node at or above it that offers a state.
    Node* checkpoint = nullptr;
  };

  Candidate* candidate_of(const Node& node) const { return nodes_[node.id].candidate; }

  void add(const LocalObject& object) {
    nodes_[object.origin->id].candidate = &candidates_.emplace_back(Candidate{object});
  }

  void find_candidates() {
    for (const Block* block : graph_.blocks) {
      Node* checkpoint = block->dominator == nullptr ? nullptr : nodes_[block->dominator->last().id].checkpoint;
      uint32_t position = 0;
      for (Node* node : block->nodes) {
        if (offers_state(*node)) checkpoint = node;
        nodes_[node->id] = {nullptr, position++, checkpoint};
        if (std::optional<LocalObject> object = as_object(*node)) add(*object);
      }
    }
  }

  // Each is of the kind of one of its inputs.
  void find_phis() {
    for (size_t known = 0; std::exchange(known, candidates_.size()) != candidates_.size();) {
      for (const Block* block : graph_.blocks) {
        for (Node* phi : block->phis) {
          if (phi->type != Type::kRef || candidate_of(*phi) != nullptr) continue;
          auto input = std::ranges::find_if(phi->inputs, [&](const Node* each) { return candidate_of(*each); });
          if (input == phi->inputs.end()) continue;
          const Candidate& model = *candidate_of(**input);
          add({phi, model.klass, model.array_length, model.boxing});
        }
      }
    }
  }

  bool is_member(const Node& input, const Candidate& phi) const {
    return candidate_of(input) != nullptr && candidate_of(input)->is_like(phi);
  }

  // Drops those that are not wanted. Says whether there are any that could be.
  bool find_mixed_phis() {
    bool has_found = false;
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (Candidate& phi : candidates_) {
        auto is_local = [&](const Node* input) { return is_member(*input, phi) && !candidate_of(*input)->is_mixed; };
        if (!phi.origin->is(Op::kPhi) || phi.is_mixed || std::ranges::all_of(phi.origin->inputs, is_local)) continue;
        has_changed = phi.is_mixed = true;
        has_found |= !phi.klass->is_array();
        if (!mixes_ || phi.klass->is_array()) nodes_[phi.origin->id].candidate = nullptr;
      }
    }
    return has_found;
  }

  void collect_uses(Block& block) {
    auto note_use = [&](const Node& value, Block& place) {
      Candidate* used = candidate_of(value);
      if (used != nullptr && (used->used_in.empty() || used->used_in.back() != &place)) used->used_in.push_back(&place);
      return used;
    };
    for (Node* phi : block.phis) {
      for (size_t i = 0; i < phi->inputs.size(); ++i) {
        Block& predecessor = *block.predecessors[i];
        if (Candidate* used = note_use(phi->input(i), predecessor)) note_merge(*used, *phi, predecessor.last());
      }
    }
    for (Node* node : block.nodes) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (Candidate* used = note_use(node->input(i), block)) classify(*used, *node, i);
      }
      for_each_state_value(node->state, [&](const Node& value) { note_use(value, block); });
    }
  }

  void note_merge(Candidate& used, Node& phi, Node& edge) const {
    Candidate* merged = candidate_of(phi);
    if (merged == nullptr || !merged->is_like(used)) return used.escaping_uses.push_back(&edge);
    used.merges.push_back({&phi, &edge});
    if (&merged->group() != &used.group()) merged->group().leader = &used.group();
  }

  // The identity of a box or a mixed object is known only at run time, and then only against a real reference.
  bool can_fold(const Node& test, size_t index) const {
    if (test.test().is_instance_test()) return test.input(1).is_constant();
    const Candidate* left = candidate_of(test.input(0));
    auto is_plain = [](const Candidate& object) { return object.boxing == nullptr && !object.is_mixed; };
    return index == 0 || left == nullptr || (is_plain(*left) && is_plain(*candidate_of(test.input(1))));
  }

  void classify(Candidate& used, Node& user, size_t index) const {
    // A cached box is shared.
    bool is_own = used.boxing == nullptr;
    if (is_access(user) && index == 0 && field_of(user, used) && (is_own || user.is(Op::kLoad))) {
      used.accesses.push_back(&user);
      if (user.is(Op::kStore)) used.stores.push_back(&user);
    } else if (is_own && (user.is(Op::kMonitorEnter) || user.is(Op::kMonitorExit))) {
      used.monitors.push_back(&user);
    } else if (user.is(Op::kFence)) {
      if (!is_own || used.is_mixed) used.escaping_uses.push_back(&user);
    } else if (user.has(kTests) && index < 2) {
      if (!can_fold(user, index)) used.escaping_uses.push_back(&user);
    } else if (!user.is(Op::kLoadClass) && (!user.is(Op::kArrayLength) || used.is_mixed)) {
      used.escaping_uses.push_back(&user);
    }
  }

  void accept_alone(Candidate& object) {
    if (object.origin->is(Op::kPhi)) return;
    for (const Candidate::Merge& merge : std::exchange(object.merges, {})) object.escaping_uses.push_back(merge.edge);
    accept(std::array{&object});
  }

  // It also gives each member its existing_share.
  bool is_worth_mixing(std::span<Candidate* const> group) const {
    double made = 0;
    double existing = 0;
    double merges = 0;
    for (const Candidate* member : group) {
      const Node& origin = *member->origin;
      if (makes_object(origin)) made += origin.block->frequency;
      if (!member->is_mixed) continue;
      merges = std::max(merges, origin.block->frequency);
      for (size_t i = 0; i < origin.inputs.size(); ++i) {
        if (!is_member(origin.input(i), *member)) existing += origin.block->predecessors[i]->frequency;
      }
    }
    if (made <= tunables::mixed_share * merges) return false;
    for (Candidate* member : group) member->existing_share = existing / (existing + made);
    return true;
  }

  bool accept(std::span<Candidate* const> group) {
    double before = 0;
    double after = 0;
    for (Candidate* member : group) {
      if (!plan(*member) || (group.size() > 1 && !member->monitors.empty())) return false;
      if (makes_object(*member->origin)) before += member->origin->block->frequency;
      for (const Node* escape : member->escapes) after += escape->block->frequency;
    }
    if (after > (mixes_ ? tunables::mixed_escape_share : tunables::escape_share) * before || !collect_fields(group))
      return false;
    for (Candidate* member : group) accepted_.push_back(std::move(*member));
    return true;
  }

  bool plan(Candidate& object) {
    object.escapes.clear();
    auto escapes_at_once = [&](const Node* use) { return use->block == object.origin->block; };
    if (makes_object(*object.origin) && std::ranges::any_of(object.escaping_uses, escapes_at_once)) return false;
    find_liveness(object);
    for (const Node* use : object.escaping_uses) {
      if (has_escaped(object, *use)) continue;
      Node* escape = escape_above(object, *use);
      if (escape == nullptr) return false;
      std::erase_if(object.escapes, [&](const Node* other) { return is_at_or_above(*escape, *other); });
      object.escapes.push_back(escape);
    }
    auto can_merge = [&](const Candidate::Merge& merge) {
      return !has_escaped(object, *merge.edge) && !is_live(object, *merge.phi->block) &&
             std::ranges::count(object.merges, merge.edge, &Candidate::Merge::edge) == 1;
    };
    return std::ranges::all_of(object.merges, can_merge) && (object.monitors.empty() || count_locks(object));
  }

  bool is_at_or_above(const Node& upper, const Node& lower) const {
    if (upper.block != lower.block) return upper.block->dominates(*lower.block);
    return nodes_[upper.id].position <= nodes_[lower.id].position;
  }

  bool has_escaped(const Candidate& object, const Node& use) const {
    return std::ranges::any_of(object.escapes, [&](const Node* escape) { return is_at_or_above(*escape, use); });
  }

  bool is_live(const Candidate& object, const Block& block) const { return live_for_[block.id] == &object; }

  // Lists the blocks at whose start it is needed. An earlier object's marks are overwritten.
  void find_liveness(const Candidate& object) {
    for (const Block* block : std::exchange(live_blocks_, {})) live_for_[block->id] = nullptr;
    for (std::vector<Block*> pending = object.used_in; !pending.empty();) {
      Block& block = *pending.back();
      pending.pop_back();
      if (&block == object.origin->block || is_live(object, block)) continue;
      live_for_[block.id] = &object;
      live_blocks_.push_back(&block);
      pending.insert(pending.end(), block.predecessors.begin(), block.predecessors.end());
    }
  }

  Node* escape_above(const Candidate& object, const Node& use) {
    const Block& home = *object.origin->block;
    Node* escape = nodes_[use.id].checkpoint;
    while (escape != nullptr && home.dominates(*escape->block)) {
      if (escape->block == &home) return makes_object(*object.origin) ? nullptr : escape;
      Block* merge = find_undominated_use(object, *escape->block);
      if (merge == nullptr) return escape;
      escape = nodes_[escape->block->common_dominator(*merge->dominator).last().id].checkpoint;
    }
    return nullptr;
  }

  // A block that can follow `start`, needs the object, and can be reached some other way too.
  Block* find_undominated_use(const Candidate& object, Block& start) {
    ++search_;
    for (std::vector<Block*> pending = start.successors; !pending.empty();) {
      Block& block = *pending.back();
      pending.pop_back();
      if (!is_live(object, block) || std::exchange(seen_[block.id], search_) == search_) continue;
      if (&block == &start || !start.dominates(block)) return &block;
      pending.insert(pending.end(), block.successors.begin(), block.successors.end());
    }
    return nullptr;
  }

  // False unless all paths agree, it is never unlocked too often, and it escapes unlocked.
  bool count_locks(Candidate& object) {
    auto locks_before = [&](const Node& node) {
      int count = object.locks[node.block->id];
      for (const Node* monitor : object.monitors) {
        if (monitor->block != node.block || is_at_or_above(node, *monitor)) continue;
        count += monitor->is(Op::kMonitorEnter) ? 1 : -1;
      }
      return count;
    };
    std::ranges::sort(live_blocks_, {}, &Block::order);
    for (const Block* block : live_blocks_) object.locks[block->id] = locks_before(block->predecessors[0]->last());
    for (const Block* block : live_blocks_) {
      auto agrees = [&](const Block* from) { return locks_before(from->last()) == object.locks[block->id]; };
      if (!std::ranges::all_of(block->predecessors, agrees)) return false;
    }
    auto is_held = [&](const Node* node) { return locks_before(*node) > 0; };
    auto is_balanced = [&](const Node* monitor) { return monitor->is(Op::kMonitorEnter) || is_held(monitor); };
    return std::ranges::all_of(object.monitors, is_balanced) && std::ranges::none_of(object.escapes, is_held);
  }

  const Graph& graph_;
  const bool mixes_;
  std::deque<Candidate> candidates_;
  std::vector<LocalObject> accepted_;
  std::vector<NodeInfo> nodes_;
  // Of the object being planned.
  std::vector<const Candidate*> live_for_;
  std::vector<Block*> live_blocks_;
  std::vector<uint32_t> seen_;
  uint32_t search_ = 0;
};

}  // namespace

std::optional<Access> field_of(const Node& access, const LocalObject& object) {
  Access place = access.access();
  const Node* index = access.index();
  if (place.alias == kAnyMemory) return std::nullopt;
  if (!object.klass->is_array()) {
    bool is_inside =
        place.offset >= int{kHeaderSize} && place.offset + size_of(place) <= int64_t{object.klass->instance_size};
    return index == nullptr && is_inside ? std::optional(place) : std::nullopt;
  }
  if (index == nullptr || index->type != Type::kInt || !index->is_constant() || index->bits() < 0 ||
      index->bits() >= object.array_length || place.offset != kArrayDataOffset ||
      array_alias(place.type) != array_alias(object.klass->element_type)) {
    return std::nullopt;
  }
  place.offset += index->as_int() * size_of(place);
  return place;
}

LocalObjects find_local_objects(const Graph& graph) {
  LocalObjects found = EscapeAnalysis(graph, false).run();
  return found.objects.empty() && found.has_mixed_phis ? EscapeAnalysis(graph, true).run() : found;
}

}  // namespace demi::jit
