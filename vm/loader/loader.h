// Class loaders, and the classes that need no Java code. Names are as in a class file: "java/lang/String", "[I".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/threads/handles.h"

namespace demi {

class Arena;
class Underway;

// The VM's side of a java.lang.ClassLoader. It lies in its own arena, and lives as long as that object.
class Loader {
 public:
  static Loader& boot();
  // Null stands for the boot loader. It never collects.
  static Loader& of(Object* java_loader);
  // Null if the VM has had no dealings with it, and so it knows no class.
  static Loader* known(Object* java_loader);

  bool is_boot() const { return global_ == nullptr; }
  // Null for the boot loader.
  Object* object() const { return is_boot() ? nullptr : global_->get(); }
  // As messages name it: 'app', 'bootstrap', Plugin @1b6d3586.
  std::string description() const;

  // The class that this loader has defined or answered with under that name, or null. It never blocks.
  Class* find_loaded(std::string_view name) const;
  // Records such a class, which then lives as long as the loader, and returns it, or the one that was recorded first.
  Class& record(Class& klass);

  // The boot, platform and application loaders, which alone have the modules of the JDK's image.
  bool is_built_in() const { return is_built_in_; }
  Module& unnamed_module();
  // Null if it has no module of that name.
  Module* find_module(std::string_view name) const;
  void add_module(Module& module, std::span<const std::string> packages);
  // The module, named or not, of a package that it has been given or has a class in; else null.
  Module* module_of_package(std::string_view name) const;
  // Made on first use.
  Package& package(std::string_view name);
  // Does nothing if it has one of that name.
  void add_package(Package& package);

  // The newest of its definitions that wait for their supertypes: see circularity.h.
  Underway* underway = nullptr;

 private:
  struct Tables;

  explicit Loader(Object* java_loader);

  Ref* global_;
  Tables* tables_;
  bool is_built_in_;
};

// Opens the JDK's lib/modules, and makes the boot loader and java.base. The heap is initialized. Returns what is wrong
// with the file, or nothing.
std::string initialize_loading(const std::string& java_home);
// Then this makes Object, Class and the primitive classes, unless they are dormant, and links them.
void load_first_classes();

// These two run no Java code and never collect, but they write to mirrors: the caller is not blocked.
// The caller has checked that the component is not void, and has under 255 dimensions.
Class& array_class_of(Class& component);
Class& primitive_class(Type type);

inline constexpr std::string_view kPrimitiveLetters = "ZBCSIJFDV";
// Loading a class and finding a member each walk its supertypes.
inline constexpr size_t kMaxSupertypes = 4096;
inline Class& primitive_array_class(Type element) { return array_class_of(primitive_class(element)); }
int dimensions_of(const Class& klass);

// In the order of loading, with arrays, primitives, hidden classes and dormant ones.
// They stay valid until the thread polls.
std::vector<Class*> loaded_classes();
// One of those, or null past the last.
Class* loaded_class(size_t index);
// Without arrays.
size_t unloaded_class_count();

// The system class loader; the boot loader until there is one.
Loader& application_loader();

}  // namespace demi
