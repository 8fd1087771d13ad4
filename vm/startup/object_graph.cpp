// The parts are: a Head for each object; the objects' bodies; for each reference in them, zero or an object's number
// plus one; and the name of each class. A body has null for every reference, since a marker may read a slot at any
// moment.
#include "vm/startup/object_graph.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "runtime/threads/handles.h"
#include "runtime/threads/monitors.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/startup/parts.h"
#include "vm/upward.h"

namespace demi {
namespace {

enum Part : uint8_t { kHeads, kBodies, kTargets, kFirstClassName };

struct Head {
  // For a constant, the class that holds it.
  uint16_t class_number;
  uint16_t is_constant;
  uint32_t lock_word;
  // An array's length, or the offset of a constant's field.
  uint32_t detail;
};

size_t body_size(Object* object) {
  const Class& klass = *object->klass;
  return (klass.is_array() ? array_size(klass.element_type, as_array(object)->length) : klass.instance_size) -
         kHeaderSize;
}

template <typename Visit>
void for_each_reference_offset(Object* object, Visit visit) {
  for (uint32_t offset : object->klass->reference_offsets) visit(offset);
  int32_t elements = object->klass->element_type == Type::kRef ? as_array(object)->length : 0;
  for (int32_t i = 0; i < elements; ++i) visit(kArrayDataOffset + i * sizeof(Ref));
}

class Saver {
 public:
  Saver(Thread& thread, const GraphLimits& limits) : thread_(thread), limits_(limits) {
    for (Class* klass : loaded_classes()) {
      if (klass->is_initialized() && limits.owns_constants(*klass)) note_constants(*klass);
    }
  }

  std::vector<std::string> save(std::span<Object* const> roots) {
    for (Object* root : roots) number_of(root);
    for (size_t next = 0; next < queue_.size(); ++next) {
      if (!add(queue_[next])) return {};
    }
    return std::move(parts_);
  }

 private:
  void note_constants(const Class& klass) {
    for (const Field& field : klass.fields) {
      if (!field.is_static() || !field.is_final() || field.type() != Type::kRef) continue;
      Object* value = klass.mirror->load_ref(field.offset);
      if (value != nullptr && !jdk::string.is(*value->klass)) constants_.emplace(value, &field);
    }
  }

  uint32_t number_of(Object* object) {
    if (object == nullptr) return 0;
    auto [entry, is_new] = numbers_.emplace(object, queue_.size() + 1);
    if (is_new) queue_.push_back(object);
    return entry->second;
  }

  void add_head(Object* object, const Class& klass, bool is_constant, uint32_t detail) {
    auto [entry, is_new] = class_numbers_.emplace(&klass, class_numbers_.size());
    if (is_new) parts_.emplace_back(klass.name);
    uint32_t hash = object->lock_word != 0 ? identity_hash(thread_, object) << kLockTagBits | kHashedTag : 0;
    Head head{entry->second, is_constant, hash, detail};
    parts_[kHeads] += bytes_of_value(head);
  }

  bool add(Object* object) {
    if (auto constant = constants_.find(object); constant != constants_.end()) {
      add_head(object, *constant->second->holder, true, constant->second->offset);
      return constant->second->holder->loader->is_boot();
    }
    const Class& klass = *object->klass;
    add_head(object, klass, false, klass.is_array() ? as_array(object)->length : 0);
    std::vector<uint64_t> copy((kHeaderSize + body_size(object)) / sizeof(uint64_t));
    std::memcpy(copy.data(), static_cast<void*>(object), kHeaderSize + body_size(object));
    auto* draft = reinterpret_cast<Object*>(copy.data());
    for (const Field* field : limits_.left_out) {
      if (klass.is_subtype_of(*field->holder)) draft->at<uint32_t>(field->offset) = 0;
    }
    for_each_reference_offset(draft, [&](uint32_t offset) {
      parts_[kTargets] += bytes_of_value(number_of(std::exchange(draft->at<Ref>(offset), nullptr)));
    });
    parts_[kBodies].append(&draft->at<char>(kHeaderSize), body_size(object));
    return klass.loader->is_boot() && !klass.is_hidden && !klass.has_finalizer &&
           klass.reference_kind == ReferenceKind::kNone && !jdk::klass.is(klass);
  }

  Thread& thread_;
  const GraphLimits& limits_;
  std::unordered_map<Object*, const Field*> constants_;
  std::unordered_map<Object*, uint32_t> numbers_;
  std::unordered_map<const Class*, uint16_t> class_numbers_;
  std::vector<Object*> queue_;
  std::vector<std::string> parts_{kFirstClassName};
};

// Null if a constant already has another hash.
Object* make_object(Thread& thread, Class& klass, const Head& head) {
  Object* object = nullptr;
  if (head.is_constant != 0) {
    if (initialize_class(thread, klass)) object = klass.mirror->load_ref(head.detail);
  } else {
    object =
        klass.is_array() ? new_array(thread, klass, static_cast<int32_t>(head.detail)) : new_instance(thread, klass);
  }
  if (object == nullptr || head.lock_word == 0 || object->lock_word == head.lock_word) return object;
  if (object->lock_word != 0) return nullptr;
  object->lock_word.store(head.lock_word, std::memory_order_relaxed);
  return object;
}

void fill_objects(Array* objects, std::span<const Head> heads, const char* body, const int32_t* target) {
  for (int32_t i = 0; i < objects->length; ++i) {
    if (heads[i].is_constant != 0) continue;
    Object* object = objects->get(i);
    std::memcpy(&object->at<char>(kHeaderSize), body, body_size(object));
    body += body_size(object);
    for_each_reference_offset(object, [&](uint32_t offset) {
      if (int32_t number = *target++) object->store_ref(offset, objects->get(number - 1));
    });
  }
}

}  // namespace

std::vector<std::string> save_graph(Thread& thread, std::span<Object* const> roots, const GraphLimits& limits) {
  return Saver(thread, limits).save(roots);
}

RestoredGraph restore_graph(Thread& thread, std::span<const std::string_view> parts) {
  RestoredGraph graph;
  for (std::string_view name : parts.subspan(kFirstClassName)) {
    Class* klass = load_class(thread, Loader::boot(), name);
    if (klass == nullptr || !link_class(thread, *klass)) return {};
    graph.classes.push_back(klass);
  }
  std::span heads = values_in<Head>(parts[kHeads]);
  HandleScope scope(thread);
  Handle objects = scope.keep(new_array(thread, array_class_of(jdk::object.get()), static_cast<int32_t>(heads.size())));
  if (!objects) return {};
  for (int32_t i = 0; i < objects.array()->length; ++i) {
    Object* object = make_object(thread, *graph.classes[heads[i].class_number], heads[i]);
    if (object == nullptr) return {};
    objects.array()->set(i, object);
  }
  graph.objects = objects.array();
  fill_objects(graph.objects, heads, parts[kBodies].data(), values_in<int32_t>(parts[kTargets]).data());
  return graph;
}

}  // namespace demi
