// Modules and run-time packages. What a module reads and exports is kept once, in its java.lang.Module, and the access
// check asks that.
#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "vm/loader/loader.h"

namespace demi {

struct Module {
  Loader* loader;
  // Empty for a loader's unnamed module.
  std::string name{};
  // Its packages are those that the JDK's image lists for it.
  bool is_in_image = false;
  // A global. It holds null until the library has made the boot loader's modules.
  Ref* object = nullptr;

  bool is_named() const { return !name.empty(); }
  // "module java.base", or "unnamed module".
  std::string description() const { return is_named() ? "module " + name : "unnamed module"; }
};

struct Package {
  // "java/lang", in the loader's arena.
  std::string_view name;
  Module* module;
  // Remembers the answer, for an export is never withdrawn.
  std::atomic<bool> is_known_exported = false;
};

// Binds a named java.lang.Module to its loader. A module of the JDK's image needs no list of packages, so this is all
// that restoring an archived one takes. For java.base it fills Class.module of the mirrors made so far. Never collects.
Module& define_module(Object* java_module, bool is_in_image, std::span<const std::string> packages);
void set_boot_unnamed_module(Object* java_module);

// For messages: "A is in module java.base of loader 'bootstrap'; B is in unnamed module of loader 'app'", or "A and B
// are in ...".
std::string describe_place(const Class& klass);
std::string describe_places(const Class& first, const Class& second);

}  // namespace demi
