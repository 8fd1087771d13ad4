// The record of a loaded class. Its names are modified UTF-8, and point into the class file's bytes, which lie in the
// same arena or in the JDK's image.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/value.h"
#include "runtime/records/member.h"

namespace demi {

class ConstantPool;
class Loader;
struct Module;
struct Package;
struct Provenance;
class Thread;

enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kInitialized, kFailed };
enum class ReferenceKind : uint8_t { kNone, kSoft, kWeak, kFinal, kPhantom };

// A class's supertypes: first its superclasses by depth, then interfaces and deeper classes by hash.
inline constexpr int kDisplayDepth = 8;
inline constexpr int kHashedSupers = 32;
// In a hashed slot that several supertypes claim.
inline constexpr uint32_t kSupersCollide = 1;

inline constexpr int kInterfaceTableSize = 32;

// What an interface call asks of its receiver. Selectors are interned, so their addresses are compared.
struct Selector {
  // What the call names, and the receiver must be a subtype of. It is a class where invokevirtual resolves to an
  // interface's method, for such methods have no vtable slot.
  Class* named;
  Method* method;
  // Where the search of an interface table starts. It goes on to the next slots, wrapping round, until an empty one.
  uint32_t home_slot;
};

// Filled on the first call with that selector; the selector is stored last, and never changes.
struct InterfaceSlot {
  Low<Selector> selector;
  CodeAddress code;
};

struct Class {
  // Every supertype S, the class itself included, is at supers[S.super_index], unless that slot is kSupersCollide.
  std::array<uint32_t, kDisplayDepth + kHashedSupers> supers{};
  uint32_t super_index = 0;
  // In bytes, header included, a multiple of 8. Zero for arrays. A mirror is longer, by its class's statics.
  uint32_t instance_size = 0;
  Low<Class> component = nullptr;
  // The java.lang.Class object, which holds the static fields and never moves.
  Ref mirror = nullptr;
  std::atomic<ClassState> state = ClassState::kLoaded;
  // For an array class, the type of its elements; otherwise kVoid.
  Type element_type = Type::kVoid;
  // kRef, except for the classes of the primitive types and void.
  Type type = Type::kRef;
  ReferenceKind reference_kind = ReferenceKind::kNone;
  // Whether its arena is.
  bool is_collectable = false;
  bool has_finalizer = false;
  bool is_hidden = false;
  // Part of the JDK, or made by it for reflection: it is not verified, and its accesses are not checked.
  bool is_trusted = false;
  // Whether it declares an instance method that is final, or that has bytecode.
  bool declares_final_method = false;
  bool declares_concrete_method = false;
  // By publish_vtable(), under hierarchy_lock().
  bool is_published = false;
  // It was loaded ahead of need, and this run has neither linked it nor asked for it by name: see dormant.h.
  std::atomic<bool> is_dormant = false;
  uint16_t major_version = 0;
  uint16_t access = 0;
  // Of every reference field of an instance, inherited ones too, ascending. It leaves out Reference.referent.
  std::span<const uint32_t> reference_offsets;
  // Of every static reference field, within the mirror.
  std::span<const uint32_t> static_reference_offsets;

  std::array<InterfaceSlot, kInterfaceTableSize> interface_table{};
  std::array<Low<Method>, kInterfaceTableSize> interface_methods{};
  // Parallel to the vtable. Filled when the class is loaded; an interface has none.
  std::span<Low<Method>> vtable_methods;

  // As in a class file: "java/lang/String", "[I". A primitive class has its keyword, and a hidden one ends in
  // "+0x" and its address, where java_name() has "/0x".
  std::string_view name;
  std::string_view source_file;
  // Object, for an interface or an array too.
  Class* super = nullptr;
  std::span<Class*> interfaces;
  // Every supertype that is found by hash, ordered by address.
  std::span<Class*> hashed_supers;
  std::span<Field> fields;
  std::span<Method> methods;
  std::atomic<Class*> array_class = nullptr;
  // The linked direct subclasses, under hierarchy_lock().
  Class* first_subclass = nullptr;
  Class* next_sibling = nullptr;
  std::atomic<Thread*> initializing_thread = nullptr;

  Loader* loader = nullptr;
  Module* module = nullptr;
  // Classes are in the same run-time package if this is the same. An array has its element's.
  Package* package = nullptr;
  // Null, like the attributes, for arrays and primitives.
  ConstantPool* pool = nullptr;
  // In the class file, starting at their count.
  const uint8_t* attributes = nullptr;
  // The class file that an agent's retransformation starts from, if that is not the pool's.
  std::atomic<const std::span<const uint8_t>*> untransformed = nullptr;
  // Null unless a later run could use this record, and it is not of java.base: see dormant.h.
  Provenance* provenance = nullptr;

  // Each is worked out on first use.
  std::atomic<Class*> nest_host = nullptr;
  mutable std::atomic<uint16_t*> method_index = nullptr;
  mutable std::atomic<uint16_t*> field_index = nullptr;

  // The vtable follows the record, at kVtableOffset.
  uint64_t* vtable() { return reinterpret_cast<uint64_t*>(this + 1); }

  bool is_array() const { return element_type != Type::kVoid; }
  bool is_primitive() const { return type != Type::kRef; }
  bool is_interface() const { return (access & kAccInterface) != 0; }
  bool is_abstract() const { return (access & kAccAbstract) != 0; }
  bool is_final() const { return (access & kAccFinal) != 0; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::kInitialized; }

  bool is_subtype_of(const Class& other) const {
    uint32_t found = supers[other.super_index];
    return found == low_address(&other) || (found == kSupersCollide && has_hashed_super(other));
  }
  bool has_hashed_super(const Class& other) const;

  // Null if the class itself declares none.
  Method* declared_method(std::string_view method_name, std::string_view descriptor) const;
  Field* declared_field(std::string_view field_name, std::string_view descriptor) const;

  // As Class.getName() gives it, in UTF-8: "java.lang.String".
  std::string java_name() const;
};

inline constexpr uint32_t kVtableOffset = sizeof(Class);

inline const ConstantPool& Method::pool() const { return *(revision != nullptr ? revision->pool : holder->pool); }

// A constant pool, and the class on whose behalf its entries are resolved.
struct PoolUser {
  PoolUser(Class& user, const ConstantPool& used) : klass(user), pool(used) {}
  PoolUser(Class& user) : PoolUser(user, *user.pool) {}
  PoolUser(const Method& user) : PoolUser(*user.holder, user.pool()) {}

  Class& klass;
  const ConstantPool& pool;
};

}  // namespace demi
