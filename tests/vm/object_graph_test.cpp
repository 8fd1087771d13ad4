#include "vm/startup/object_graph.h"

#include <gtest/gtest.h>

#include <array>

#include "tests/support/vm.h"
#include "vm/library/jdk.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

// Of an array that holds itself, null and a string.
std::vector<std::string> save_cycle(Thread& thread) {
  HandleScope scope(thread);
  Handle text = scope.keep(new_string(thread, "kept"));
  Array* cycle = new_array(thread, array_class_of(jdk::object.get()), 3);
  cycle->set(0, cycle);
  cycle->set(2, text.get());
  return save_graph(thread, std::array<Object*, 1>{cycle}, {{}, [](const Class&) { return false; }});
}

TEST(ObjectGraph, ComesBackAsItWas) {
  Thread& thread = test::booted_vm();
  std::vector<std::string> parts = save_cycle(thread);
  RestoredGraph graph = restore_graph(thread, std::vector<std::string_view>(parts.begin(), parts.end()));
  ASSERT_NE(graph.objects, nullptr);
  Array* cycle = as_array(graph.objects->get(0));
  ASSERT_EQ(cycle->length, 3);
  EXPECT_EQ(cycle->get(0), cycle);
  EXPECT_EQ(cycle->get(1), nullptr);
  EXPECT_EQ(to_utf8(cycle->get(2)), "kept");
}

// The bodies are copied into the heap as they are, where a marker would follow whatever it found in a slot.
TEST(ObjectGraph, ABodyHoldsNothingInItsSlots) {
  std::vector<std::string> parts = save_cycle(test::booted_vm());
  std::span words = values_in<int32_t>(parts.at(1)).first(5);
  EXPECT_EQ(std::vector(words.begin(), words.end()), (std::vector{3, 0, 0, 0, 0}));
}

}  // namespace
}  // namespace demi
