// Loading classes ahead of need, before any Java code has run, so that their records can be saved and a later process
// can adopt them. Such records point only at each other, at mirrors, and at what initialize_loading() made. None is
// linked, so the compiler's view of the hierarchy is what it would be without them.
//
// Those of java.base are the boot loader's from the start, but *dormant*: not counted as loaded. Any other belongs to
// no loader, and nobody knows of it, until a built-in loader defines a class of the same bytes with the very same
// supertypes. That may never happen, so whatever it says of another class is only presumed: see kPresumed.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "runtime/records/attributes.h"
#include "runtime/records/class.h"

namespace demi {

enum class LoaderKind : uint8_t { kBoot, kPlatform, kApplication };
// By kind. Null until the VM has had dealings with it.
inline std::array<std::atomic<Loader*>, 3> built_in_loaders{};
std::optional<LoaderKind> built_in_kind(const Loader& loader);

// A class that the verifier had to load. Its verdict depends on nothing else but the class that it checks.
struct Premise {
  Class* klass;
  std::atomic<Premise*> next = nullptr;
};
// At the end, unless it is there.
void add_premise(std::atomic<Premise*>& list, Class& klass);

// The saved classes of one package that came from one place. The library does the same for each of them: it makes or
// checks the Package, and gives the same protection domain.
struct Shelf {
  static constexpr int32_t kImage = -1;

  // The one that the library has defined first in this run.
  std::atomic<Class*> first = nullptr;
  // A place on the class path, or kImage.
  int32_t source = kImage;
};

// Of a class that a built-in loader has found by itself, or that the VM has written.
struct Provenance {
  LoaderKind loader;
  // For which the VM wrote it. Such a class is hidden, and its class entries are resolved as it is defined.
  Class* host = nullptr;
  // In this run, in the order of loading.
  std::atomic<Premise*> premises = nullptr;

  // The rest is for a saved class.
  bool is_saved = false;
  bool was_verified = false;
  std::atomic<bool> is_defined = false;
  std::atomic<Premise*> saved_premises = nullptr;
  // Null if only the library can find it.
  std::atomic<Shelf*> shelf = nullptr;
};

inline LoaderKind loader_kind(const Class& klass) {
  return klass.provenance != nullptr ? klass.provenance->loader : LoaderKind::kBoot;
}
// Whether a saved class only presumes what a name of its pool means. Defining it has settled its superclass.
inline bool is_presumed(const Class& user, const Class& named) {
  return user.provenance != nullptr && user.provenance->host == nullptr && &named != &user && &named != user.super;
}
Bytes class_file_of(const Class& klass);

// While it is set, a class's record gets its own copy of the class file, and nothing is linked.
inline bool is_loading_ahead = false;
// Whether the JDK's image is the very file that the saved classes came from.
inline bool is_image_of_saved_classes = false;

// A process does one of the following, or neither, between initialize_loading() and load_first_classes().
void begin_loading_ahead();
// A class outside java.base, whose file has passed the checks and whose supertypes are loaded. Its package is one that
// stands in for the real one, in the boot loader's unnamed module.
Class& load_ahead(Bytes bytes, LoaderKind loader, Class* host, bool is_trusted, Package& package);
// Returns the classes, with arrays and primitives.
std::vector<Class*> end_loading_ahead();
// What that returned in another process, whose records are in their places again.
void adopt_classes(std::span<Class* const> classes);

// The rest is about the saved classes outside java.base. No two that a loader finds have one name.
Class* find_saved_class(std::string_view name);
// The one that `loader` may use for this file. Only a file of the JDK's image is trusted.
Class* find_saved_class(const Loader& loader, std::string_view name, Bytes file, bool is_trusted);
// One that the VM wrote for `host` from this very file, naming these classes by index. No later call returns it.
Class* take_saved_class(const Class& host, Bytes file, std::span<const std::pair<int, Class*>> named);
// The superclass, and then the interfaces.
std::vector<Class*> direct_supertypes(const Class& klass);
// Puts it and its arrays in the loader's package, though not yet in its table. It may be repeated.
void settle_saved_class(Class& klass, Loader& loader);

}  // namespace demi
