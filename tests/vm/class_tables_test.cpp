// The tables and the layout that loading works out for a class.
#include <gmock/gmock.h>

#include "runtime/code/entry_points.h"
#include "tests/support/vm.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/linker/finding.h"
#include "vm/loader/tables.h"
#include "vm/upward.h"

namespace demi::test {
namespace {

using testing::ElementsAre;

constexpr const char* kZoo = R"(
  interface Loud { default void shout() {} void whisper(); }
  abstract class Animal { void say() {} void play() {} }
  class Dog extends Animal { void say() {} }
  abstract class Puppy extends Dog implements Loud {
    final void play() {}
    void say(int times) {}
    final void sleep() {}
    private void dream() {}
    static void count() {}
  }
  class Base { byte small; }
  class Packed extends Base { long wide; Object first; short half; byte other; Object second; static Object shared; }
  class Main extends Puppy { public void whisper() {} })";

Class& zoo(std::string_view name) {
  static Loader& loader = folder_loader(compile_java(kZoo));
  Class* klass = load_class(booted_vm(), loader, name);
  if (klass == nullptr || !link_class(booted_vm(), *klass)) throw std::runtime_error("the class does not link");
  return *klass;
}

std::vector<std::string> slots_after_objects(const Class& klass) {
  std::vector<std::string> names;
  for (Method* method : klass.vtable_methods.subspan(5)) names.push_back(method->java_name());
  return names;
}

TEST(Vtable, DogHasObjectsFiveSlotsThenSayAndPlay) {
  Class& dog = zoo("Dog");
  ASSERT_EQ(dog.vtable_methods.size(), 7);
  for (Method* method : dog.vtable_methods.first(5)) EXPECT_EQ(method->holder, &jdk::object.get());
  EXPECT_THAT(slots_after_objects(dog), ElementsAre("Dog.say", "Animal.play"));
  for (size_t slot = 0; slot < 7; ++slot) EXPECT_EQ(dog.vtable()[slot], dog.vtable_methods[slot]->entry);
}

// Two threads that link a class both get that far. This VM has no JIT, so the vtable's slots stay zero.
TEST(Vtable, AClassIsPublishedOnlyOnce) {
  Class& dog = zoo("Dog");
  publish_vtable_once(dog);
  std::lock_guard guard(hierarchy_lock());
  EXPECT_EQ(std::ranges::count(published_classes(), &dog), 1);
  EXPECT_NE(dog.next_sibling, &dog);
}

TEST(Vtable, AnOverloadAppendsAndNothingElseNewGetsASlot) {
  Class& puppy = zoo("Puppy");
  EXPECT_THAT(slots_after_objects(puppy), ElementsAre("Dog.say", "Puppy.play", "Puppy.say"));
  for (const char* name : {"sleep", "dream", "count"}) {
    EXPECT_EQ(puppy.declared_method(name, "()V")->vtable_index, kNoSlot) << name;
  }
}

TEST(InterfaceTable, IsFilledByTheFirstCall) {
  Class& receiver = zoo("Main");
  Method& whisper = *zoo("Loud").declared_method("whisper", "()V");
  CallTarget target = make_call_target(zoo("Puppy"), whisper, InvokeKind::kVirtual);
  ASSERT_EQ(target.binding, Binding::kInterface);
  EXPECT_EQ(target.selector, &intern_selector(zoo("Puppy"), whisper));
  EXPECT_EQ(find_in_interface_table(receiver, *target.selector), nullptr);
  Method* expected = receiver.declared_method("whisper", "()V");
  EXPECT_EQ(select_method(booted_vm(), target, receiver), expected);
  EXPECT_EQ(find_in_interface_table(receiver, *target.selector), expected);
  EXPECT_EQ(search_method(target, receiver), expected);
  EXPECT_EQ(search_method(target, zoo("Dog")), nullptr);
}

TEST(Layout, SmallFieldsFillTheGapsThatAlignmentLeaves) {
  Class& packed = zoo("Packed");
  std::vector<uint32_t> offsets;
  for (const Field& field : packed.fields.first(5)) offsets.push_back(field.offset);
  EXPECT_THAT(offsets, ElementsAre(16, 12, 10, 9, 24));
  EXPECT_EQ(packed.instance_size, 32);
  EXPECT_THAT(std::vector(packed.reference_offsets.begin(), packed.reference_offsets.end()), ElementsAre(12, 24));
  ASSERT_EQ(packed.static_reference_offsets.size(), 1);
  EXPECT_EQ(packed.static_reference_offsets[0], jdk::klass.get().instance_size);
}

// The tables must say what the specification's search says, for every method of every class that boot has loaded.
TEST(Vtable, AgreesWithTheSearchThroughoutTheLibrary) {
  booted_vm();
  int compared = 0;
  for (Class* receiver : loaded_classes()) {
    for (Class* named = receiver; !receiver->is_abstract() && named != nullptr; named = named->super) {
      for (Method& method : named->methods) {
        if (method.vtable_index == kNoSlot) continue;
        ++compared;
        ASSERT_EQ(receiver->vtable_methods[method.vtable_index].get(),
                  search_method(make_call_target(*named, method, InvokeKind::kVirtual), *receiver));
      }
    }
  }
  EXPECT_GT(compared, 1000);
}

}  // namespace
}  // namespace demi::test
