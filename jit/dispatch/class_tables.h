// Data that a strategy keeps about classes, for its stubs to read.
//
// A record is made for a class, and goes when that class is unloaded; every table then forgets it. It may name the
// class, its supertypes, the methods that it selects and the selectors that it has answered, which all live as long.
// Only Strategy::on_miss() writes, and never on two threads at once. Stubs read meanwhile, so fill a record in before a
// table gets it. A table takes no memory until it is used: define it as a constinit global.
#pragma once

#include <bit>
#include <span>

#include "runtime/records/arena.h"
#include "runtime/records/class.h"

namespace demi::jit {

// Zeroed. Every call takes more memory, so make each record once.
template <typename Record>
std::span<Record> make_records_for(const Class& klass, size_t count) {
  return Arena::of(&klass).make_array<Record>(count);
}

// An array of 32-bit pointers to records, null at first.
class PointerTable {
 public:
  uintptr_t address() { return reinterpret_cast<uintptr_t>(slots()); }

 protected:
  explicit constexpr PointerTable(size_t size) : size_(size) {}
  void* load(size_t index);
  void store(size_t index, const void* record);

 private:
  Low<const void>* slots();
  static void forget_dying_records();

  static const UnloadHook kHook;
  size_t size_;
  Low<const void>* slots_ = nullptr;
  // No slot from here on has been set.
  size_t used_ = 0;
  PointerTable* next_in_use_ = nullptr;
};

template <typename Record>
class Table : public PointerTable {
 public:
  explicit constexpr Table(size_t size) : PointerTable(size) {}
  Record* get(size_t index) { return static_cast<Record*>(load(index)); }
  void set(size_t index, Record& record) { store(index, &record); }
};

// A class's id is the address of its record. Shifted by this much, it is still that class's alone.
inline constexpr int kClassIdShift = std::bit_width(sizeof(Class)) - 1;
inline uint32_t class_number(const Class& klass) {
  return (low_address(&klass) - kRecordRegion.begin) >> kClassIdShift;
}

// As if each class had one more field.
template <typename Record>
class PerClass : public PointerTable {
 public:
  constexpr PerClass() : PointerTable(kRecordRegion.size() >> kClassIdShift) {}
  Record* get(const Class& klass) { return static_cast<Record*>(load(class_number(klass))); }
  // The record was made for that class.
  void set(const Class& klass, Record& record) { store(class_number(klass), &record); }
};

}  // namespace demi::jit
