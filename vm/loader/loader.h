// Class loaders, and finding and defining classes with them. Names are as in a class file: "java/lang/String", "[I".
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

  // The newest of its definitions that wait for their supertypes: see circularity.h.
  Underway* underway = nullptr;

 private:
  struct Tables;

  explicit Loader(Object* java_loader);

  Ref* global_;
  Tables* tables_;
  bool is_built_in_;
};

// Opens the JDK's lib/modules, and makes Object, Class and the primitive classes. The heap is initialized, and no
// thread is needed. Returns what is wrong with the file, or nothing.
std::string initialize_loading(const std::string& java_home);

// From the JDK's image; null if it has none for the boot loader. These three run no Java code and never collect, but
// they write to mirrors: the caller is not blocked.
Class* load_boot_class(std::string_view name);
// The caller has checked that the component is not void, and has under 255 dimensions.
Class& array_class_of(Class& component);
Class& primitive_class(Type type);

inline constexpr std::string_view kPrimitiveLetters = "ZBCSIJFDV";
inline constexpr int kMaxDimensions = 255;
// Loading a class and finding a member each walk its supertypes.
inline constexpr size_t kMaxSupertypes = 4096;
inline Class& primitive_array_class(Type element) { return array_class_of(primitive_class(element)); }
int dimensions_of(const Class& klass);

// Loads a class or an array class, without linking it. If there is none, find_class() throws ClassNotFoundException, as
// Class.forName does, and load_class() throws NoClassDefFoundError, as resolution and JNI do.
Class* find_class(Thread& thread, Loader& loader, std::string_view name);
Class* load_class(Thread& thread, Loader& loader, std::string_view name);
// A class that `context` names, as its loader sees it and if the security manager lets it. Access is not checked.
Class* load_class(Thread& thread, Class& context, std::string_view name);
// The same for a field descriptor, or "V".
Class* load_type(Thread& thread, Class& context, std::string_view descriptor);

// Asks the security manager, if there is one, whether code of a protection domain may get `found` from the loader. The
// domain is a slot that the collector updates; if it is null, or holds null, all is allowed.
bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Ref* protection_domain);
// The same, for the domain of a class.
bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Class& user);

struct Definition {
  // Copied.
  std::span<const uint8_t> bytes;
  // Empty if the caller does not know it. A hidden class takes this name, whatever its file says.
  std::string_view name{};
  // Where it came from, for the log.
  std::string_view source{};
  // These two may be null, or are slots that the collector updates.
  Ref* protection_domain = nullptr;
  Ref* class_data = nullptr;
  bool is_hidden = false;
  // Where a hidden class goes that lives as long as something else does. If null, it gets an arena of its own.
  Arena* arena = nullptr;
  // For a hidden class that joins a nest.
  Class* nest_host = nullptr;
  // The VM or the library wrote it: see Class::is_trusted. The library's annotations count in it.
  bool is_trusted = false;
};
// JVMS 5.3.5. The class is not linked.
Class* define_class(Thread& thread, Loader& loader, const Definition& definition);

// In the order of loading, with arrays, primitives and hidden classes.
// They stay valid until the thread polls.
std::vector<Class*> loaded_classes();
// Without arrays.
size_t unloaded_class_count();

}  // namespace demi
