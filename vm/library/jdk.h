// The class library as the VM, the compiler and the tools know it: each row of jdk.def is a variable.
//
//   throw_new(thread, jdk::null_pointer_exception);
//   jdk::thread.interrupted.set(java_thread, true);
//   call_java(thread, jdk::thread.exit.get(), java_thread);
//   if (jdk::record.is(*klass.super)) ...
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "runtime/threads/waiting.h"
#include "vm/library/known.h"

namespace demi::jdk {

#define DEMI_CLASS(variable, name) inline constinit KnownClass variable{name};
#define DEMI_CLASS_IN(releases, variable, name, ...) \
  struct Row_##variable : KnownClass {               \
    using KnownClass::KnownClass;                    \
    __VA_ARGS__                                      \
  };                                                 \
  inline constinit Row_##variable variable{name, releases};
#define DEMI_NAMES(variable, ...) inline constexpr auto variable = std::to_array<std::string_view>({__VA_ARGS__});
#define DEMI_TEXT(variable, text) inline constexpr std::string_view variable = text;
#include "vm/library/jdk.def"

// The row of that name, or null.
KnownClass* find(std::string_view class_name);
std::span<KnownClass* const> all_classes();

// What the rows of Integer and its kin have in common.
struct Box {
  Type type;
  KnownClass& klass;
  KnownFieldBase& value;
  KnownMethod& value_of;
  KnownMethod& unbox;
  KnownMethod& hash_code;
  KnownMethod& compare;
};
// Not for kRef or kVoid.
const Box& box_of(Type type);
// Null if the class is no box.
const Box* box_of(const Class& klass);

}  // namespace demi::jdk
