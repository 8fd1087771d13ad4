// The format check of a constant pool, and of what refers to it.
#pragma once

#include <vector>

#include "vm/classfile/checked_reader.h"

namespace demi {

class CheckedPool {
 public:
  // Reads the pool, which `in` is at, and checks each entry.
  CheckedPool(const uint8_t* file, CheckedReader& in, int version);

  const ConstantPool* operator->() const { return &pool_; }
  int version() const { return version_; }
  // How many bootstrap methods the entries need.
  int bootstrap_count() const { return bootstrap_count_; }
  // It has a Module or a Package entry, as only a module-info has.
  bool describes_module() const { return describes_module_; }

  // Each takes any index.
  void expect(int index, Tag tag) const;
  std::string_view utf8(int index) const;
  std::string_view class_name(int index) const;
  // Not an array's.
  std::string_view plain_class_name(int index) const;

  void check_field(NameAndType field) const;
  void check_method(NameAndType method) const;

 private:
  void read_entries(const uint8_t* file, CheckedReader& in);
  void check_entry(int index);
  void check_member(int index, bool is_method) const;
  void check_handle(int index) const;
  void check_descriptor(std::string_view descriptor, bool is_method) const;
  bool suits_version(std::string_view name) const;

  std::vector<ConstantPool::Entry> entries_;
  ConstantPool pool_;
  int version_;
  int bootstrap_count_ = 0;
  bool describes_module_ = false;
};

}  // namespace demi
